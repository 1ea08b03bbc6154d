/*
 * An ordered list of host names, written "cn0,cn[2-5,13],r[1-2]n[01-04]". It is held as ranges,
 * so time and memory follow the length of the expression, not the number of names. Order and
 * repeats are kept.
 */
#pragma once

#include "base/error.h"

enum {
	HOST_NAME_SIZE = 128,	      /* with the terminating zero */
	HOSTLIST_MAX_NAMES = 1 << 20, /* in one expression */
};

struct hostlist;

struct hostlist *hostlist_create(void);
void hostlist_destroy(struct hostlist *list);
DEFINE_AUTO(hostlist)

/* Makes a list from an expression. Commas or white space part its terms; "" has no names. */
int hostlist_parse(const char *expression, struct hostlist **list, struct error *error);
/* Adds one name, which is taken as it is and is shorter than HOST_NAME_SIZE. */
void hostlist_append(struct hostlist *list, const char *name);

uint32_t hostlist_count(const struct hostlist *list);
/* Writes the name at `index`, which is below the count, and returns `name`. */
char *hostlist_name(const struct hostlist *list, uint32_t index, char name[HOST_NAME_SIZE]);
/* The first index of a name, or -ENOENT. */
int hostlist_find(const struct hostlist *list, const char *name);

/* Sorts by prefix and then by number, and drops repeats. */
void hostlist_sort_unique(struct hostlist *list);
/* The compact expression, for the caller to free. Parsing it gives the same list. */
char *hostlist_format(const struct hostlist *list);
