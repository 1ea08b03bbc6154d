/* The types that a row in a table of keys can have. A field of another C type does not compile. */
#pragma once

#include "conf/syntax/keys.h"

/* A word that a key accepts, in any case. A list of them ends with a zeroed one. */
struct choice {
	const char *word;
	uint32_t value;
	bool unimplemented; /* it gets a warning, and may have ":COUNT" after it */
};

extern const struct choice value_yes_or_no[];

#define MEMBER(member) (((RECORD *)0)->member)
#define FIELD(member, type) \
	.offset = _Generic(&MEMBER(member), type * : offsetof(RECORD, member)), .size = sizeof(type)

/* An empty value stands for the default. */
#define TEXT(member) .parse = value_text, FIELD(member, char *)
#define NUMBER(member, from, to) \
	.parse = value_number, FIELD(member, uint32_t), .least = (from), .most = (to)
/* A number, or UNLIMITED, INFINITE or -1 for UINT32_MAX. */
#define LIMIT(member) .parse = value_limit, FIELD(member, uint32_t), .most = UINT32_MAX
#define PORT(member) NUMBER(member, 1, UINT16_MAX)
#define MEGABYTES(member) .parse = value_megabytes, FIELD(member, uint32_t)
/* A duration in seconds, rounded up to whole minutes. */
#define TIME_LIMIT(member) .parse = value_time_limit, FIELD(member, uint32_t)
#define FLAG(member) CHOICE(member, bool, value_yes_or_no)
/* `type` is bool, uint32_t or an enumeration. */
#define CHOICE(member, type, list) .parse = value_choice, FIELD(member, type), .choices = (list)

int value_text(const struct setting *setting, struct error *error);
int value_number(const struct setting *setting, struct error *error);
int value_limit(const struct setting *setting, struct error *error);
int value_megabytes(const struct setting *setting, struct error *error);
int value_time_limit(const struct setting *setting, struct error *error);
int value_choice(const struct setting *setting, struct error *error);

/* For an item of a list: adds its choice's value to a uint32_t of flags. */
int value_add_choice(const struct setting *item, const struct choice *choices, struct error *error);
/* Calls `parse` for each item of a comma-separated value, as if that were the whole value. */
int value_each_item(const struct setting *setting,
		    int (*parse)(const struct setting *item, struct error *error),
		    struct error *error);
