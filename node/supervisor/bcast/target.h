/* Where an offer's entries belong on this node, and what stands in their way. */
#pragma once

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text/pattern.h"
#include "wire/proto/bcast.pb-c.h"

struct target {
	const Yh__Offer *offer;
	char *path;	  /* absolute: an entry's own path follows it */
	char *shown;	  /* the same with its %N, so that nodes which fail alike share a message */
	const char *name; /* its last part */
	int parent;	  /* the directory that holds it */
};

/* Fails unless that directory exists and can be written. Release the target either way. */
int target_find(struct target *target, const Yh__Offer *offer, const struct pattern_facts *facts,
		const char *temporary_directory, struct error *error);
void target_release(struct target *target);

/* An entry's name from `parent`, for the caller to free. */
char *target_name_of(const struct target *target, const Yh__Offer__Entry *entry);
/* 0 if the entry's place is free, 1 if what is there may be replaced or added to, or an error. */
int target_inspect(const struct target *target, const Yh__Offer__Entry *entry, struct stat *status,
		   struct error *error);
/* Leaves "cannot write PATH: CAUSE", and returns `result`, a negative errno. */
int target_fail(const struct target *target, const Yh__Offer__Entry *entry, int result,
		struct error *error);

/* Whether it is in no other entry: the file or directory itself, or that of its libraries. */
static inline bool entry_is_outermost(const Yh__Offer__Entry *entry)
{
	return !strchr(entry->path, '/');
}

static inline bool entry_is_directory(const Yh__Offer__Entry *entry)
{
	return entry->kind == YH__OFFER__ENTRY__KIND__DIRECTORY;
}
