/*
 * A job's or step's options, parted into components at each ":" of the command line and at each
 * "hetjob" of a script. An ordinary job has one part.
 */
#pragma once

#include "cli/command.h"

enum parts_kind {
	PARTS_OF_JOB,  /* one command or script follows the last */
	PARTS_OF_STEP, /* each has its own program */
};

struct part {
	struct strings argv;	   /* the command's name and this part's options */
	char **operands;	   /* ends with NULL */
	struct option_line *lines; /* of a script */
	size_t line_count, line_capacity;
	const char *previewed; /* the value of the option that parts_split was asked for, or NULL */
	uint32_t group;	       /* of a step's: the component of its job that it runs in */
	struct strings environment; /* of a step's, if that is not the command's own */
};

/* Zeroed, it is empty. It must outlive all that its options set. */
struct parts {
	enum parts_kind kind;
	struct part *each;
	size_t count, capacity;
};

void parts_release(struct parts *parts);
#define AUTO_PARTS __attribute__((cleanup(parts_release)))

/* Appends one that has no options yet. */
int parts_add(struct parts *parts, const char *program, struct error *error);

/* Copies its arguments. */
void part_add_line(struct part *part, const char *origin, char *const *words, size_t count);

/* Parts a command line. It does not return after a bad option or --help. */
int parts_split(struct parts *parts, const struct command *command, char **argv,
		const char *previewed, struct error *error);
/* Deals out a script's directives. There may be more sections of those than parts so far. */
int parts_add_lines(struct parts *parts, const struct option_line *lines, size_t count,
		    struct error *error);

/* After a failure: names the part at fault, if there are several. */
void parts_blame(const struct parts *parts, size_t index, int result, struct error *error);

/* As command_start, with a part's options. */
struct command_line part_start(const struct part *part, struct command command);

/* inherit.c */

/* Once all options are dealt out: gives each part those of the others' that hold for it too. */
int parts_inherit(struct parts *parts, const struct command *command, struct error *error);

/* groups.c */

/* For a step: makes a part for each number of --het-group, which is the previewed option. */
int parts_assign_groups(struct parts *parts, struct error *error);
