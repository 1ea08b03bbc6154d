/* What can be set of an entity: one table, for adding, changing, listing, dumping and loading. */
#pragma once

#include "ctl/acct/registry/limits.h"

#define OF(kind) (1u << KIND(kind))

enum attribute_type {
	AS_TEXT,
	AS_NAME,  /* of an account or a QOS, and so in lower case */
	AS_NAMES, /* a list of those, which takes += and -= */
	AS_COUNT,
	AS_SECONDS, /* a count of them, or H:M:S */
	AS_SHARES,
	AS_FACTOR,
	AS_CHOICE,
	AS_CLASS,
	AS_LIMIT,
	AS_TRES,  /* the limits of one span */
	AS_NOTED, /* by the system */
};

struct attribute {
	const char *name; /* NULL ends the table */
	unsigned kinds;
	enum attribute_type type;
	const char *header; /* or NULL for its name */
	int width;
	const char *aliases; /* parted by '|' */
	const char *choices; /* likewise. A word after '=' stands for the one before it */
	const char *usual;   /* while it is not set; or NULL */
	Yh__Limit__Span span;
	Yh__Limit__Resource resource;
	bool is_for_coordinators;
};

extern const struct attribute attributes[];

/* By a name or a beginning of one, in any case, among those of some kinds; or NULL. */
const struct attribute *attribute_find(const char *key, unsigned kinds);
/* Says that there is no such attribute, and which is nearest. */
int attribute_refuse(const char *key, unsigned kinds, struct error *error);
/* The name that a person would know a limit by. For the caller to free. */
char *attribute_name_limit(Yh__Limit__Span span, Yh__Limit__Resource resource, bool is_of_qos);

/* values.c */

/* Of one that is no limit, by its exact name. NULL if it is not set. */
const char *entity_text(const Yh__Entity *entity, const char *name);
/* With NULL it is unset. */
void entity_set_text(Yh__Entity *entity, const char *name, const char *value);

/* Its own value, for the caller to free; or NULL. */
char *attribute_get(const Yh__Entity *entity, const struct attribute *attribute);
int attribute_set(Yh__Entity *entity, const struct attribute *attribute,
		  const Yh__Amendment__Word *word, struct error *error);

/* Checks a name for a key, and puts it in lower case unless it is a user's or a partition's. */
int name_tidy(char *name, bool keeps_case, struct error *error);
