/* What every program does as it starts and ends. */
#pragma once

#include "cli/options/lines.h"
#include "cli/options/values.h"
#include "cli/options/variables.h"

enum { COMMAND_MAX_GROUPS = 20 };

struct command {
	const char *name;	 /* the word that chose it among its program's commands, or NULL */
	const char *operands;	 /* as the help shows them, or NULL if it takes none */
	const char *description; /* for the help: whole lines */
	enum option_order order;
	/* Without -v, -Q, --help, --usage and --version, which all programs have. */
	struct option_binding groups[COMMAND_MAX_GROUPS];
	const struct option_variable *variables; /* or NULL */
	const struct option_line *lines;	 /* of a script: they yield to the variables */
	size_t line_count;
	bool is_no_client; /* of a cluster, and so has no -M */
	bool asks_for_job; /* and so exits with 255 for an option that it cannot read */
};

struct command_line {
	char **operands;    /* ends with NULL */
	int verbosity;	    /* a step up for each -v; -1 for -Q */
	bool names_cluster; /* with -M */
};

/*
 * Reads the words after argv[0] and sets the log level. It does not return after a bad option,
 * --help, --usage or --version.
 */
struct command_line command_start(const struct command *command, char **argv);

/* For a library: it reads `words`, which may only be options, and always returns. */
int command_read(const struct command *command, char *const *words, struct error *error);
/*
 * For OPTIONS_FIRST: returns the operands within argv, and finds the last value of the option
 * `name`, without applying any. It too does not return after a bad option or --help.
 */
char **command_preview(const struct command *command, char **argv, const char *name,
		       const char **value);

/* Shows `visit` each option of the lines and then of the words, likewise. It skips variables. */
void command_survey(const struct command *command, char **argv,
		    void (*visit)(void *owner, const struct option_use *use), void *owner);

/*
 * The exit code for a result. It reports a failure, unless that has no text, and also output that
 * could not be written.
 */
int command_finish(int result, const struct error *error);
/* The same for a command that asks for a job, whose caller may have chosen the code. */
int command_finish_job(int result, const struct error *error);

/* What --version prints for a program called by that name. */
const char *command_version_line(const char *name);

/* The program to run when the user names none. */
char *command_shell(void);
