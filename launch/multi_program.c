/* Reads a multi-program file, and checks it against the step's size. */
#include "launch/multi_program.h"

#include <string.h>

#include "base/file.h"
#include "base/set/rangeset.h"
#include "base/text/number.h"

#define FILE_LIMIT (4 * MIB)
#define BLANKS " \t"

struct line {
	Yh__Launch__Program program;
	size_t rank_capacity, argument_capacity;
	size_t number;
	bool takes_the_rest;
};

struct multi_program {
	char *path;
	struct line *lines;
	size_t count, capacity;
	Yh__Launch__Program **messages;
};

static void add_ranks(struct line *line, struct range range)
{
	Yh__Launch__Program *program = &line->program;

	RESERVE(program->ranks, line->rank_capacity, program->n_ranks + 2);
	program->ranks[program->n_ranks++] = range.first;
	program->ranks[program->n_ranks++] = range.end;
}

static void add_argument(struct line *line, char *owned)
{
	Yh__Launch__Program *program = &line->program;

	RESERVE(program->arguments, line->argument_capacity, program->n_arguments + 1);
	program->arguments[program->n_arguments++] = owned;
}

static int parse_ranks(struct line *line, char *text, struct error *error)
{
	line->takes_the_rest = strcmp(text, "*") == 0;
	for (char *rest = text; rest && !line->takes_the_rest;) {
		char *to = strsep(&rest, ","), *from = strsep(&to, "-");
		uint64_t first, last;

		if (number_parse(from, 0, INT32_MAX, &first, error) < 0 ||
		    number_parse(to ? to : from, first, INT32_MAX, &last, error) < 0) {
			error_prefix(error, "bad list of tasks");
			return -EINVAL;
		}
		add_ranks(line, (struct range){first, last + 1});
	}
	return 0;
}

/* Takes a word, in which quotes and backslashes work as in a shell. */
static int parse_word(char **rest, struct line *line, struct error *error)
{
	AUTO_BUFFER struct buffer word = {0};
	char quote = '\0', *at = *rest;

	for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
		if (*at == '\\' && at[1] && quote != '\'')
			buffer_append(&word, ++at, 1);
		else if (quote ? *at == quote : *at == '\'' || *at == '"')
			quote = quote ? '\0' : *at;
		else
			buffer_append(&word, at, 1);
	}
	if (quote)
		return FAIL(error, EINVAL, "a quote is not closed");
	add_argument(line, buffer_take_text(&word));
	*rest = at + strspn(at, BLANKS);
	return 0;
}

static int parse_line(struct line *line, char *text, char *const *extra, struct error *error)
{
	int result = parse_ranks(line, strsep(&text, BLANKS), error);

	if (text)
		text += strspn(text, BLANKS);
	while (result == 0 && text && *text && *text != '#')
		result = parse_word(&text, line, error);
	if (result == 0 && !line->program.n_arguments)
		return FAIL(error, EINVAL, "there is no program after the tasks");
	for (; *extra; extra++)
		add_argument(line, xstrdup(*extra));
	return result;
}

static int parse_lines(struct multi_program *programs, char *text, char *const *extra,
		       struct error *error)
{
	for (size_t number = 1; text; number++) {
		char *start = strsep(&text, "\n");

		start += strspn(start, BLANKS);
		if (!*start || *start == '#')
			continue;
		bool is_late =
			programs->count && programs->lines[programs->count - 1].takes_the_rest;

		RESERVE(programs->lines, programs->capacity, programs->count + 1);
		struct line *line = &programs->lines[programs->count++];

		*line = (struct line){.program = YH__LAUNCH__PROGRAM__INIT, .number = number};
		if (is_late)
			error_set(error, "no task is left for it after the line with '*'");
		if (is_late || parse_line(line, start, extra, error) < 0) {
			error_prefix(error, "%s:%zu", programs->path, number);
			return -EINVAL;
		}
	}
	return programs->count ? 0 : FAIL(error, EINVAL, "%s names no program", programs->path);
}

int multi_program_read(const char *path, char *const *extra, struct multi_program **programs,
		       struct error *error)
{
	AUTO_FREE char *text = NULL;
	int result = file_read_text(path, FILE_LIMIT, &text, error);

	if (result < 0)
		return result;
	*programs = NEW(struct multi_program);
	(*programs)->path = xstrdup(path);
	result = parse_lines(*programs, text, extra, error);
	if (result < 0)
		multi_program_destroy(TAKE(*programs));
	return result;
}

void multi_program_destroy(struct multi_program *programs)
{
	if (!programs)
		return;
	for (size_t i = 0; i < programs->count; i++) {
		Yh__Launch__Program *program = &programs->lines[i].program;

		while (program->n_arguments)
			free(program->arguments[--program->n_arguments]);
		free(program->arguments);
		free(program->ranks);
	}
	free(programs->lines);
	free(programs->messages);
	free(programs->path);
	free(programs);
}

uint32_t multi_program_task_count(const struct multi_program *programs)
{
	uint32_t count = 0;

	for (size_t i = 0; i < programs->count; i++) {
		const Yh__Launch__Program *program = &programs->lines[i].program;

		if (programs->lines[i].takes_the_rest)
			return 0;
		for (size_t word = 1; word < program->n_ranks; word += 2)
			count = MAX(count, program->ranks[word]);
	}
	return count;
}

/* Takes the line's tasks out of those that are `left`. */
static int claim_tasks(struct line *line, struct rangeset *left, uint32_t task_count,
		       struct error *error)
{
	for (size_t i = 0; line->takes_the_rest && i < left->count; i++)
		add_ranks(line, left->ranges[i]);
	for (size_t word = 0; word < line->program.n_ranks; word += 2) {
		struct range range = {line->program.ranks[word], line->program.ranks[word + 1]};

		if (range.end > task_count)
			return FAIL(error, EINVAL, "there is no task %u: the step has %u",
				    range.end - 1, task_count);
		if (!rangeset_covers(left, range))
			return FAIL(error, EINVAL, "a task from %u to %u has a program already",
				    range.first, range.end - 1);
		rangeset_subtract(left, &(struct rangeset){.ranges = &range, .count = 1});
	}
	return 0;
}

int multi_program_assign(struct multi_program *programs, uint32_t task_count, Yh__Launch *launch,
			 struct error *error)
{
	AUTO_RANGESET struct rangeset left = {0};

	rangeset_add_range(&left, (struct range){0, task_count});
	programs->messages = xcalloc(programs->count, sizeof(*programs->messages));
	for (size_t i = 0; i < programs->count; i++) {
		programs->messages[i] = &programs->lines[i].program;
		if (claim_tasks(&programs->lines[i], &left, task_count, error) < 0) {
			error_prefix(error, "%s:%zu", programs->path, programs->lines[i].number);
			return -EINVAL;
		}
	}
	AUTO_FREE char *missing = rangeset_format(&left);

	if (left.count)
		return FAIL(error, EINVAL, "%s has no program for tasks %s", programs->path,
			    missing);
	launch->programs = programs->messages;
	launch->n_programs = programs->count;
	return 0;
}
