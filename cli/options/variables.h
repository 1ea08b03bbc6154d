/* Environment variables that stand for options. Read before the command line, they yield to it. */
#pragma once

#include "cli/options/parser.h"

/* A table of these ends with a zeroed one. Of two for one option, the later counts. */
struct option_variable {
	const char *name, *option;
	bool is_flag; /* set, unless the value is 0 or "no" */
};

int options_scan_variables(const struct option_binding *bindings,
			   const struct option_variable *variables, struct option_uses *uses,
			   struct error *error);
/* Also applies them. */
int options_parse_variables(const struct option_binding *bindings,
			    const struct option_variable *variables, struct error *error);
