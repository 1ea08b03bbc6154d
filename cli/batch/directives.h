/* The #SBATCH lines of a script. */
#pragma once

#include "cli/options/lines.h"

/* Lines that look like directives, and are none. */
enum stray {
	STRAY_LATE,	/* after the first command */
	STRAY_MISSPELT, /* "# SBATCH", " #SBATCH", "#sbatch" */
	STRAY_FOREIGN,	/* #PBS and #BSUB */
	STRAY_KINDS,
};

/* Zeroed, it has none. */
struct directives {
	struct option_line *lines; /* in order, without the "#SBATCH" or any comment */
	size_t count, capacity;
	size_t first_command; /* its line's number, or 0 */
	struct {
		size_t first, count;
	} strays[STRAY_KINDS];
};

void directives_release(struct directives *directives);
#define AUTO_DIRECTIVES __attribute__((cleanup(directives_release)))

/* `label` names the script in messages. */
int directives_read(struct directives *directives, const char *text, const char *label,
		    struct error *error);
/* One warning for each kind of stray. */
void directives_warn(const struct directives *directives, const char *label, bool of_foreign);
