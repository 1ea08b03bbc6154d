/* Reads options from the lines of a file, and says in which line a fault is. */
#include "cli/options/lines.h"

#include <string.h>

/* A word processor makes these of a "--". */
static bool starts_with_dash(const char *word)
{
	static const char *const dashes[] = {"\u2013", "\u2014", "\u2212", "\uff0d"};

	for (size_t i = 0; i < ARRAY_SIZE(dashes); i++)
		if (strncmp(word, dashes[i], strlen(dashes[i])) == 0)
			return true;
	return false;
}

static int scan_line(const struct option_binding *bindings, const struct option_line *line,
		     struct option_uses *uses, struct error *error)
{
	AUTO_FREE char **words = options_copy_words(line->words.items);
	int result = options_scan(bindings, OPTIONS_FIRST, words, line->origin, uses, error);

	if (result < 0 || !words[0])
		return result;
	return FAIL(error, EINVAL, "%s: '%.64s' is not an option: %s", line->origin, words[0],
		    starts_with_dash(words[0])
			    ? "its dash is a typographic one, and must be - or --"
			    : "quote a value that has blanks, and start a comment with #");
}

int options_scan_lines(const struct option_binding *bindings, const struct option_line *lines,
		       size_t count, struct option_uses *uses, struct error *error)
{
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++)
		if (lines[i].words.count)
			result = scan_line(bindings, &lines[i], uses, error);
	return result;
}
