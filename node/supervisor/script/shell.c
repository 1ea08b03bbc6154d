/* Runs the shell as `su` would, and reads what `env` prints. Only this option asks NSS on a node.
 */
#include "node/supervisor/script/shell.h"

#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/program.h"
#include "base/text/strings.h"

/* Parts the variables from whatever the profile prints. */
#define MARK "yhrm-user-environment"

static void lend(const char *variable)
{
	AUTO_FREE char *copy = xstrdup(variable);
	char *value = copy, *name = strsep(&value, "=");

	if (value && strcmp(name, "_") != 0 && strcmp(name, "SHLVL") != 0)
		setenv(name, value, false);
}

static void lend_printed(struct buffer *output)
{
	const char *text = buffer_text(output), *end = text + buffer_size(output);
	const char *mark = memmem(text, end - text, MARK "\n", strlen(MARK "\n"));

	for (const char *at = mark ? mark + strlen(MARK "\n") : end; at < end; at += strlen(at) + 1)
		lend(at);
}

/* The profile must not eat the script's input. */
static int run_without_input(const struct program *program, struct buffer *output,
			     struct error *error)
{
	AUTO_CLOSE int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	dup2(nothing, STDIN_FILENO);
	int result = program_run(program, output, error);

	dup2(input, STDIN_FILENO);
	return result;
}

void shell_lend_variables(bool is_login)
{
	const struct passwd *user = getpwuid(getuid());
	AUTO_STRINGS struct strings basics = {0};
	AUTO_BUFFER struct buffer output = {0};
	struct error error;

	if (!user) {
		log_error("cannot get the user's environment: this node knows no uid %u", getuid());
		return;
	}
	char *shell = *user->pw_shell ? user->pw_shell : "/bin/sh";
	/* tcsh takes -l only alone, but every shell knows a login by the dash before its name. */
	AUTO_FREE char *name = xasprintf("%s%s", is_login ? "-" : "", basename(shell));
	char *arguments[] = {name, "-c", "echo " MARK "; exec /usr/bin/env -0", NULL};

	strings_add(&basics, xasprintf("HOME=%s", user->pw_dir));
	strings_add(&basics, xasprintf("USER=%s", user->pw_name));
	strings_add(&basics, xasprintf("LOGNAME=%s", user->pw_name));
	strings_add(&basics, xasprintf("SHELL=%s", shell));
	strings_add(&basics, xstrdup("PATH=/usr/local/bin:/usr/bin:/bin"));
	struct program program = {
		.arguments = arguments, .environment = basics.items, .path = shell};

	if (run_without_input(&program, &output, &error) < 0)
		log_error("cannot get the user's environment: %s", error.text);
	lend_printed(&output);
	for (size_t i = 0; i < basics.count; i++)
		lend(basics.items[i]);
}
