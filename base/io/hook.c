/* Starts yhhook, and reads its verdict when it has exited. */
#include "base/io/hook.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"

struct hook {
	struct loop *loop;
	hook_done *done;
	void *owner;
	pid_t pid;
	int pidfd, verdict;
	struct loop_op exiting;
	struct loop_timer failing;
	struct error failure;
};

void hook_destroy(struct hook *hook)
{
	if (!hook)
		return;
	loop_cancel(hook->loop, &hook->exiting);
	loop_timer_stop(hook->loop, &hook->failing);
	close_fd(&hook->pidfd);
	close_fd(&hook->verdict);
	free(hook);
}

static void conclude(void *owner)
{
	struct hook *hook = owner;
	const struct hook last = *hook;

	hook_destroy(hook);
	last.done(last.owner, *last.failure.text ? last.failure.text : NULL);
}

static void on_exited(void *owner, int result UNUSED)
{
	struct hook *hook = owner;
	int status = -1;

	waitpid(hook->pid, &status, 0);
	if (status && pread(hook->verdict, hook->failure.text, sizeof(struct error) - 1, 0) <= 0)
		error_set(&hook->failure, "it was interrupted");
	conclude(hook);
}

static int start_runner(struct hook *hook, const struct hook_plan *plan, struct error *error)
{
	AUTO_FREE char *runner = file_beside_program("yhhook");
	AUTO_STRINGS struct strings arguments = {0};

	strings_add(&arguments, xstrdup(runner));
	strings_add(&arguments, xasprintf("%u", plan->timeout));
	strings_add(&arguments, xstrdup(plan->record ?: ""));
	strings_add(&arguments, xstrdup(plan->user ?: ""));
	strings_add(&arguments, xstrdup(plan->program ?: ""));
	for (char *const *argument = plan->arguments; argument && *argument; argument++)
		strings_add(&arguments, xstrdup(*argument));
	hook->verdict = memfd_create("verdict", MFD_CLOEXEC);
	if (hook->verdict < 0)
		return FAIL_ERRNO(error, "cannot prepare to run %s", runner);
	int result =
		program_start(&(struct program){arguments.items, plan->environment, NULL, NULL},
			      hook->verdict, &hook->pid, error);

	if (result < 0 || (hook->pidfd = pidfd_open(hook->pid, 0)) >= 0)
		return result;
	result = FAIL_ERRNO(error, "cannot watch %s", runner);
	kill(hook->pid, SIGTERM);
	waitpid(hook->pid, NULL, 0);
	return result;
}

struct hook *hook_start(struct loop *loop, const struct hook_plan *plan, hook_done *done,
			void *owner)
{
	struct hook *hook = NEW(struct hook);

	*hook = (struct hook){.loop = loop, .done = done, .owner = owner, .pidfd = -1};
	if (start_runner(hook, plan, &hook->failure) < 0)
		loop_timer_start(loop, &hook->failing, 0, conclude, hook);
	else
		loop_await_readable(loop, &hook->exiting, hook->pidfd, on_exited, hook);
	return hook;
}

void hook_kill(struct hook *hook)
{
	if (hook && hook->pidfd >= 0)
		pidfd_send_signal(hook->pidfd, SIGTERM, NULL, 0);
}

bool hook_is_process(const struct hook *hook, pid_t pid)
{
	return hook && hook->pid == pid;
}

void hook_begin_environment(struct strings *environment, const char *context, const char *cluster,
			    const char *conf_path)
{
	strings_add(environment,
		    xstrdup("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"));
	strings_add(environment, xasprintf("SLURM_SCRIPT_CONTEXT=%s", context));
	strings_add(environment, xasprintf("SLURM_CLUSTER_NAME=%s", cluster));
	strings_add(environment, xasprintf("SLURM_CONF=%s", conf_path));
}

void hook_add_job(struct strings *environment, uint32_t job, const char *user, uid_t uid, gid_t gid)
{
	strings_add(environment, xasprintf("SLURM_JOB_ID=%u", job));
	strings_add(environment, xasprintf("SLURM_JOBID=%u", job));
	strings_add(environment, xasprintf("SLURM_JOB_USER=%s", user));
	strings_add(environment, xasprintf("SLURM_JOB_UID=%u", uid));
	strings_add(environment, xasprintf("SLURM_UID=%u", uid));
	strings_add(environment, xasprintf("SLURM_JOB_GID=%u", gid));
}

void hook_add_label(struct strings *environment, const char *name, const char *partition)
{
	strings_add(environment, xasprintf("SLURM_JOB_NAME=%s", name));
	strings_add(environment, xasprintf("SLURM_JOB_PARTITION=%s", partition));
}
