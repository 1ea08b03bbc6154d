/*
 * The lock is on one byte far beyond the end of any file, so that no lock of the user's own is
 * taken for a step's.
 */
#include "node/supervisor/bcast/loan.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "wire/launch.h"

#define OPEN_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
#define MARK (INT64_C(1) << 62)

static void set_mark(int fd, short type)
{
	fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = MARK, .l_len = 1});
}

static bool is_marked_by_another(int fd)
{
	struct flock lock = {.l_type = F_WRLCK, .l_start = MARK, .l_len = 1};

	return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_start == MARK;
}

static bool is_absent(const struct target *target, const char *name)
{
	struct stat status;

	return fstatat(target->parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0 && errno == ENOENT;
}

static char *name_libraries(const struct target *target)
{
	return xasprintf("%s" LAUNCH_LIBRARIES_SUFFIX, target->name);
}

struct loan loan_begin(const struct target *target)
{
	AUTO_FREE char *libraries = name_libraries(target);
	AUTO_CLOSE int present = openat(target->parent, target->name, OPEN_FLAGS);
	bool is_lent = present >= 0 && is_marked_by_another(present);

	return (struct loan){
		.fd = -1,
		.owns_program = is_lent || is_absent(target, target->name),
		.owns_libraries =
			target->offer->n_entries > 1 && (is_lent || is_absent(target, libraries)),
	};
}

void loan_hold(struct loan *loan, const struct target *target, const struct stage *stage)
{
	AUTO_FREE char *name = stage_name_of(target->offer->entries[0]);

	loan->fd = openat(stage_directory(stage), name, OPEN_FLAGS);
	if (loan->owns_program)
		set_mark(loan->fd, F_RDLCK);
}

void loan_end(struct loan *loan, const struct target *target)
{
	AUTO_CLOSE int fd = take_fd(&loan->fd);
	struct stat ours, present;

	if (fd < 0)
		return;
	set_mark(fd, F_UNLCK); /* first, so that of two who leave together one sees no other */
	if (is_marked_by_another(fd) || fstat(fd, &ours) < 0 ||
	    fstatat(target->parent, target->name, &present, AT_SYMLINK_NOFOLLOW) < 0 ||
	    present.st_ino != ours.st_ino)
		return;
	AUTO_FREE char *libraries = name_libraries(target);

	if (loan->owns_program)
		unlinkat(target->parent, target->name, 0);
	if (loan->owns_libraries)
		file_remove_tree(target->parent, libraries);
}
