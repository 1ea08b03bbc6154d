/* Puts a process where a task is. */
#include <fcntl.h>
#include <sched.h>
#include <string.h>

#include "base/file.h"
#include "node/cgroup.h"

enum { MOST_CPUS = 65536 };

/* `line` is as in /proc/PID/cgroup. Only the unified group must be the node's. */
static int join(char *line, const char *node_group, pid_t follower, struct error *error)
{
	strsep(&line, ":");
	const char *controllers = strsep(&line, ":");

	if (!line || (*controllers && !strstr("memory cpuset devices", controllers)))
		return 0;
	const char *below = strstr(line, strrchr(node_group, '/'));
	AUTO_FREE char *pid = xasprintf("%d", follower);
	AUTO_FREE char *path =
		*controllers ? xasprintf("/sys/fs/cgroup/%s%s/cgroup.procs", controllers, line)
		: below	     ? xasprintf("%s%s/cgroup.procs", node_group, strchrnul(below + 1, '/'))
			     : NULL;

	if (!path)
		return FAIL(error, EPERM, "only a job's task can be joined or restored");
	int result = file_put(AT_FDCWD, path, pid);

	return result < 0 ? FAIL(error, -result, "cannot join %s: %s", path, strerror(-result)) : 0;
}

int cgroup_follow(const char *node_group, pid_t task, pid_t follower, struct error *error)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/cgroup", task);
	AUTO_FREE char *score = xasprintf("/proc/%d/oom_score_adj", follower);
	AUTO_FREE cpu_set_t *cpus = xcalloc(1, CPU_ALLOC_SIZE(MOST_CPUS));
	AUTO_BUFFER struct buffer text = {0};
	int result = 0;

	if (file_read(AT_FDCWD, path, MIB, &text) < 0)
		return FAIL(error, ESRCH, "the task has gone");
	for (char *rest = (char *)buffer_text(&text), *line;
	     result == 0 && (line = strsep(&rest, "\n"));)
		result = join(line, node_group, follower, error);
	if (sched_getaffinity(task, CPU_ALLOC_SIZE(MOST_CPUS), cpus) == 0)
		sched_setaffinity(follower, CPU_ALLOC_SIZE(MOST_CPUS), cpus);
	file_put(AT_FDCWD, score, "0");
	return result;
}
