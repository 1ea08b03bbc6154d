/* yhcfs does a node's part of a cfs_ command for yhd, and prints the answer or why it has failed.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "node/cfs/task.h"

enum { PATIENCE_SECONDS = 120 };

/* A mount whose servers are down may never return. The signal ends us too. */
static void give_up(int number UNUSED)
{
	static const char text[] = "it has not finished in two minutes; are the servers up?";
	ssize_t ignored UNUSED = write(STDOUT_FILENO, text, sizeof(text) - 1);

	kill(0, SIGKILL);
}

static int perform(const struct task *task, struct buffer *answer, struct error *error)
{
	switch (task->action) {
	case YH__FILE_SYSTEM_TASK__ACTION__STAT:
		return task_stat(task, answer, error);
	case YH__FILE_SYSTEM_TASK__ACTION__MOUNT:
		return task_mount(task, answer, error);
	case YH__FILE_SYSTEM_TASK__ACTION__UNMOUNT:
		return task_unmount(task, answer, error);
	case YH__FILE_SYSTEM_TASK__ACTION__DEACTIVATE:
	case YH__FILE_SYSTEM_TASK__ACTION__ACTIVATE:
	case YH__FILE_SYSTEM_TASK__ACTION__STOP_CREATING:
	case YH__FILE_SYSTEM_TASK__ACTION__RESUME_CREATING:
		return task_mask(task, answer, error);
	default:
		return FAIL(error, EOPNOTSUPP,
			    "this node, of version " YH_VERSION ", cannot do that");
	}
}

int main(int argc, char **argv)
{
	AUTO_BUFFER struct buffer answer = {0};
	struct error error;

	if (argc != 1 + TASK_ARGUMENTS || setsid() < 0) {
		log_error("this program is for yhd to start");
		return EXIT_FAILURE;
	}
	const struct task task = {
		strtol(argv[1], NULL, 10), argv[2], argv[3], argv[4], argv[5], argv[6], argv[7]};

	signal(SIGALRM, give_up);
	alarm(PATIENCE_SECONDS);
	int result = perform(&task, &answer, &error);

	fputs(result < 0 ? error.text : buffer_text(&answer), stdout);
	return result < 0;
}
