/* Lists of generic resources, as a node's Gres and --gres have them: "gpu:a100:2,fpga". */
#pragma once

#include "base/error.h"
#include "base/set/rangeset.h"

enum { GENERICS_MOST = 32, GENERIC_WORD_SIZE = 64 };
#define GENERIC_GPU "gpu"
#define GENERICS_INVALID "Invalid generic resource (gres) specification"

struct generic {
	char name[GENERIC_WORD_SIZE];
	char type[GENERIC_WORD_SIZE]; /* may be empty */
	struct range units;	      /* those of one name are numbered on from item to item */
};

/* One allocation, for free(). NULL is the empty list. */
struct generics {
	uint32_t count;
	struct generic items[];
};

#define GENERICS_FOR_EACH(item, list)                                    \
	for (const struct generic *item = (list) ? (list)->items : NULL; \
	     (item) && (item) < (list)->items + (list)->count; (item)++)

/* Appends to *list, which the caller frees even after a failure. "none" adds nothing. */
int generics_parse(const char *text, struct generics **list, struct error *error);
/* "gpu:a100:2,fpga:1", for the caller to free; NULL for NULL. */
char *generics_format(const struct generics *list);

static inline uint32_t generic_count(const struct generic *generic)
{
	return generic->units.end - generic->units.first;
}

/* Names are kept in lower case, so that "GPU" is a GPU. Returns its argument. */
char *generic_fold_name(char *name);

/* Whether it has that name and, unless `type` is empty, that type in any case. */
bool generic_matches(const struct generic *generic, const char *name, const char *type);
/* The sum of the counts that match. */
uint32_t generics_total(const struct generics *list, const char *name, const char *type);
/* Whether GresTypes, which may be NULL, has a name. */
bool generic_is_declared(const char *types, const char *name);
