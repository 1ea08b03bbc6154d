/*
 * An ordered list of host names, written "cn0,cn[2-5,13],r[1-2]n[01-04]". It is held as ranges of
 * names that differ only in the number at their end, so time and memory follow the count of such
 * ranges, not of names. Order and repeats are kept.
 */
#pragma once

#include "base/error.h"
#include "base/set/bitmap.h"

enum {
	HOST_NAME_SIZE = 128,	      /* with the terminating zero */
	HOSTLIST_MAX_NAMES = 1 << 20, /* in one expression */
	HOSTLIST_MAX_STEMS = 1 << 17, /* made by brackets that do not end a name, as in r[1-9]n1 */
	HOSTLIST_MAX_DIGITS = 18,     /* of a number in brackets */
};

struct hostlist;

struct hostlist *hostlist_create(void);
void hostlist_destroy(struct hostlist *list);
DEFINE_AUTO(hostlist)

/* Makes a list from an expression. Commas or white space part its terms; "" has no names. */
int hostlist_parse(const char *expression, struct hostlist **list, struct error *error);
/* Adds one name, which is taken as it is and is shorter than HOST_NAME_SIZE. */
void hostlist_append(struct hostlist *list, const char *name);
/* Adds `count` names by counting up the number that ends `first`, which must gain no digit. */
void hostlist_append_range(struct hostlist *list, const char *first, uint32_t count);

uint32_t hostlist_count(const struct hostlist *list);
/* Writes the name at `index`, which is below the count, and returns `name`. */
char *hostlist_name(const struct hostlist *list, uint32_t index, char name[HOST_NAME_SIZE]);
/* The first index of a name, or -ENOENT. A sorted list is searched by halves. */
int hostlist_find(const struct hostlist *list, const char *name);

/* Sorts by prefix and then by number, and drops repeats. */
void hostlist_sort_unique(struct hostlist *list);
/* The compact expression, for the caller to free. Parsing it gives the same list. */
char *hostlist_format(const struct hostlist *list);

/*
 * Between names and their indexes in `all`, which is sorted and has no repeats. hostlist_mark
 * sets the bit of each name of `some` that `all` has, and returns the index in `some` of the first
 * that it lacks, or the count of `some`. hostlist_select lists the names whose bits are set.
 */
uint32_t hostlist_mark(const struct hostlist *all, const struct hostlist *some,
		       struct bitmap *indexes);
struct hostlist *hostlist_select(const struct hostlist *all, const struct bitmap *indexes);
