/* Whole-file and directory chores. */
#include "base/file.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int file_read(int directory, const char *path, size_t limit, struct buffer *contents)
{
	AUTO_CLOSE int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : file_read_all(fd, limit, contents);
}

int file_read_all(int fd, size_t limit, struct buffer *contents)
{
	for (size_t total = 0; total <= limit;) {
		size_t room = MAX(total, 4 * KIB);
		ssize_t got = read(fd, buffer_reserve(contents, room), room);

		if (got <= 0)
			return got < 0 ? -errno : 0;
		buffer_commit(contents, got);
		total += got;
	}
	return -EFBIG;
}

int file_read_text(const char *path, size_t limit, char **text, struct error *error)
{
	static const char mark[] = "\xef\xbb\xbf";
	AUTO_BUFFER struct buffer contents = {0};
	int result = file_read(AT_FDCWD, path, limit, &contents);

	if (result < 0)
		return FAIL(error, -result, "cannot read %s: %s", path, strerror(-result));
	if (strlen(buffer_text(&contents)) != buffer_size(&contents))
		return FAIL(error, EINVAL, "%s is not a text file: save it as UTF-8", path);
	if (strncmp(buffer_text(&contents), mark, strlen(mark)) == 0)
		buffer_consume(&contents, strlen(mark));
	*text = buffer_take_text(&contents);
	for (char *end = *text; (end = strchr(end, '\r')); end++)
		*end = end[1] == '\n' ? ' ' : '\n';
	return 0;
}

int file_put(int directory, const char *path, const char *text)
{
	AUTO_CLOSE int fd = openat(directory, path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	return file_write_all(fd, (struct bytes){(const uint8_t *)text, strlen(text)});
}

int file_write_all(int fd, struct bytes bytes)
{
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = write(fd, bytes.data + done, bytes.size - done);

		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int file_read_at(int fd, uint64_t offset, size_t size, struct buffer *block)
{
	buffer_clear(block);
	while (buffer_size(block) < size) {
		size_t done = buffer_size(block);
		ssize_t got = pread(fd, buffer_reserve(block, size - done), size - done,
				    (off_t)(offset + done));

		if (got <= 0)
			return got < 0 ? -errno : -ENODATA;
		buffer_commit(block, got);
	}
	return 0;
}

int file_write_at(int fd, uint64_t offset, struct bytes bytes)
{
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written =
			pwrite(fd, bytes.data + done, bytes.size - done, (off_t)(offset + done));

		if (written < 0)
			return -errno;
		done += written;
	}
	return 0;
}

DIR *file_open_directory(int directory, const char *path)
{
	AUTO_CLOSE int fd = openat(directory, path, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *opened = fd < 0 ? NULL : fdopendir(fd);

	if (opened)
		take_fd(&fd);
	return opened;
}

int file_empty_directory(int directory)
{
	DIR *listing = file_open_directory(directory, ".");
	int result = listing ? 0 : -errno;

	for (const struct dirent *file; listing && result == 0 && (file = readdir(listing));) {
		if (strcmp(file->d_name, ".") != 0 && strcmp(file->d_name, "..") != 0)
			result = file_remove_tree(directory, file->d_name);
	}
	if (listing)
		closedir(listing);
	return result;
}

int file_remove_tree(int directory, const char *name)
{
	struct stat outer, inner;

	if (unlinkat(directory, name, 0) == 0)
		return 0;
	AUTO_CLOSE int fd = openat(directory, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0 && fstat(directory, &outer) == 0 && fstat(fd, &inner) == 0 &&
	    inner.st_dev == outer.st_dev)
		file_empty_directory(fd);
	return unlinkat(directory, name, AT_REMOVEDIR) < 0 ? -errno : 0;
}

int file_make_directories(const char *path, mode_t mode, struct error *error)
{
	AUTO_FREE char *part = xstrdup(path);
	struct stat status;

	for (char *slash = part; *slash && (slash = strchr(slash + 1, '/')) && slash[1];) {
		*slash = '\0';
		if (mkdir(part, 0755) < 0 && errno != EEXIST && stat(part, &status) < 0)
			break; /* the last mkdir fails too, and says why */
		*slash = '/';
	}
	if (mkdir(path, mode) == 0)
		return 0;
	if (errno != EEXIST)
		return FAIL_ERRNO(error, "cannot make the directory %s", path);
	if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return FAIL(error, ENOTDIR, "%s is not a directory", path);
	return 0;
}

int file_open_for_task(const char *directory, const char *name, int flags, struct error *error)
{
	AUTO_FREE char *path = name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", directory, name);
	bool writing = (flags & O_ACCMODE) == O_WRONLY;

	flags |= O_CLOEXEC | O_NOCTTY | (writing ? O_CREAT | O_APPEND : 0);
	int fd = open(path, flags, 0666);

	if (fd < 0 && errno == ENOENT && writing) {
		AUTO_FREE char *parent = xstrndup(path, strrchr(path, '/') - path);
		int result = file_make_directories(parent, 0777, error);

		if (result < 0)
			return result;
		fd = open(path, flags, 0666);
	}
	return fd < 0 ? FAIL_ERRNO(error, "cannot open %s", path) : fd;
}

char *file_absolute(const char *path)
{
	AUTO_FREE char *directory = *path == '/' ? NULL : getcwd(NULL, 0);

	return *path == '/' ? xstrdup(path) : xasprintf("%s/%s", directory ?: ".", path);
}

char *file_beside_program(const char *name)
{
	char program[PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", program, sizeof(program));
	const char *slash = length > 0 ? memrchr(program, '/', length) : NULL;

	return xasprintf("%.*s%s", slash ? (int)(slash + 1 - program) : 0, program, name);
}

void file_raise_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

int file_replace_durably(const char *path, struct bytes bytes, struct error *error)
{
	AUTO_FREE char *draft = xasprintf("%s.new", path);
	AUTO_FREE char *copy = xstrdup(path);
	AUTO_CLOSE int directory = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int fd =
		open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	int result = fd < 0 ? -errno : file_write_all(fd, bytes);

	if (result == 0 && (fsync(fd) < 0 || rename(draft, path) < 0 || fsync(directory) < 0))
		result = -errno;
	if (result == 0)
		return 0;
	unlink(draft);
	return FAIL(error, -result, "cannot write %s: %s", path, strerror(-result));
}

int file_write_whole(const char *path, struct bytes text, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	int result = fd < 0 ? -errno : file_write_all(fd, text);

	return result < 0 ? FAIL(error, -result, "cannot write %s: %s", path, strerror(-result))
			  : 0;
}
