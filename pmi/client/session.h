/*
 * What both libraries do, in a step or alone. Their interfaces have no handle, so a process has one
 * session. Functions return the codes of slurm/pmi.h, which PMI-2 shares.
 */
#pragma once

#include "pmi/client/alone.h"
#include "pmi/limits.h"

enum { SESSION_NAME_SIZE = 256 };
#define SESSION_VALUE_SIZE (PMI_VALUE_LIMIT + 1)

struct session {
	bool is_open;
	int fd; /* or -1 if it is alone */
	int rank, size, application;
	char name[SESSION_NAME_SIZE];
};

const struct session *session_state(void);

/* Opening it again does nothing. */
int session_open(void);
int session_close(void);
_Noreturn void session_abort(int exit_code, const char *message);

/* In SPACE_VALUES or SPACE_NODE. */
int session_put(enum space space, const char *key, const char *value);
int session_fence(void);
/* Finding nothing is no failure. Only SPACE_NODE can be waited on. */
int session_get(enum space space, const char *key, bool wait, char value[SESSION_VALUE_SIZE],
		bool *found);

/* Hands one of the session's numbers to a caller. */
int session_give_number(int number, int *into);
/* Copies as much as fits, and fails unless that is all. */
int session_give_text(const char *text, char *into, int size);
/* The ranks on this node, parted by commas; or NULL if the launcher has not said. */
const char *session_neighbours(void);
/* Reads up to `size` numbers of such a list. Returns how many it has, or -1 if it is no list. */
int session_read_numbers(const char *list, int *numbers, int size);
