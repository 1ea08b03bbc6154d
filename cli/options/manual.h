/* A command's manual page, written from its tables. */
#pragma once

#include "base/buffer.h"
#include "cli/options/variables.h"

/* As in struct command. */
struct manual {
	const char *name, *operands, *description;
	const struct option_variable *variables;
};

/* In the language of man(7). */
void manual_write(const struct option_binding *bindings, const struct manual *manual,
		  struct buffer *page);
