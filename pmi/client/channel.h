/* A task's end of its PMI socket. Functions fail with a negative errno. */
#pragma once

#include "pmi/limits.h"

/* Room for a key and a value in which every byte is escaped, and the fields around them. */
#define CHANNEL_MESSAGE_SIZE (4 * KIB)

struct answer {
	char fields[CHANNEL_MESSAGE_SIZE]; /* "NAME=VALUE\0" each */
	size_t size;
};

/* A list of names and values, for the two functions below. The first pair names the command. */
#define FIELDS(...) ((const char *const[]){"cmd", __VA_ARGS__, NULL})

/* Agrees on version 2 of the protocol. Both libraries use it, since it can carry any value. */
int channel_greet(int fd);
int channel_tell(int fd, const char *const *fields);
/* A refusal is -EREMOTEIO. Threads take turns. */
int channel_ask(int fd, const char *const *fields, struct answer *answer);

/* "" if there is no such field. */
const char *answer_field(const struct answer *answer, const char *name);
