/* Going into the background, and holding a pid file. */
#include "base/daemon.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { LOCK_ATTEMPTS = 25 };
#define LOCK_PAUSE (20 * MILLISECOND)

/* Returns only in the child. The parent succeeds if it hears a byte, and fails on silence. */
static int detach(struct daemon *daemon, struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return FAIL_ERRNO(error, "cannot go into the background");
	AUTO_CLOSE int heard = ends[0];
	pid_t child = fork();

	daemon->ready_pipe = ends[1];
	if (child < 0)
		return FAIL_ERRNO(error, "cannot go into the background");
	if (child > 0) {
		char byte;

		close_fd(&daemon->ready_pipe);
		_exit(read(heard, &byte, 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	setsid();
	return 0;
}

static int hold_pid_file(struct daemon *daemon, const char *path, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);

	if (fd < 0)
		return FAIL_ERRNO(error, "cannot write the pid file %s", path);
	/* A daemon that was just killed may still be on its way out. */
	for (int attempt = 1; flock(fd, LOCK_EX | LOCK_NB) < 0; attempt++) {
		if (errno != EWOULDBLOCK)
			return FAIL_ERRNO(error, "cannot lock the pid file %s", path);
		if (attempt == LOCK_ATTEMPTS)
			return FAIL(error, EBUSY, "already running: its pid is in %s", path);
		usleep(LOCK_PAUSE);
	}
	if (ftruncate(fd, 0) < 0 || dprintf(fd, "%d\n", getpid()) < 0)
		return FAIL_ERRNO(error, "cannot write the pid file %s", path);
	daemon->pid_fd = take_fd(&fd);
	daemon->pid_file = realpath(path, NULL);
	return 0;
}

int daemon_start(struct daemon *daemon, bool foreground, const char *pid_file, struct error *error)
{
	int result = foreground ? 0 : detach(daemon, error);

	if (result < 0)
		return result;
	file_raise_limit();
	return hold_pid_file(daemon, pid_file, error);
}

/* As sd_notify(3) describes it. A name that starts with '@' is in the abstract namespace. */
static void notify_service_manager(void)
{
	static const char ready[] = "READY=1";
	const char *name = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	size_t length = name ? strlen(name) : 0;

	if (length == 0 || length >= sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, name, length);
	if (*name == '@')
		*address.sun_path = '\0';
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (sendto(fd, ready, strlen(ready), 0, (const struct sockaddr *)&address,
		   offsetof(struct sockaddr_un, sun_path) + length) < 0)
		log_warning("cannot tell the service manager at %s that we are ready: %m", name);
}

void daemon_ready(struct daemon *daemon)
{
	notify_service_manager();
	if (daemon->ready_pipe < 0)
		return;
	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	/* If nobody waits for the byte any more, there is nobody to tell. */
	ssize_t ignored UNUSED = write(daemon->ready_pipe, "", 1);

	close_fd(&daemon->ready_pipe);
}

void daemon_finish(struct daemon *daemon)
{
	if (daemon->pid_file)
		unlink(daemon->pid_file);
	free(TAKE(daemon->pid_file));
	close_fd(&daemon->pid_fd);
}
