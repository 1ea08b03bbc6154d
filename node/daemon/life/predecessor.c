/* A pid file may be stale, so only a process that has that very file open is signalled. */
#include "node/daemon/life/predecessor.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text/number.h"

enum { SECONDS_TO_LEAVE = 10 };

static pid_t read_pid(const char *pid_file)
{
	AUTO_BUFFER struct buffer contents = {0};
	uint64_t pid = 0;

	if (file_read(AT_FDCWD, pid_file, KIB, &contents) < 0)
		return 0;
	const char *text = buffer_text(&contents);

	return number_scan(&text, &pid) && pid <= INT32_MAX ? (pid_t)pid : 0;
}

static bool has_open(pid_t pid, const char *path)
{
	AUTO_FREE char *folder = xasprintf("/proc/%d/fd", pid);
	struct stat wanted, each;
	DIR *descriptors = lstat(path, &wanted) == 0 ? opendir(folder) : NULL;
	bool found = false;

	if (!descriptors)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(descriptors));)
		found = fstatat(dirfd(descriptors), entry->d_name, &each, 0) == 0 &&
			each.st_dev == wanted.st_dev && each.st_ino == wanted.st_ino;
	closedir(descriptors);
	return found;
}

int predecessor_stop(const char *pid_file, struct error *error)
{
	pid_t pid = read_pid(pid_file);
	AUTO_CLOSE int pidfd = pid ? pidfd_open(pid, 0) : -1;
	struct pollfd end = {.fd = pidfd, .events = POLLIN};

	if (pidfd < 0 || !has_open(pid, pid_file))
		return 0;
	log_warning("stopping the yhd that runs as process %d; its steps go on", pid);
	if (pidfd_send_signal(pidfd, SIGTERM, NULL, 0) < 0 && errno != ESRCH)
		return FAIL_ERRNO(error, "cannot stop the yhd that runs as process %d", pid);
	if (poll(&end, 1, SECONDS_TO_LEAVE * 1000) != 1)
		return FAIL(
			error, EBUSY,
			"the yhd that runs as process %d has not stopped in %d s: kill it first",
			pid, SECONDS_TO_LEAVE);
	return 0;
}
