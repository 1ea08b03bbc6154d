/* Picks the directives out of a script, and splits each into words much as a shell would. */
#include "cli/batch/directives.h"

#include <string.h>

#include "base/buffer.h"
#include "base/log.h"

#define MARK "#SBATCH"
#define OLD_MARK "#SLURM"
#define BLANKS " \t\v\f\r"

void directives_release(struct directives *directives)
{
	for (size_t i = 0; i < directives->count; i++) {
		free(directives->lines[i].origin);
		strings_release(&directives->lines[i].words);
	}
	free(directives->lines);
}

/* Web pages and Chinese keyboards supply blanks that look like any other. */
static size_t blank_size(const char *text)
{
	static const char *const wide[] = {"\u00a0", "\u3000"};

	for (size_t i = 0; i < ARRAY_SIZE(wide); i++)
		if (strncmp(text, wide[i], strlen(wide[i])) == 0)
			return strlen(wide[i]);
	return *text && strchr(BLANKS, *text);
}

static const char *skip_blanks(const char *text)
{
	while (blank_size(text))
		text += blank_size(text);
	return text;
}

static bool is_escape(const char *text, char quote)
{
	return text[0] == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\", text[1])));
}

/* Unlike a shell's, a comment needs no blank before it. */
static int read_word(const char **cursor, struct strings *words, struct error *error)
{
	AUTO_BUFFER struct buffer word = {0};
	const char *text = *cursor;
	char quote = 0;

	for (; *text && (quote || (*text != '#' && !blank_size(text))); text++) {
		if (is_escape(text, quote))
			buffer_append(&word, ++text, 1);
		else if (*text == quote)
			quote = 0;
		else if (!quote && (*text == '"' || *text == '\''))
			quote = *text;
		else
			buffer_append(&word, text, 1);
	}
	if (quote)
		return FAIL(error, EINVAL, "a quote (%c) is not closed", quote);
	strings_add(words, buffer_take_text(&word));
	*cursor = text;
	return 0;
}

/* Else "--job-name =x" would name a job "=x", and "-n = 4" complain of a 4. */
static int check_equals_signs(const struct strings *words, struct error *error)
{
	for (size_t i = 0; i + 1 < words->count; i++) {
		const char *name = words->items[i], *next = words->items[i + 1];
		const char *equals = strchr(name, '=');
		bool is_long = strncmp(name, "--", 2) == 0;

		if (is_long && (equals ? !equals[1] && *next != '-' : *next == '='))
			return FAIL(error, EINVAL,
				    "there must be no blank beside '=': write %.*s=VALUE",
				    (int)strcspn(name, "="), name);
		if (*name == '-' && strlen(name) == 2 && *next == '=')
			return FAIL(error, EINVAL, "a short option takes no '=': write %s VALUE",
				    name);
	}
	return 0;
}

static int add_line(struct directives *directives, const char *text, char *origin,
		    struct error *error)
{
	RESERVE(directives->lines, directives->capacity, directives->count + 1);
	struct option_line *line = &directives->lines[directives->count++];
	int result = 0;

	*line = (struct option_line){.origin = origin};
	while (result == 0 && *(text = skip_blanks(text)) && *text != '#')
		result = read_word(&text, &line->words, error);
	result = result ?: check_equals_signs(&line->words, error);
	if (result < 0)
		error_prefix(error, "%s", origin);
	return result;
}

/* Whether a comment is `word` and then an option, and so is no prose. */
static bool resembles(const char *comment, const char *word)
{
	return strncasecmp(comment, word, strlen(word)) == 0 &&
	       *skip_blanks(comment + strlen(word)) == '-';
}

/* The length of what makes a line a directive, or 0. */
static size_t measure_mark(const char *line)
{
	if (strncmp(line, OLD_MARK, strlen(OLD_MARK)) == 0 && resembles(line, OLD_MARK))
		return strlen(OLD_MARK);
	return strncmp(line, MARK, strlen(MARK)) == 0 ? strlen(MARK) : 0;
}

static void note_stray(struct directives *directives, enum stray kind, size_t number)
{
	if (!directives->strays[kind].count++)
		directives->strays[kind].first = number;
}

/* "# sbatch -N 2 job.sh" is how people note down a script's use, so that draws no warning. */
static void examine_comment(struct directives *directives, const char *comment, size_t number)
{
	const char *word = skip_blanks(comment + 1 + (comment[1] == '!'));

	if (resembles(comment, MARK) || (resembles(word, &MARK[1]) && *word == 'S'))
		note_stray(directives, STRAY_MISSPELT, number);
	else if (resembles(comment, "#PBS") || resembles(comment, "#BSUB"))
		note_stray(directives, STRAY_FOREIGN, number);
}

int directives_read(struct directives *directives, const char *text, const char *label,
		    struct error *error)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	int result = 0;

	for (size_t number = 1; rest && result == 0; number++) {
		const char *line = strsep(&rest, "\n"), *start = skip_blanks(line);
		size_t mark = measure_mark(line);

		if (mark && directives->first_command) {
			note_stray(directives, STRAY_LATE, number);
		} else if (mark) {
			result = add_line(directives, line + mark,
					  xasprintf("%s:%zu", label, number), error);
		} else if (*start == '#' && !directives->first_command) {
			examine_comment(directives, start, number);
		} else if (*start && *start != '#') {
			directives->first_command = directives->first_command ?: number;
			/* What follows may be another script, which this one writes. */
			if (strstr(start, "<<") || strstr(start, "#!"))
				break;
		}
	}
	return result;
}

void directives_warn(const struct directives *directives, const char *label, bool of_foreign)
{
	AUTO_FREE char *late = xasprintf("directives end at the first command, on line %zu",
					 directives->first_command);
	const char *const reasons[STRAY_KINDS] = {
		[STRAY_LATE] = late,
		[STRAY_MISSPELT] = "a directive starts its line with exactly " MARK,
		[STRAY_FOREIGN] = of_foreign ? "only " MARK " lines are read (--ignore-pbs "
					       "silences this)"
					     : NULL,
	};

	for (enum stray kind = 0; kind < STRAY_KINDS; kind++) {
		size_t first = directives->strays[kind].first;
		size_t count = directives->strays[kind].count;

		if (count == 1 && reasons[kind])
			log_warning("%s:%zu: this line is ignored: %s", label, first,
				    reasons[kind]);
		else if (count && reasons[kind])
			log_warning("%s:%zu: this line and %zu more like it are ignored: %s", label,
				    first, count - 1, reasons[kind]);
	}
}
