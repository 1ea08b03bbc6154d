/* yhdiag: looks into how the cluster performs. Its first word chooses what to look at. */
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text/nearest.h"
#include "cli/command.h"
#include "cli/diag/fanout.h"

static const struct topic {
	const char *name, *summary;
	int (*run)(char **argv); /* as a main function, with its own name first */
} topics[] = {
	{"fanout", "time the fan-out tree at several widths, or print a step's tree", diag_fanout},
};

static char *describe_topics(void)
{
	struct buffer text = {0};

	buffer_append_text(&text, "Look into how the cluster performs.\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		buffer_printf(&text, "  %-8s %s\n", topics[i].name, topics[i].summary);
	buffer_printf(&text, "\n'%s COMMAND --help' gives a command's options.\n",
		      program_invocation_short_name);
	return buffer_take_text(&text);
}

static int run_topic(char **words)
{
	struct nearest nearest = {.typed = words[0]};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(topics); i++) {
		if (strcasecmp(words[0], topics[i].name) == 0)
			return topics[i].run(words);
		nearest_offer(&nearest, topics[i].name);
	}
	if (nearest.best)
		error_set(&error, "unknown command '%s'; did you mean %s?", words[0], nearest.best);
	else
		error_set(&error, "unknown command '%s'; see --help", words[0]);
	return command_finish(-EINVAL, &error);
}

int main(int argc UNUSED, char **argv)
{
	AUTO_FREE char *description = describe_topics();
	const struct command command = {
		.operands = "COMMAND [OPTION]...",
		.description = description,
		.order = OPTIONS_FIRST,
	};
	char **words = command_start(&command, argv).operands;

	if (words[0])
		return run_topic(words);
	fputs(description, stdout);
	return command_finish(0, NULL);
}
