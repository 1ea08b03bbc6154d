/* Options that stand in a file, as a script's directives do. */
#pragma once

#include "base/text/strings.h"
#include "cli/options/parser.h"

struct option_line {
	char *origin; /* "job.sh:3" */
	struct strings words;
};

/* A line must hold nothing but options. The lines must outlive what the options set. */
int options_scan_lines(const struct option_binding *bindings, const struct option_line *lines,
		       size_t count, struct option_uses *uses, struct error *error);
