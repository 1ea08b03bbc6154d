/* Runs the commands that put daemons in the background, several at a time, and hears them out. */
#include "cli/cluster/start.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/cluster/network.h"
#include "cli/cluster/process.h"

enum { AT_ONCE = 16, EXIT_NOT_RUN = 127 };

struct starter {
	char name[HOST_NAME_SIZE];
	pid_t pid;
	int output; /* what it wrote to stdout and stderr */
};

/* Root in a container may lack the right, and then nodes share the machine's name. */
static bool can_name_hosts(void)
{
	int status;

	if (geteuid() != 0)
		return false;

	pid_t child = fork();

	if (child == 0)
		_exit(unshare(CLONE_NEWUTS) < 0);
	if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
		return true;
	log_warning("nodes share this machine's host name: it allows no UTS namespace");
	return false;
}

static void execute(char **arguments)
{
	if (strcmp(arguments[0], "munged") == 0)
		process_execute_system_program(arguments);
	else
		execv(file_beside_program(arguments[0]), arguments);
}

/* A node whose network has gone, as at a reboot, must still be started to clean up. */
static void join_network(const struct cluster *cluster, const char *name, enum member_start how,
			 int output)
{
	struct error error;
	bool is_backup = strcmp(name, CLUSTER_BACKUP) == 0;
	int result = network_enter(cluster->path, is_backup ? NETWORK_HUB : name, &error);

	if (result == -ESTALE && how == MEMBER_AFRESH)
		result = network_isolate(&error);
	if (result < 0) {
		dprintf(output, "%s\n", error.text);
		_exit(EXIT_NOT_RUN);
	}
}

static _Noreturn void become_daemon(char **arguments, const char *host_name, int output)
{
	setsid();
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	process_restore();
	umask(022);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	/* Whoever reads from a pipe that we inherited would wait for the daemon's end. */
	closefrom(STDERR_FILENO + 1);

	if (host_name &&
	    (unshare(CLONE_NEWUTS) < 0 || sethostname(host_name, strlen(host_name)) < 0)) {
		dprintf(STDERR_FILENO, "cannot set the host name: %m\n");
		_exit(EXIT_NOT_RUN);
	}
	execute(arguments);
	dprintf(STDERR_FILENO, "cannot run %s: %m\n", arguments[0]);
	_exit(EXIT_NOT_RUN);
}

static int begin(const struct cluster *cluster, struct starter *starter, enum member_start how,
		 bool name_host, struct error *error)
{
	AUTO_STRINGS struct strings arguments = {0};
	AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);

	member_arguments(cluster, starter->name, how, &arguments);
	starter->pid = output < 0 ? -1 : fork();
	if (starter->pid < 0)
		return FAIL_ERRNO(error, "cannot start %s", starter->name);
	if (starter->pid == 0) {
		join_network(cluster, starter->name, how, output);
		become_daemon(arguments.items, name_host ? starter->name : NULL, output);
	}
	starter->output = take_fd(&output);
	return 0;
}

/* The last line that a daemon wrote is its reason for giving up. */
static void read_last_words(int output, struct error *error)
{
	char text[sizeof(error->text)];
	off_t size = lseek(output, 0, SEEK_END), wanted = sizeof(text) - 1;
	ssize_t length = pread(output, text, wanted, MAX(size - wanted, 0));

	while (length > 0 && text[length - 1] == '\n')
		length--;
	text[MAX(length, 0)] = '\0';

	const char *newline = strrchr(text, '\n');

	error_set(error, "%s", length <= 0 ? "it gave no reason" : newline ? newline + 1 : text);
}

static int finish(struct starter *starter, struct error *error)
{
	AUTO_CLOSE int output = starter->output;
	int status;

	if (waitpid(starter->pid, &status, 0) == starter->pid && status == 0)
		return 0;
	read_last_words(output, error);
	error_prefix(error, "%s did not start", starter->name);
	return -ECHILD;
}

int start_members(const struct cluster *cluster, const struct hostlist *names,
		  enum member_start how, enum start_failure on_failure, struct error *error)
{
	struct starter starters[AT_ONCE];
	uint32_t count = hostlist_count(names), next = 0, begun = 0, finished = 0;
	bool name_hosts = count && member_is_node(hostlist_name(names, 0, starters[0].name)) &&
			  can_name_hosts();
	int result = 0;

	while (next < count || finished < begun) {
		struct error *report = result < 0 ? NULL : error;
		int step;

		if (next < count && begun - finished < AT_ONCE) {
			struct starter *starter = &starters[begun % AT_ONCE];

			hostlist_name(names, next++, starter->name);
			step = begin(cluster, starter, how, name_hosts, report);
			begun += step == 0;
		} else {
			step = finish(&starters[finished++ % AT_ONCE], report);
		}
		result = result ?: step;
		if (result == 0 && on_failure == START_GIVES_UP)
			result = process_check_interrupt(error);
		if (result < 0 && on_failure == START_GIVES_UP)
			next = count;
	}
	return result;
}

int start_member(const struct cluster *cluster, const char *name, enum member_start how,
		 struct error *error)
{
	AUTO(hostlist) names = hostlist_create();

	hostlist_append(names, name);
	return start_members(cluster, names, how, START_GIVES_UP, error);
}
