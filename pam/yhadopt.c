/*
 * yhadopt moves a login into its user's newest job on this node (manual, §5.2). It has a step there
 * for the purpose, whose one task only waits: what joins that has the job's limits, and ends with
 * it.
 */
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/set/hostlist.h"
#include "base/text/number.h"
#include "cli/command.h"
#include "cli/contact.h"
#include "cli/options/values.h"
#include "cli/view/jobs.h"
#include "node/cgroup.h"
#include "node/daemon/state.h"
#include <signal.h>

#define HOLD "--hold="
#define PATIENCE (60 * SECOND) /* a prolog may have to run first */

struct settings {
	const char *conf, *node, *user, *pid, *held;
};

static const struct option_spec options[] = {
	{"conf", 0, "FILE", "slurm.conf, if it is not in the usual place",
	 SETS(option_set_text, struct settings, conf)},
	{"node", 0, "NAME", "the node, if it is not the one with this host's name",
	 SETS(option_set_text, struct settings, node)},
	{"user", 0, "NAME", "who is logging in", SETS(option_set_text, struct settings, user)},
	{"pid", 0, "PID", "the process from which the session will descend",
	 SETS(option_set_text, struct settings, pid)},
	{"hold", 0, "JOB", "be the task that only waits",
	 SETS(option_set_text, struct settings, held)},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

struct login {
	struct node_settings node;
	uid_t uid;
	uint32_t job, component;
	bool has_components;
	char *node_group; /* or NULL */
};

static bool has_node(const Yh__JobList__Job *job, const char *node)
{
	AUTO(hostlist) nodes = NULL;

	return hostlist_parse(job->nodes ?: "", &nodes, NULL) == 0 &&
	       hostlist_find(nodes, node) >= 0;
}

static int find_job(struct login *login, struct error *error)
{
	AUTO_JOB_FILTER struct job_filter filter = {.nodes = login->node.name,
						    .states = 1u << YH__JOB_STATE__JOB_RUNNING};
	AUTO_CONTACT struct contact contact = {0};
	AUTO_JOB_VIEW struct job_view view = {0};

	strings_add(&filter.users, xasprintf("%u", login->uid));
	int result = contact_configure(&contact, login->node.conf_path, error)
			     ?: contact_connect(&contact, error)
			     ?: job_view_fetch(&view, &contact, &filter, 0, error);

	if (result < 0)
		return result;
	for (size_t i = 0; i < view.count; i++) {
		const Yh__JobList__Job *job = view.rows[i].job;

		if (!has_node(job, login->node.name) || job->id < login->job)
			continue;
		login->job = job->id;
		login->has_components = job->component;
		login->component = job->component ? job->component->offset : 0;
	}
	if (!login->job)
		return FAIL(error, EACCES,
			    "you have no running job on %s; get one with yhalloc -w %s",
			    login->node.name, login->node.name);
	return 0;
}

static bool is_holder(const struct login *login, pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);
	AUTO_FREE char *mark = xasprintf(HOLD "%u", login->job);
	AUTO_BUFFER struct buffer words = {0};

	file_read(AT_FDCWD, path, 4 * KIB, &words);
	const char *first = buffer_text(&words);

	return strlen(first) < buffer_size(&words) && strcmp(first + strlen(first) + 1, mark) == 0;
}

/* Only in groups that the user has been given, so an impostor could lead nowhere else. Or 0. */
static pid_t find_holder(const struct login *login)
{
	AUTO_FREE char *pattern = xasprintf("%s/*/*/tasks/cgroup.procs", login->node_group);
	glob_t lists = {0};
	pid_t found = 0;

	glob(pattern, 0, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc && !found; i++) {
		AUTO_BUFFER struct buffer text = {0};
		struct stat status;

		if (stat(lists.gl_pathv[i], &status) == 0 && status.st_uid == login->uid)
			file_read(AT_FDCWD, lists.gl_pathv[i], MIB, &text);
		char *rest = (char *)buffer_text(&text);

		for (pid_t pid; !found && (pid = (pid_t)strtol(rest, &rest, 10));)
			found = is_holder(login, pid) ? pid : 0;
	}
	globfree(&lists);
	return found;
}

/* It outlives the login, so it must keep none of its descriptors. */
static _Noreturn void become_yhrun(const struct login *login, int complaints)
{
	int null = open("/dev/null", O_RDWR);
	char *yhrun = file_beside_program("yhrun");

	setsid();
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	dup2(complaints, STDERR_FILENO);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	setenv("SLURM_CONF", login->node.conf_path, true);
	execl(yhrun, yhrun, "--quiet", "--job-name=login", "--ntasks=1", "--overlap",
	      "--external-launcher", "--mpi=none", "--chdir=/", "--propagate=NONE", "--input=none",
	      "--output=none", "--error=none", xasprintf("--jobid=%u", login->job),
	      xasprintf("--nodelist=%s", login->node.name),
	      login->has_components ? xasprintf("--het-group=%u", login->component) : "--nodes=1",
	      file_beside_program("yhadopt"), xasprintf(HOLD "%u", login->job), NULL);
	log_error("cannot run %s: %m", yhrun);
	_exit(EXIT_FAILURE);
}

/* Returns its pid. */
static int start_holder(const struct login *login, struct error *error)
{
	AUTO_CLOSE int complaints = memfd_create("complaints", MFD_CLOEXEC);
	int64_t deadline = clock_monotonic() + PATIENCE;
	struct error cause = {0};
	pid_t yhrun = fork(), holder;

	if (yhrun < 0)
		return FAIL_ERRNO(error, "cannot start a process");
	if (yhrun == 0)
		become_yhrun(login, complaints);
	while (!(holder = find_holder(login)) && waitpid(yhrun, NULL, WNOHANG) == 0) {
		if (clock_monotonic() >= deadline) {
			kill(yhrun, SIGTERM);
			break;
		}
		usleep(5 * MILLISECOND);
	}
	if (holder)
		return holder;
	if (pread(complaints, cause.text, sizeof(cause.text) - 1, 0) <= 0)
		error_set(&cause, "its step has not started");
	return FAIL(error, ESRCH, "cannot enter job %u: %s", login->job, cause.text);
}

static int adopt(struct login *login, const struct settings *settings, struct error *error)
{
	const struct passwd *account = getpwnam(settings->user);
	uint64_t pid;

	if (!account)
		return FAIL(error, ENOENT, "there is no such user");
	login->uid = account->pw_uid;
	int result = number_parse(settings->pid, 2, INT32_MAX, &pid, error)
			     ?: settings_load(&login->node, settings->conf, settings->node, error)
			     ?: find_job(login, error);

	if (result < 0)
		return result;
	AUTO_FREE char *link = xasprintf("%s/cgroup", login->node.spool);

	login->node_group = realpath(link, NULL);
	if (!login->node_group) /* a node without cgroups can only guard its door */
		return 0;
	int holder = find_holder(login) ?: start_holder(login, error);

	return holder < 0 ? holder : cgroup_follow(login->node_group, holder, (pid_t)pid, error);
}

int main(int argc UNUSED, char **argv)
{
	struct settings settings = {0};
	struct login login = {0};
	const struct command command = {
		.is_no_client = true,
		.description = "Move a login into its user's job, for pam_yhrm.so.\n",
		.groups = {{&group, &settings}},
	};
	struct error error;

	command_start(&command, argv);
	/* A signal that is meant for the job's programs must not end its logins. */
	for (int number = 1; settings.held && number < NSIG; number++)
		signal(number, number == SIGTERM ? SIG_DFL : SIG_IGN);
	while (settings.held)
		pause();
	int result = settings.user && settings.pid
			     ? adopt(&login, &settings, &error)
			     : FAIL(&error, EINVAL, "this program is for pam_yhrm.so to start");

	if (result < 0)
		puts(error.text);
	settings_release(&login.node);
	free(login.node_group);
	return result < 0;
}
