/* CRIU remakes whatever an image says, as root. These checks keep that within the user's rights. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "node/checkpoint/checkpoint.h"
#include "node/criu.pb-c.h"
#include "wire/message.h"

static bool shares_namespace(pid_t pid, const char *kind)
{
	AUTO_FREE char *own = xasprintf("/proc/self/ns/%s", kind);
	AUTO_FREE char *other = xasprintf("/proc/%d/ns/%s", pid, kind);
	struct stat a, b;

	return stat(other, &b) == 0 && stat(own, &a) == 0 && a.st_ino == b.st_ino;
}

/* It has no memory once it has begun to exit. */
static bool has_ended(pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", pid);
	AUTO_BUFFER struct buffer text = {0};
	int result = file_read(AT_FDCWD, path, MIB, &text);

	if (result < 0)
		return result == -ENOENT || result == -ESRCH;
	return !strstr(buffer_text(&text), "\nVmSize:");
}

static int vet_process(const struct owner *owner, pid_t pid, struct error *error)
{
	static const char *const kinds[] = {"user", "mnt", "pid", "net", "ipc", "uts", "cgroup"};
	AUTO_FREE char *path = xasprintf("/proc/%d/status", pid);
	struct stat status;

	/* Its files here are root's if it has gained any right by a set-id program. */
	if (stat(path, &status) < 0 || status.st_uid != owner->uid)
		return FAIL(error, EPERM, "process %d has rights that its user lacks", pid);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!shares_namespace(pid, kinds[i]))
			return FAIL(error, EPERM, "process %d has a namespace of its own", pid);
	return 0;
}

int vet_dumped(const struct owner *owner, pid_t root, struct error *error)
{
	AUTO_FREE char *pattern = xasprintf("/proc/%d/task/*/children", root);
	AUTO_BUFFER struct buffer children = {0};
	int result = vet_process(owner, root, error);
	glob_t lists = {0};

	if (glob(pattern, 0, NULL, &lists) != 0)
		result = FAIL(error, ESRCH, "cannot list the children of process %d", root);
	/* Until CRIU has frozen them, processes may end under our eyes. */
	if (result < 0 && has_ended(root))
		result = 0;
	for (size_t i = 0; i < lists.gl_pathc; i++)
		file_read(AT_FDCWD, lists.gl_pathv[i], SIZE_MAX, &children);
	globfree(&lists);
	char *rest = (char *)buffer_text(&children);

	for (pid_t child; result == 0 && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
		result = vet_dumped(owner, child, error);
	return result;
}

/* CRIU's fd_types. The others are bound to names, or reach beyond the task. */
enum { REGULAR = 1, PIPE, UNIX_SOCKET = 5, EVENTFD, EPOLL, SIGNALFD = 9, TIMERFD = 17, MEMFD };

static bool is_harmless(struct bytes entry)
{
	const uint32_t types = 1 << REGULAR | 1 << PIPE | 1 << EVENTFD | 1 << EPOLL |
			       1 << SIGNALFD | 1 << TIMERFD | 1 << MEMFD;
	AUTO_MESSAGE Yh__CriuFile *file = message_unpack(&yh__criu_file__descriptor, entry);

	if (file && file->type == UNIX_SOCKET)
		return file->socket && !file->socket->name.len;
	return file && file->type <= MEMFD && types & 1u << file->type;
}

/* files.img has 8 bytes of magic, and then messages after their lengths. */
int vet_image(const char *workplace, struct error *error)
{
	AUTO_CLOSE int directory = open(workplace, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_BUFFER struct buffer files = {0};
	struct stat status;
	uint32_t size;

	if (fstatat(directory, "remap-fpath.img", &status, 0) == 0)
		return FAIL(error, ENOTSUP, "it has a file open that has been deleted");
	if (file_read(directory, "files.img", 256 * MIB, &files) < 0)
		return FAIL(error, EBADMSG, "CRIU has left no list of its files");
	for (size_t at = 8; at + sizeof(size) <= buffer_size(&files); at += size) {
		memcpy(&size, buffer_data(&files) + at, sizeof(size));
		at += sizeof(size);
		if (size > buffer_size(&files) - at ||
		    !is_harmless((struct bytes){buffer_data(&files) + at, size}))
			return FAIL(
				error, ENOTSUP,
				"it has a socket, terminal or named pipe, which cannot be saved");
	}
	return 0;
}

/* The mode of a link in /proc says how its file is open. */
static int vet_link(const struct owner *owner, const char *log, const char *link,
		    struct error *error)
{
	char path[PATH_MAX] = "";
	struct stat manner, file, found;
	struct statfs system;

	if (readlink(link, path, sizeof(path) - 1) < 0 || *path != '/')
		return 0;
	/* CRIU closes these two before the task runs, and neither gives away anything. */
	if (strcmp(path, "/proc") == 0 || strcmp(path, log) == 0)
		return 0;
	if (lstat(link, &manner) < 0 || stat(link, &file) < 0 || statfs(link, &system) < 0)
		return FAIL_ERRNO(error, "cannot examine %s", path);
	/* Its /proc is unmounted if it makes a time namespace, as for a task restored before. */
	if (strcmp(path, "/") == 0 && system.f_type == PROC_SUPER_MAGIC)
		return 0;
	/* Shared memory, which CRIU has made anew. */
	if (!file.st_nlink &&
	    (!strncmp(path, "/memfd:", 7) || !strcmp(path, "/dev/zero (deleted)")))
		return 0;
	bool is_open = strstr(link, "/fd/") || strstr(link, "/map_files/");
	int mode = (manner.st_mode & S_IRUSR ? R_OK : 0) | (manner.st_mode & S_IWUSR ? W_OK : 0);

	owner_enter(owner);
	AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
	bool may = fd >= 0 && fstat(fd, &found) == 0 && found.st_dev == file.st_dev &&
		   found.st_ino == file.st_ino &&
		   faccessat(fd, "", is_open ? mode : X_OK, AT_EMPTY_PATH | AT_EACCESS) == 0;

	owner_leave();
	/* What a file in /proc gives depends on who has opened it. */
	if (!may || system.f_type == PROC_SUPER_MAGIC)
		return FAIL(error, EACCES, "it would have %s open, as its user may not", path);
	return 0;
}

/* This runs in their PID namespace, where all else is of our own session. */
int vet_restored(const struct owner *owner, const char *log, struct error *error)
{
	glob_t links = {0};
	int result = 0;

	if (glob("/proc/[0-9]*/{task/*/fd/*,task/*/cwd,exe,map_files/*}", GLOB_BRACE, NULL, &links))
		result = FAIL(error, EIO, "cannot list its files");
	for (size_t i = 0; result == 0 && i < links.gl_pathc; i++)
		if (getsid((pid_t)strtol(links.gl_pathv[i] + strlen("/proc/"), NULL, 10)) !=
		    getsid(0))
			result = vet_link(owner, log, links.gl_pathv[i], error);
	globfree(&links);
	return result;
}
