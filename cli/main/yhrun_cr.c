/*
 * yhrun_cr: yhrun, for a script that may be checkpointed. CRIU can save neither a ring nor a link,
 * so the real yhrun runs outside the script's tree of processes, and this waits on a pipe. That has
 * a line with the step's id, and then one with yhrun's status. In a restored script it just ends.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text/strings.h"

#define STATUS_MARK '='

static _Noreturn void become_yhrun(struct strings *own, char **given)
{
	for (; *given; given++)
		strings_add(own, xstrdup(*given));
	execv(own->items[0], own->items);
	log_error("cannot run %s: %m", own->items[0]);
	_exit(EXIT_FAILURE);
}

/* It ends yhrun if nobody is left to read the pipe. */
static _Noreturn void watch_yhrun(int news, const char *resumed_step, char **given)
{
	struct strings own = {0};
	int status = W_EXITCODE(EXIT_FAILURE, 0);
	pid_t yhrun = fork();

	if (yhrun == 0) {
		strings_add(&own, file_beside_program("yhrun"));
		strings_add(&own, xasprintf("--step-id-fd=%d", news));
		if (resumed_step) {
			strings_add(&own, xasprintf("--resume-step=%s", resumed_step));
			strings_add(&own, xstrdup("--open-mode=append"));
		}
		become_yhrun(&own, given);
	}
	struct pollfd events[] = {{pidfd_open(yhrun, 0), POLLIN, 0}, {news, 0, 0}};

	if (yhrun > 0 && poll(events, ARRAY_SIZE(events), -1) > 0 && !events[0].revents)
		kill(yhrun, SIGTERM);
	waitpid(yhrun, &status, 0);
	dprintf(news, "%c%d\n", STATUS_MARK,
		WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	_exit(EXIT_SUCCESS);
}

/* When the first process of our PID namespace began. A restored script has a new one. */
static unsigned long long birth_of_namespace(void)
{
	enum { FIELDS_BEFORE_START = 20 };
	AUTO_BUFFER struct buffer status = {0};

	file_read(AT_FDCWD, "/proc/1/stat", 4 * KIB, &status);
	const char *field = strrchr(buffer_text(&status), ')');

	for (int i = 0; field && i < FIELDS_BEFORE_START; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

static int run(const char *resumed_step, char **given, struct buffer *news)
{
	int ends[2];

	if (pipe(ends) < 0)
		return -errno;
	pid_t child = fork();

	if (child == 0) {
		close(ends[0]);
		if (fork() == 0)
			watch_yhrun(ends[1], resumed_step, given);
		_exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	waitpid(child, NULL, 0);
	int result = file_read_all(ends[0], KIB, news);

	close(ends[0]);
	return result;
}

int main(int argc UNUSED, char **argv)
{
	AUTO_FREE char *step = NULL;

	if (strcmp(getenv("ENVIRONMENT") ?: "", "BATCH") != 0) {
		struct strings own = {0};

		strings_add(&own, file_beside_program("yhrun"));
		become_yhrun(&own, argv + 1);
	}
	for (;;) {
		AUTO_BUFFER struct buffer news = {0};
		unsigned long long before = birth_of_namespace();
		int result = run(step, argv + 1, &news);
		const char *text = buffer_text(&news), *status = strchr(text, STATUS_MARK);

		if (status)
			return (int)strtol(status + 1, NULL, 10);
		if (result < 0 || before == birth_of_namespace()) {
			log_error("lost sight of yhrun");
			return EXIT_FAILURE;
		}
		if (*text) {
			free(step);
			step = xstrndup(text, strcspn(text, "\n"));
		}
	}
}
