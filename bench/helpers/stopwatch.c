/*
 * stopwatch RUNS PROGRAM [ARGUMENT...]: runs a program so many times in a row, reading its output
 * from a pipe, and prints the nanoseconds, bytes and lines of all runs together. A run lasts from
 * posix_spawn to waitpid. It fails as soon as one run does.
 */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/helpers/count.h"

struct totals {
	long long nanoseconds, bytes, lines;
};

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void drain(int fd, struct totals *totals)
{
	static char block[1 << 20];
	ssize_t size;

	while ((size = read(fd, block, sizeof(block))) > 0) {
		const char *end = block + size;

		totals->bytes += size;
		for (const char *at = block; (at = memchr(at, '\n', (size_t)(end - at))); at++)
			totals->lines++;
	}
	if (size < 0)
		err(EXIT_FAILURE, "cannot read the output");
}

static void run(char **command, struct totals *totals)
{
	posix_spawn_file_actions_t actions;
	int output[2], status;
	pid_t pid;

	if (pipe2(output, O_CLOEXEC) < 0)
		err(EXIT_FAILURE, "cannot make a pipe");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);

	long long start = now();

	errno = posix_spawn(&pid, command[0], &actions, NULL, command, environ);
	if (errno)
		err(EXIT_FAILURE, "cannot start %s", command[0]);
	close(output[1]);
	drain(output[0], totals);
	if (waitpid(pid, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait for %s", command[0]);
	totals->nanoseconds += now() - start;

	if (status != 0)
		errx(EXIT_FAILURE, "%s ended with wait status %#x", command[0], (unsigned)status);
	close(output[0]);
	posix_spawn_file_actions_destroy(&actions);
}

int main(int argc, char **argv)
{
	struct totals totals = {0};

	if (argc < 3)
		errx(EXIT_FAILURE, "usage: stopwatch RUNS PROGRAM [ARGUMENT...]");
	for (long left = parse_count(argv[1]); left > 0; left--)
		run(argv + 2, &totals);
	printf("%lld %lld %lld\n", totals.nanoseconds, totals.bytes, totals.lines);
	return EXIT_SUCCESS;
}
