/* Reads commands until the end of input. Some words change the settings for those that follow. */
#include "cli/control/session.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/control/interpret.h"

static int clear_flag(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	*(bool *)field = false;
	return 0;
}

static const struct option_spec options[] = {
	{"oneliner", 'o', NULL, "print each record on one line",
	 SETS(option_set_flag, struct control_settings, one_line)},
	{"details", 'd', NULL, "say more of each job",
	 SETS(option_set_flag, struct control_settings, details)},
	{"json", 0, NULL, "print JSON", SETS(option_set_flag, struct control_settings, json)},
	{"all", 'a', NULL, "also show what is only in hidden partitions",
	 SETS(option_set_flag, struct control_settings, all)},
	{"hide", 0, NULL, "undo --all", SETS(clear_flag, struct control_settings, all)},
	{"silent", 'q', NULL, "the same as --quiet",
	 SETS(option_set_flag, struct control_settings, quiet)},
	{0},
};

const struct option_group control_options = {"Output", options, OPTIONS_OBEYED};

/* Quotes of either kind keep blanks in a word, and '#' before a word begins a comment. */
int control_split_line(const char *line, struct strings *words, struct error *error)
{
	for (;;) {
		AUTO_BUFFER struct buffer word = {0};
		char quote = 0;

		while (isspace((unsigned char)*line))
			line++;
		if (!*line || *line == '#')
			return 0;
		for (; *line && (quote || !isspace((unsigned char)*line)); line++) {
			if (quote ? *line == quote : *line == '"' || *line == '\'')
				quote = quote ? 0 : *line;
			else
				buffer_append(&word, line, 1);
		}
		if (quote)
			return FAIL(error, EINVAL, "the closing quote is missing");
		strings_add(words, buffer_take_text(&word));
	}
}

static bool is_only(const struct strings *words, const char *word)
{
	return words->count == 1 && strcasecmp(words->items[0], word) == 0;
}

static int print_help(void)
{
	AUTO_BUFFER struct buffer help = {0};

	control_describe(&help);
	fputs(buffer_text(&help), stdout);
	return 0;
}

static int obey(struct control_settings *lasting, const struct strings *line, struct error *error)
{
	struct control_settings settings = *lasting;
	const struct option_binding bindings[] = {{&control_options, &settings}, {0}};

	if (is_only(line, "help"))
		return print_help();
	if (is_only(line, "quiet") || is_only(line, "verbose")) {
		log_set_level(is_only(line, "quiet") ? LOG_LEVEL_ERROR : LOG_LEVEL_VERBOSE);
		return 0;
	}
	for (const struct option_spec *option = options; option->name; option++)
		if (is_only(line, option->name))
			return option->set((char *)lasting + option->offset, NULL, error);
	/* A copy, since the parser drops the words that it takes. */
	AUTO_FREE char **words = xcalloc(line->count + 1, sizeof(char *));

	memcpy(words, line->items, line->count * sizeof(char *));
	int result = options_parse(bindings, OPTIONS_ANYWHERE, words, error);

	return result < 0 || !words[0] ? result : control_interpret(&settings, words, error);
}

static bool read_line(char **line, size_t *size)
{
	if (isatty(STDIN_FILENO))
		fprintf(stderr, "%s: ", program_invocation_short_name);
	return getline(line, size, stdin) >= 0;
}

int control_converse(struct control_settings *settings)
{
	AUTO_FREE char *line = NULL;
	int code = EXIT_SUCCESS;

	for (size_t size = 0; read_line(&line, &size);) {
		AUTO_STRINGS struct strings words = {0};
		struct error error;
		int result = control_split_line(line, &words, &error);

		if (is_only(&words, "quit") || is_only(&words, "exit"))
			break;
		if (result == 0 && words.count)
			result = obey(settings, &words, &error);
		code |= command_finish(result, &error);
	}
	return code;
}
