/* --help and --usage, written from the tables of options. Only obeyed options appear. */
#pragma once

#include "base/buffer.h"
#include "cli/options/parser.h"

/* Each group under its title, an option to a line. */
void help_describe(const struct option_binding *bindings, struct buffer *text);
/* "Usage: NAME [-l] [-N MIN] ... OPERANDS", folded into lines. */
void help_summarize(const struct option_binding *bindings, const char *name, const char *operands,
		    struct buffer *text);
/* Each long option on a line, with "=" after it if it needs a value. */
void help_list_words(const struct option_binding *bindings, struct buffer *text);
/* "-n, --ntasks=N", or without the letter if it has none. */
void help_name_option(const struct option_binding *bindings, const struct option_spec *option,
		      struct buffer *text);
