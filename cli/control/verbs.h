/* The words of yhcontrol's commands. */
#pragma once

#include "cli/control/control.h"

struct verb {
	const char *name; /* NULL ends a table */
	const char *operands, *help;

	/* It has one of these. With none, it is Slurm's and we lack it. */
	control_action *run;
	control_words_action *run_words;
	const struct verb *entities; /* the next word chooses among them */
	const struct verb *keys;     /* the first that is the key of any KEY=VALUE word is chosen */

	const char *alias;    /* of an entity: "jobid", for `show JobId=7` */
	bool may_lack_value;  /* of a key, as the first word */
	bool needs_full_name; /* since a slip would be costly */
};

extern const struct verb control_verbs[];
