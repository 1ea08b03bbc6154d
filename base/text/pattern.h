/* The names of tasks' files, such as "out-%j.%3t" (manual, §5.1.3). */
#pragma once

#include "base/util.h"

struct pattern_facts {
	uint32_t job, step, task, node;
	const char *node_name, *user, *job_name;
	uint32_t array, array_task; /* 0 for a job that is in none */
	bool is_script;
};

/*
 * For the caller to free. A number after % pads with zeros, to ten digits at most. A pattern with
 * a backslash in it loses that and is otherwise taken as it is, and so is an unknown letter.
 */
char *pattern_expand(const char *pattern, const struct pattern_facts *facts);

/* The same for only some `letters`, and %%. A backslash is like any other character. */
char *pattern_expand_only(const char *pattern, const char *letters,
			  const struct pattern_facts *facts);

/* Whether it uses any of `letters`. */
bool pattern_uses(const char *pattern, const char *letters);
