/* yhacctmgr with no command: it takes one from each line of its input. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/acct/manager/manager.h"
#include "cli/command.h"
#include "cli/control/session.h"

static bool read_line(char **line, size_t *size)
{
	if (isatty(STDIN_FILENO))
		fprintf(stderr, "%s: ", program_invocation_short_name);
	return getline(line, size, stdin) >= 0;
}

int manager_converse(const struct manager *manager, manager_command *obey)
{
	AUTO_FREE char *line = NULL;
	int code = EXIT_SUCCESS;

	/* The answer to a question is the next line, and is read from the descriptor. */
	setvbuf(stdin, NULL, _IONBF, 0);
	for (size_t size = 0; read_line(&line, &size);) {
		AUTO_STRINGS struct strings words = {0};
		struct error error;
		int result = control_split_line(line, &words, &error);

		if (result == 0 && !words.count)
			continue;
		if (result == 0 && (word_means(words.items[0], "quit", 1) ||
				    word_means(words.items[0], "exit", 1)))
			break;
		AUTO_FREE char **list = xcalloc(words.count + 1, sizeof(*list));
		struct manager own = *manager;

		for (size_t i = 0; i < words.count; i++)
			list[i] = words.items[i];
		code |= command_finish(result ?: obey(&own, list, &error), &error);
		contact_release(&own.contact);
	}
	return code;
}
