/* The umask, limits and signals of yhcluster's process. */
#include "cli/cluster/process.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static struct {
	sigset_t mask;
	mode_t umask;
	struct rlimit files;
} inherited;

static sigset_t awaited;

void process_prepare(void)
{
	inherited.umask = umask(022);
	getrlimit(RLIMIT_NOFILE, &inherited.files);
	/* It holds a descriptor for each node. */
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){inherited.files.rlim_max, inherited.files.rlim_max});

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++) {
		struct sigaction action;

		/* One that is ignored, as under nohup, would come after all if it were blocked. */
		if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&awaited, interrupts[i]);
	}

	sigset_t blocked = awaited;

	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, &inherited.mask);
}

void process_restore(void)
{
	umask(inherited.umask);
	setrlimit(RLIMIT_NOFILE, &inherited.files);
	sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
}

void process_execute_system_program(char **arguments)
{
	AUTO_FREE char *path = xasprintf("/usr/sbin/%s", arguments[0]);

	execvp(arguments[0], arguments);
	execv(path, arguments);
}

int process_check_interrupt(struct error *error)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++)
		if (sigismember(&pending, interrupts[i]))
			return FAIL(error, EINTR, "interrupted by SIG%s",
				    sigabbrev_np(interrupts[i]));
	return 0;
}

bool process_await_signal(siginfo_t *signal, const struct timespec *timeout)
{
	while (sigtimedwait(&awaited, signal, timeout) < 0)
		if (errno != EINTR)
			return false;
	return true;
}
