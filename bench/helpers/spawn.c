/*
 * spawn COPIES PROGRAM [ARGUMENT...]: starts that many copies and waits for them. This is the
 * benchmark's floor: a launch with no resource manager.
 */
#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/helpers/count.h"

int main(int argc, char **argv)
{
	long failures = 0;
	int status;
	pid_t pid;

	if (argc < 3)
		errx(EXIT_FAILURE, "usage: spawn COPIES PROGRAM [ARGUMENT...]");
	for (long left = parse_count(argv[1]); left > 0; left--) {
		errno = posix_spawn(&pid, argv[2], NULL, NULL, argv + 2, environ);
		if (errno)
			err(EXIT_FAILURE, "cannot start %s", argv[2]);
	}
	while (wait(&status) > 0)
		failures += status != 0;
	if (failures)
		errx(EXIT_FAILURE, "%ld copies of %s failed", failures, argv[2]);
	return EXIT_SUCCESS;
}
