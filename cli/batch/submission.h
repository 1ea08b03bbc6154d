/* What yhbatch is asked for, by its command line, its variables and its script together. */
#pragma once

#include "cli/batch/directives.h"
#include "cli/batch/script.h"
#include "cli/het/parts.h"
#include "cli/job/request.h"

/* The script and its arguments. Zeroed, it is empty. */
struct source {
	struct script script;
	struct directives directives;
	struct parts parts; /* of the directives and the command line together */
	char **arguments;   /* the script's path comes first */
};

void source_release(struct source *source);
#define AUTO_SOURCE __attribute__((cleanup(source_release)))

/* Reads the script that the words after argv[0] name. It does not return after --help. */
int source_read(struct source *source, char **argv, struct error *error);

struct submission {
	struct job_request job;
	struct batch_options batch;
	const char *wrap;
	bool is_parsable, waits, ignores_pbs, names_cluster;
	int verbosity;
};
#define SUBMISSION_INIT                 \
	{                               \
		.job = JOB_REQUEST_INIT \
	}

void submission_release(struct submission *submission);
#define AUTO_SUBMISSION __attribute__((cleanup(submission_release)))

/*
 * Reads the job's options: from the source's directives, which variables overrule, as the command
 * line overrules both. It does not return after a bad option.
 */
int submission_read(struct submission *submission, struct source *source, struct error *error);
/* In place of both, for a library: from a script's text and options. It has one component. */
int submission_compose(struct submission *submission, struct source *source, const char *text,
		       char *const *words, struct error *error);
