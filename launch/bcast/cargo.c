/* Lists the files of a broadcast, and reads them. */
#include "launch/bcast/cargo.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* With the most items, this keeps an offer well within a frame. */
#define NAME_LIMIT (4 * MIB)

static void append(struct cargo *cargo, const char *source, const char *path, const char *target,
		   struct stat status)
{
	RESERVE(cargo->items, cargo->capacity, cargo->count + 1);
	cargo->items[cargo->count++] = (struct cargo_item){
		.source = xstrdup(source),
		.path = xstrdup(path),
		.target = xstrdup(target),
		.status = status,
		.size = S_ISREG(status.st_mode) ? status.st_size : 0,
	};
	cargo->name_bytes += strlen(path) + (target ? strlen(target) : 0);
}

static int add_item(struct cargo *cargo, const char *source, const char *path, int flags,
		    struct error *error)
{
	char target[PATH_MAX] = "";
	struct stat status;

	if (cargo->count >= CARGO_MOST_ITEMS || cargo->name_bytes > NAME_LIMIT)
		return FAIL(error, E2BIG,
			    "%s has more than %d files, or %zu MiB of names: send an archive of it",
			    cargo->items[0].source, CARGO_MOST_ITEMS, NAME_LIMIT / MIB);
	if (fstatat(AT_FDCWD, source, &status, flags) < 0 ||
	    (S_ISLNK(status.st_mode) ? readlink(source, target, sizeof(target) - 1)
				     : access(source, R_OK)) < 0)
		return FAIL_ERRNO(error, "cannot read %s", source);
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode))
		return FAIL(error, EINVAL, "%s is not a regular file", source);
	append(cargo, source, path, S_ISLNK(status.st_mode) ? target : NULL, status);
	return 0;
}

static int add_contents(struct cargo *cargo, size_t index, struct error *error)
{
	const char *source = cargo->items[index].source, *path = cargo->items[index].path;
	DIR *directory = opendir(source);
	int result = 0;

	if (!directory)
		return FAIL_ERRNO(error, "cannot read %s", source);
	for (const struct dirent *file; result == 0 && (errno = 0, file = readdir(directory));) {
		if (strcmp(file->d_name, ".") == 0 || strcmp(file->d_name, "..") == 0)
			continue;
		AUTO_FREE char *inner_source = xasprintf("%s/%s", source, file->d_name);
		AUTO_FREE char *inner_path = xasprintf("%s/%s", path, file->d_name);

		result = add_item(cargo, inner_source, inner_path, AT_SYMLINK_NOFOLLOW, error);
		if (result == 0 && S_ISDIR(cargo->items[cargo->count - 1].status.st_mode))
			result = add_contents(cargo, cargo->count - 1, error);
	}
	if (result == 0 && errno)
		result = FAIL_ERRNO(error, "cannot read %s", source);
	closedir(directory);
	return result;
}

int cargo_add(struct cargo *cargo, const char *source, const char *path, bool recursive,
	      struct error *error)
{
	int result = add_item(cargo, source, path, 0, error);

	if (result < 0 || !S_ISDIR(cargo->items[cargo->count - 1].status.st_mode))
		return result;
	if (!recursive)
		return FAIL(error, EISDIR, "%s is a directory: -r sends one", source);
	return add_contents(cargo, cargo->count - 1, error);
}

void cargo_add_directory(struct cargo *cargo, const char *path)
{
	struct stat status = cargo->items[0].status;

	status.st_mode = S_IFDIR | 0755;
	append(cargo, NULL, path, NULL, status);
}

int cargo_fail_as_changed(const struct cargo_item *item, struct error *error)
{
	return FAIL(error, ESTALE, "%s changed while it was being sent", item->source);
}

/* Not by ctime, which a node's cache moves when it links to a file. */
int cargo_check(const struct cargo *cargo, struct error *error)
{
	for (const struct cargo_item *item = cargo->items; item < cargo->items + cargo->count;
	     item++) {
		struct stat now;

		if (S_ISREG(item->status.st_mode) &&
		    (stat(item->source, &now) < 0 || now.st_ino != item->status.st_ino ||
		     now.st_size != item->status.st_size ||
		     now.st_mtim.tv_sec != item->status.st_mtim.tv_sec ||
		     now.st_mtim.tv_nsec != item->status.st_mtim.tv_nsec))
			return cargo_fail_as_changed(item, error);
	}
	return 0;
}

void cargo_cursor_release(struct cargo_cursor *cursor)
{
	close_fd(&cursor->fd);
	buffer_release(&cursor->block);
}

int cargo_read(struct cargo_cursor *cursor, const struct cargo_item *item, uint64_t offset,
	       struct error *error)
{
	size_t size = MIN(item->size - offset, BCAST_BLOCK_SIZE);

	if (cursor->item != item) {
		close_fd(&cursor->fd);
		cursor->item = item;
		cursor->fd = open(item->source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	}
	if (cursor->fd < 0)
		return FAIL_ERRNO(error, "cannot read %s", item->source);
	int result = file_read_at(cursor->fd, offset, size, &cursor->block);

	if (result == -ENODATA)
		return cargo_fail_as_changed(item, error);
	if (result < 0)
		return FAIL(error, -result, "cannot read %s: %s", item->source, strerror(-result));
	return 0;
}
