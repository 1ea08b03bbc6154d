/* The kernel signals a process group as one. The rest of a cgroup is frozen, and taken in turn. */
#include "node/supervisor/volley.h"

#include <signal.h>
#include <unistd.h>

static void signal_groups(const struct volley *volley, int number)
{
	RANGESET_FOR_EACH(task, &volley->tasks) {
		/* One that has only just been made has no group of its own yet. */
		if (kill(-(pid_t)task, number) < 0)
			kill((pid_t)task, number);
	}
}

static bool is_stray(const struct volley *volley, pid_t process)
{
	return !rangeset_contains(&volley->tasks, process) &&
	       !rangeset_contains(&volley->tasks, getpgid(process)) &&
	       !rangeset_contains(&volley->spared, process) &&
	       !rangeset_contains(&volley->spared, getsid(process));
}

/*
 * While they are frozen, none forks, changes its group or reaps another. Without cgroups, those
 * that have left their task's group are missed.
 */
static void signal_all(const struct volley *volley, const int *numbers)
{
	AUTO_RANGESET struct rangeset processes = {0};

	task_cgroup_freeze(volley->cgroup);
	task_cgroup_list(volley->cgroup, &processes);
	for (; *numbers; numbers++) {
		signal_groups(volley, *numbers);
		RANGESET_FOR_EACH(process, &processes) {
			if (is_stray(volley, (pid_t)process))
				kill((pid_t)process, *numbers);
		}
	}
	task_cgroup_thaw(volley->cgroup);
}

/* Any other is a word to the program, and may be fatal to a helper that this has set apart. */
void volley_send(const struct volley *volley, int number)
{
	if (number == SIGTERM || number == SIGSTOP || number == SIGCONT)
		signal_all(volley, (const int[]){number, 0});
	else
		signal_groups(volley, number);
}

void volley_send_last(const struct volley *volley, int number)
{
	signal_all(volley, (const int[]){SIGCONT, number, 0});
}
