/* One logical line of a configuration file, and how it is taken apart into KEY=VALUE pairs. */
#pragma once

#include "conf/syntax/pool.h"
#include "conf/syntax/report.h"

/* Comments are gone and continuations joined. */
struct line {
	char *text; /* what is still to be read; taking a word writes a zero after it */
	struct place place;
	struct report *report;
	struct pool *pool; /* for what must outlive the line */
	/* Or NULL. For each key of its table, gets the value that has taken effect, as written. */
	char **given;
};

/* Each of the functions below leaves `text` at the start of a word, and expects it there. */
void line_skip_blanks(struct line *line);

/* The length of the key that comes next: up to a blank or '='. */
size_t line_key_length(const struct line *line);
/* Whether that key is `key`, in any case. */
bool line_starts_with(const struct line *line, const char *key);

/* Takes a key and the '=' after it, if there is one. */
char *line_take_key(struct line *line, bool *has_equals);
/* Takes a word, or what stands between double quotes. NULL if the closing quote is missing. */
char *line_take_value(struct line *line);
