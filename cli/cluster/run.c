/* Brings a cluster up, sees a command through, and takes the cluster down whatever happens. */
#include "cli/cluster/run.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/cluster/environment.h"
#include "cli/cluster/lifecycle.h"
#include "cli/cluster/network.h"
#include "cli/cluster/process.h"
#include "cli/command.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128, GRACE_SECONDS = 5 };

static _Noreturn void become_command(const char *directory, char **arguments)
{
	char *shell[] = {command_shell(), NULL};
	struct error error;

	if (network_enter(directory, NETWORK_COMMANDS, &error) < 0) {
		log_error("%s", error.text);
		_exit(EXIT_CANNOT_RUN);
	}
	if (!arguments[0])
		arguments = shell;
	environment_adopt(directory);
	process_restore();
	execvp(arguments[0], arguments);
	log_error("cannot run %s: %m", arguments[0]);
	_exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* Passes signals on. A shell may ignore SIGTERM and SIGHUP, so SIGKILL soon follows those. */
static int await_command(pid_t child)
{
	const struct timespec grace = {.tv_sec = GRACE_SECONDS}, *timeout = NULL;
	siginfo_t signal;
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		if (!process_await_signal(&signal, timeout)) {
			kill(child, SIGKILL);
			continue;
		}
		if (signal.si_signo == SIGTERM || signal.si_signo == SIGHUP)
			timeout = &grace;

		/* The terminal sends what is typed to the child as well. */
		bool typed = signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP;

		if (signal.si_signo != SIGCHLD && !typed)
			kill(child, signal.si_signo);
	}
	return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static int run_command(const char *directory, char **arguments)
{
	if (!arguments[0])
		log_info("the cluster is up until you leave this shell; try yhinfo and yhrun");

	pid_t child = fork();

	if (child == 0)
		become_command(directory, arguments);
	if (child < 0) {
		log_error("cannot start the command: %m");
		return EXIT_FAILURE;
	}
	return await_command(child);
}

static int take_down(const char *directory, bool erase, struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;
	int result = cluster_open(&cluster, directory, error) ?: cluster_down(&cluster, error);

	if (result < 0)
		error_prefix(error, "taking down %s", directory);
	return result == 0 && erase ? cluster_erase(&cluster, true, error) : result;
}

/* It lets go of the directory's lock, so that the command can stop and start daemons. */
static int bring_up(const char *path, const struct plan *plan, char **directory,
		    struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;
	int result = cluster_up(&cluster, path, plan, error);

	*directory = TAKE(cluster.path);
	return result;
}

int cluster_run(const char *path, const struct plan *plan, char **arguments)
{
	const char *parent = getenv("TMPDIR");
	AUTO_FREE char *temporary =
		xasprintf("%s/yhcluster.XXXXXX", parent && *parent ? parent : "/tmp");
	AUTO_FREE char *directory = NULL;
	struct error error;

	if (!path && !mkdtemp(temporary))
		return command_finish(FAIL_ERRNO(&error, "cannot make %s", temporary), &error);

	int result = bring_up(path ?: temporary, plan, &directory, &error);

	if (result < 0) {
		if (!path)
			rmdir(temporary);
		return command_finish(result, &error);
	}

	int code = run_command(directory, arguments);
	int own_code = command_finish(take_down(directory, !path, &error), &error);

	return code ?: own_code;
}

/* The directory's lock ends with the exec. */
int cluster_enter(const char *path, char **arguments, struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;
	int result = cluster_open(&cluster, path, error) ?: cluster_check_up(&cluster, error);

	if (result == 0)
		become_command(cluster.path, arguments);
	return result;
}
