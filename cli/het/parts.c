/* Finds where one component's options end and the next one's begin. */
#include "cli/het/parts.h"

#include <string.h>

#include "wire/limits.h"

void parts_release(struct parts *parts)
{
	for (struct part *part = parts->each; part < parts->each + parts->count; part++) {
		for (size_t i = 0; i < part->line_count; i++) {
			free(part->lines[i].origin);
			strings_release(&part->lines[i].words);
		}
		free(part->lines);
		free(part->operands);
		strings_release(&part->argv);
		strings_release(&part->environment);
	}
	free(parts->each);
}

int parts_add(struct parts *parts, const char *program, struct error *error)
{
	if (parts->count == LIMIT_COMPONENTS)
		return FAIL(error, E2BIG, "a job or step may have at most %d components",
			    LIMIT_COMPONENTS);
	RESERVE(parts->each, parts->capacity, parts->count + 1);
	struct part *part = &parts->each[parts->count++];

	*part = (struct part){0};
	strings_add(&part->argv, xstrdup(program));
	return 0;
}

static bool is_colon(const char *word)
{
	return word && strcmp(word, ":") == 0;
}

/* The colon that ends a part, or else the end of all words. A last word stays an argument. */
static char **find_end(char **operands, enum parts_kind kind)
{
	char **end = operands;

	while (*end && !(is_colon(*end) && end[1] && (kind == PARTS_OF_STEP || end == operands)))
		end++;
	return end;
}

/* A part that names no program runs the next one's. */
static void lend_operands(struct parts *parts)
{
	for (struct part *part = parts->each + parts->count - 1; part > parts->each; part--) {
		if (part[-1].operands[0])
			continue;
		free(part[-1].operands);
		part[-1].operands = options_copy_words(part->operands);
	}
}

int parts_split(struct parts *parts, const struct command *command, char **argv,
		const char *previewed, struct error *error)
{
	/* Each colon stands in for the command's name before the words that follow it. */
	for (char **start = argv[0] ? argv : (char *[]){"", NULL}, **end; *start; start = end) {
		int result = parts_add(parts, argv[0] ?: "", error);

		if (result < 0)
			return result;
		struct part *part = &parts->each[parts->count - 1];
		char **operands = command_preview(command, start, previewed, &part->previewed);

		end = find_end(operands, parts->kind);
		for (char **word = start + 1; word < operands; word++)
			strings_add(&part->argv, xstrdup(*word));
		part->operands = options_copy_words(operands);
		part->operands[end - operands] = NULL;
	}
	lend_operands(parts);
	return 0;
}

void part_add_line(struct part *part, const char *origin, char *const *words, size_t count)
{
	RESERVE(part->lines, part->line_capacity, part->line_count + 1);
	struct option_line *line = &part->lines[part->line_count++];

	*line = (struct option_line){.origin = xstrdup(origin)};
	for (size_t i = 0; i < count; i++)
		strings_add(&line->words, xstrdup(words[i]));
}

static bool is_separator(const struct strings *words)
{
	return words->count && (strcasecmp(words->items[0], "hetjob") == 0 ||
				strcasecmp(words->items[0], "packjob") == 0);
}

int parts_add_lines(struct parts *parts, const struct option_line *lines, size_t count,
		    struct error *error)
{
	size_t section = 0;

	for (const struct option_line *line = lines; line < lines + count; line++) {
		size_t skipped = is_separator(&line->words);

		section += skipped;
		if (section == parts->count &&
		    parts_add(parts, parts->each->argv.items[0], error) < 0) {
			error_prefix(error, "%s", line->origin);
			return -E2BIG;
		}
		if (line->words.count > skipped)
			part_add_line(&parts->each[section], line->origin,
				      line->words.items + skipped, line->words.count - skipped);
	}
	return 0;
}

void parts_blame(const struct parts *parts, size_t index, int result, struct error *error)
{
	if (result < 0 && parts->count > 1)
		error_prefix(error, "component %zu", index);
}

struct command_line part_start(const struct part *part, struct command command)
{
	AUTO_FREE char **argv = options_copy_words(part->argv.items);

	command.lines = part->lines;
	command.line_count = part->line_count;
	struct command_line line = command_start(&command, argv);

	line.operands = part->operands;
	return line;
}
