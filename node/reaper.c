/* Finding and killing a subreaper's children. */
#include "node/reaper.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>

#include "base/file.h"

void reaper_become(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool reaper_kill_children(bool (*spare)(void *owner, pid_t child), void *owner)
{
	AUTO_BUFFER struct buffer list = {0};
	bool found = false;

	file_read(AT_FDCWD, "/proc/thread-self/children", SIZE_MAX, &list);
	char *rest = (char *)buffer_text(&list);

	/* A child's pid cannot be used again until we reap it, so this is as safe as a pidfd. */
	for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;) {
		if (spare && spare(owner, child))
			continue;
		kill(child, SIGKILL);
		found = true;
	}
	return found;
}
