/* A stage is locked while in use, so one that a killed supervisor has left is known, and reused. */
#include "node/supervisor/bcast/stage.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

enum { MOST_STAGES = 4096 }; /* of one user and node in one directory */

struct part {
	int fd;
	bool is_named;
	uint64_t written;
};

struct stage {
	const struct target *target;
	const char *node;
	char *name;
	int directory;
	struct part parts[];
};

struct stage *stage_create(const struct target *target, const char *node)
{
	size_t count = target->offer->n_entries;
	struct stage *stage = xmalloc(sizeof(*stage) + count * sizeof(struct part));

	*stage = (struct stage){.target = target, .node = node, .directory = -1};
	for (size_t i = 0; i < count; i++)
		stage->parts[i] = (struct part){.fd = -1};
	return stage;
}

void stage_destroy(struct stage *stage)
{
	if (!stage)
		return;
	for (size_t i = 0; i < stage->target->offer->n_entries; i++)
		close_fd(&stage->parts[i].fd);
	if (stage->directory >= 0)
		file_remove_tree(stage->target->parent, stage->name);
	close_fd(&stage->directory);
	free(stage->name);
	free(stage);
}

int stage_directory(const struct stage *stage)
{
	return stage->directory;
}

char *stage_name_of(const Yh__Offer__Entry *entry)
{
	return xasprintf("new%s", entry->path);
}

/* Returns the directory, or -EEXIST if it is someone else's. */
static int occupy(int parent, const char *name)
{
	bool is_new = mkdirat(parent, name, 0700) == 0;

	if (!is_new && errno != EEXIST)
		return -errno;
	AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	/* Where there are no locks, only a new one is known to be free. */
	if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) < 0 && (errno == EWOULDBLOCK || !is_new)) ||
	    fstat(fd, &status) < 0 || !status.st_nlink)
		return -EEXIST;
	if (!is_new && (status.st_uid != geteuid() || file_empty_directory(fd) < 0))
		return -EEXIST;
	return take_fd(&fd);
}

static int open_stage(struct stage *stage)
{
	int result = stage->directory >= 0 ? stage->directory : -EEXIST;

	for (unsigned number = 0; result == -EEXIST && number < MOST_STAGES; number++) {
		free(stage->name);
		stage->name = xasprintf(".yhbcast-%s-%u-%u", stage->node, geteuid(), number);
		result = occupy(stage->target->parent, stage->name);
	}
	stage->directory = MAX(result, -1);
	return MIN(result, 0);
}

static const Yh__Offer__Entry *entry_at(const struct stage *stage, uint32_t index)
{
	return stage->target->offer->entries[index];
}

/* Returns what the system call does. */
static int make(int directory, const Yh__Offer__Entry *entry)
{
	AUTO_FREE char *name = stage_name_of(entry);

	if (entry_is_directory(entry))
		return mkdirat(directory, name, 0700);
	if (entry->kind == YH__OFFER__ENTRY__KIND__LINK)
		return symlinkat(entry->target ?: "", directory, name);
	return openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static int make_named(struct stage *stage, uint32_t index)
{
	int result = open_stage(stage);

	if (result < 0)
		return result;
	result = make(stage->directory, entry_at(stage, index));
	if (result < 0)
		return -errno;
	stage->parts[index].is_named = true;
	if (entry_at(stage, index)->kind == YH__OFFER__ENTRY__KIND__FILE)
		stage->parts[index].fd = result;
	return 0;
}

int stage_make(struct stage *stage, uint32_t index, struct error *error)
{
	int result = make_named(stage, index);

	close_fd(&stage->parts[index].fd);
	return result < 0 ? target_fail(stage->target, entry_at(stage, index), result, error) : 0;
}

int stage_link(struct stage *stage, uint32_t index, int fd)
{
	AUTO_FREE char *name = stage_name_of(entry_at(stage, index));
	AUTO_FREE char *open_file = xasprintf("/proc/self/fd/%d", fd);
	int result = open_stage(stage);

	if (result == 0 &&
	    linkat(AT_FDCWD, open_file, stage->directory, name, AT_SYMLINK_FOLLOW) < 0)
		return -errno;
	stage->parts[index].is_named = result == 0;
	return result;
}

void stage_forget(struct stage *stage, uint32_t index)
{
	AUTO_FREE char *name = stage_name_of(entry_at(stage, index));

	if (stage->parts[index].is_named)
		unlinkat(stage->directory, name, 0);
	close_fd(&stage->parts[index].fd);
	stage->parts[index] = (struct part){.fd = -1};
}

static int write_part(struct stage *stage, uint32_t index, uint64_t offset, struct bytes bytes)
{
	struct part *part = &stage->parts[index];

	if (part->fd < 0)
		part->fd =
			openat(stage->target->parent, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	int result = part->fd < 0 ? make_named(stage, index) : 0;

	if (result < 0 || (result = file_write_at(part->fd, offset, bytes)) < 0)
		return result;
	part->written += bytes.size;
	if (part->written < entry_at(stage, index)->size)
		return 0;
	if (!part->is_named && (result = stage_link(stage, index, part->fd)) < 0)
		return result;
	/* A network file system may keep a failure until now. */
	return close(take_fd(&part->fd)) < 0 ? -errno : 1;
}

int stage_write(struct stage *stage, uint32_t index, uint64_t offset, struct bytes bytes,
		struct error *error)
{
	int result = write_part(stage, index, offset, bytes);

	return result < 0 ? target_fail(stage->target, entry_at(stage, index), result, error)
			  : result;
}
