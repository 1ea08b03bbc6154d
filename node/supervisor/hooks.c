/* Runs a task's prologs and obeys what they print, or runs its epilogs. */
#include "node/supervisor/hooks.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/program.h"
#include "node/supervisor/script/shell.h"

static char *after_word(char *line, const char *word)
{
	size_t length = strlen(word);

	if (strncmp(line, word, length) != 0 || (line[length] != ' ' && line[length] != '\t'))
		return NULL;
	return line + length + strspn(line + length, " \t");
}

static void obey(char *line)
{
	char *rest;

	line += strspn(line, " \t");
	line[strcspn(line, "\r")] = '\0';
	if ((rest = after_word(line, "print"))) {
		dprintf(STDOUT_FILENO, "%s\n", rest);
	} else if ((rest = after_word(line, "unset"))) {
		unsetenv(strsep(&rest, " \t"));
	} else if ((rest = after_word(line, "export")) && strchr(rest, '=')) {
		char *name = strsep(&rest, "=");

		setenv(strsep(&name, " \t"), rest, true);
	}
}

static int run_hook(char *hook, bool is_prolog)
{
	AUTO_BUFFER struct buffer output = {0};
	struct error error;

	if (!*hook)
		return 0;
	int result = program_run(&(struct program){(char *[]){hook, NULL}, environ, NULL, NULL},
				 &output, &error);

	if (result < 0)
		log_error("the task %s failed: %s", is_prolog ? "prolog" : "epilog", error.text);
	for (char *rest = (char *)buffer_text(&output); rest && is_prolog && result == 0;)
		obey(strsep(&rest, "\n"));
	return result;
}

/* A prolog may have changed PATH, so the search is made here. */
static int become(char **arguments)
{
	AUTO_FREE char *here = xasprintf("./%s", arguments[0]);

	execvp(arguments[0], arguments);
	if (errno == ENOENT && !strchr(arguments[0], '/'))
		execv(here, arguments);
	int code = errno;

	log_error("execve(): %s: %m", arguments[0]);
	return code;
}

void hooks_run_if_asked(int argc, char **argv)
{
	if (argc > 2 &&
	    (!strcmp(argv[1], HOOKS_LOGIN_SHELL) || !strcmp(argv[1], HOOKS_PLAIN_SHELL))) {
		shell_lend_variables(!strcmp(argv[1], HOOKS_LOGIN_SHELL));
		_exit(become(argv + 2));
	}
	if (argc == HOOKS_ARGUMENTS && strcmp(argv[1], HOOKS_EPILOG) == 0) {
		/* The supervisor's shield from the OOM killer is not for the user's programs. */
		file_put(AT_FDCWD, "/proc/self/oom_score_adj", "0");
		int first = run_hook(argv[2], false), second = run_hook(argv[3], false);

		_exit(first < 0 || second < 0);
	}
	if (argc > HOOKS_ARGUMENTS && strcmp(argv[1], HOOKS_PROLOG) == 0) {
		bool failed = run_hook(argv[2], true) < 0 || run_hook(argv[3], true) < 0;

		_exit(failed ? EXIT_FAILURE : become(argv + HOOKS_ARGUMENTS));
	}
}
