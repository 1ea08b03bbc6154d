/* The kernel picks the largest process, and beside a full /dev/shm that may be the supervisor. */
#include "node/daemon/limits/shield.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "node/daemon/limits/hierarchy.h"

static int adjust(pid_t process, const char *file, const char *value)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", process, file);

	return file_put(AT_FDCWD, path, value);
}

/* Each then counts as larger by half of the limit. Raising a score takes no capability. */
static void expose_tasks(const char *step)
{
	AUTO_FREE char *list = hierarchy_get(step, "tasks/cgroup.procs");
	char *rest = list;

	for (pid_t process; (process = (pid_t)strtol(rest, &rest, 10)) > 0;)
		adjust(process, "oom_score_adj", "500");
}

void shield_supervisor(pid_t supervisor, const char *limited)
{
	/*
	 * A task epilog inherits the shield, and gives it up. Setting oom_score_adj would also
	 * lower the floor to which the epilog may return, and the older oom_adj does not.
	 */
	int result = adjust(supervisor, "oom_adj", "-17");

	if (result == 0)
		return;
	log_debug("cannot shield supervisor %d from the OOM killer: %s", supervisor,
		  strerror(-result));
	if (limited)
		expose_tasks(limited);
}
