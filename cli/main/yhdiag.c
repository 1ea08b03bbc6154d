/* yhdiag: looks into how the cluster performs. A first word chooses a special topic. */
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text/nearest.h"
#include "cli/command.h"
#include "cli/diag/fanout.h"
#include "cli/diag/statistics.h"

static const struct topic {
	const char *name, *summary;
	int (*run)(char **argv); /* as a main function, with its own name first */
} topics[] = {
	{"fanout", "time the fan-out tree at several widths, or print a step's tree", diag_fanout},
};

static char *describe_topics(void)
{
	struct buffer text = {0};

	buffer_append_text(
		&text, "Show what the controller has measured of its own work: jobs, requests,\n"
		       "turns of its loop, scheduling passes and commits.\n\nCommands:\n");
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
	struct statistics_options options = {0};
	const struct command command = {
		.operands = "[COMMAND [OPTION]...]",
		.description = description,
		.order = OPTIONS_FIRST,
		.groups = {{&statistics_group, &options}},
	};
	char **words = command_start(&command, argv).operands;
	struct error error;

	if (!words[0])
		return command_finish(diag_statistics(&options, &error), &error);
	if (options.json || options.reset || options.order)
		return command_finish(
			FAIL(&error, EINVAL, "the options of '%s' go after it", words[0]), &error);
	return run_topic(words);
}
