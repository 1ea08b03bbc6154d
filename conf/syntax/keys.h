/*
 * Tables of keys, and how a line's KEY=VALUE pairs are stored through one into a record. A table's
 * file defines RECORD as the record's type, and has a row for each key that Slurm knows:
 *
 *	{"KillWait", NUMBER(kill_wait, 0, 60), .initial = "30"}    implemented (see values.h)
 *	{"UsePAM", UNIMPLEMENTED, .honoured = "0"}                 gets a warning
 *	{"PluginDir", .meaningless = "there are no plugins"}       gets a note
 */
#pragma once

#include "conf/syntax/line.h"

struct choice;
struct setting;

struct key {
	const char *name;
	const char *old_name; /* or NULL; where both are given, `name` wins */

	/* Stores a value, or leaves a sentence and fails. NULL unless the key is implemented. */
	int (*parse)(const struct setting *setting, struct error *error);
	uint32_t offset, size; /* of the field in the record */
	uint32_t least, most;
	const struct choice *choices;
	const char *initial; /* the default, as one would write it; NULL leaves the field zero */
	const char *unit;    /* shown after its value, or NULL */
	bool repeats;	     /* giving it again adds to it */
	bool for_commands;   /* a bad value stops commands too, not only daemons */

	const char *meaningless; /* why */
	const char *honoured;	 /* values, parted by '|', that ask for what is done anyway */
};

#define UNIMPLEMENTED .parse = NULL

struct key_table {
	const struct key *keys;
	size_t count;
};

/* One KEY=VALUE on its way into a record. */
struct setting {
	const struct key *key;
	const char *name; /* the key's name or old name, whichever was used */
	const char *value;
	void *record, *field;
	const struct line *line;
};

/* How each key of a table has been given so far. Zeroed, none has. */
enum key_use { KEY_UNUSED, KEY_BY_OLD_NAME, KEY_BY_NAME };

/* Gives a zeroed record its defaults. */
void keys_initialize(const struct key_table *table, void *record, struct pool *pool);
/* Stores all pairs of a line and reports its problems. Returns false if one was an error. */
bool keys_apply(const struct key_table *table, struct line *line, void *record, enum key_use *uses);

/* For parsers: warns that `part` of the value, or all of it, is known but has no effect. */
void setting_unimplemented(const struct setting *setting, const char *part);
