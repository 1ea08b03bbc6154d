/* Gives the entries their modes and times, and their true names. */
#include "node/supervisor/bcast/install.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

static int dress(int directory, const char *name, const Yh__Offer__Entry *entry)
{
	struct timespec times[] = {clock_timespec(entry->accessed),
				   clock_timespec(entry->modified)};
	mode_t mode = entry->mode;
	struct stat status;

	if (entry_is_directory(entry) && fstatat(directory, name, &status, 0) == 0)
		mode |= status.st_mode & S_ISGID; /* which it has inherited */
	if ((entry->kind != YH__OFFER__ENTRY__KIND__LINK &&
	     fchmodat(directory, name, mode, 0) < 0) ||
	    utimensat(directory, name, entry->has_modified ? times : NULL, AT_SYMLINK_NOFOLLOW) < 0)
		return -errno;
	return 0;
}

static int rename_entry(const struct target *target, int stage, const Yh__Offer__Entry *entry)
{
	AUTO_FREE char *staged = stage_name_of(entry);
	AUTO_FREE char *name = target_name_of(target, entry);
	bool is_directory = entry_is_directory(entry);
	unsigned flags = target->offer->force && !is_directory ? 0 : RENAME_NOREPLACE;
	int result = renameat2(stage, staged, target->parent, name, flags);

	/* NFS lacks that flag. A link never replaces, and nor does a directory any with content. */
	if (result < 0 && errno == EINVAL && flags)
		result = is_directory ? renameat(stage, staged, target->parent, name)
				      : linkat(stage, staged, target->parent, name, 0);
	return result < 0 ? -errno : 0;
}

/* Returns 1 if it has moved, and 0 for a directory that is there already. */
static int move(const struct target *target, int stage, const Yh__Offer__Entry *entry,
		struct error *error)
{
	int result = rename_entry(target, stage, entry);
	struct stat status;

	if (result == 0)
		return 1;
	if (result != -EEXIST && result != -ENOTEMPTY)
		return target_fail(target, entry, result, error);
	if (!target->offer->force)
		return FAIL(error, EEXIST,
			    "%s%s has appeared meanwhile; nodes that share it need %%N or -f",
			    target->shown, entry->path);
	return MIN(target_inspect(target, entry, &status, error), 0);
}

static bool is_inside(const Yh__Offer__Entry *entry, const Yh__Offer__Entry *directory)
{
	size_t length = strlen(directory->path);

	return strncmp(entry->path, directory->path, length) == 0 && entry->path[length] == '/';
}

static int dress_file(struct install *install, const struct target *target, int stage,
		      uint32_t step, struct error *error)
{
	const Yh__Offer__Entry *entry = target->offer->entries[step];
	AUTO_FREE char *name = stage_name_of(entry);
	int result = entry_is_directory(entry) ? 0 : dress(stage, name, entry);

	if (entry_is_outermost(entry)) /* so that a program never appears before its libraries */
		install->first = step;
	return result < 0 ? target_fail(target, entry, result, error) : 0;
}

static int move_entry(struct install *install, const struct target *target, int stage,
		      uint32_t step, struct error *error)
{
	uint32_t index = (install->first + step) % target->offer->n_entries;
	const Yh__Offer__Entry *entry = target->offer->entries[index];
	bool is_carried = install->last_moved && is_inside(entry, install->last_moved);
	int result = is_carried ? 1 : move(target, stage, entry, error);

	if (result > 0)
		rangeset_add(&install->moved, index);
	if (result > 0 && !is_carried)
		install->last_moved = entry;
	return MIN(result, 0);
}

/* Last, and from the inside out, since a mode may shut us out. Older ones are left as they are. */
static int dress_directory(struct install *install, const struct target *target, int stage UNUSED,
			   uint32_t step, struct error *error)
{
	uint32_t index = target->offer->n_entries - 1 - step;
	const Yh__Offer__Entry *entry = target->offer->entries[index];

	if (!entry_is_directory(entry) || !rangeset_contains(&install->moved, index))
		return 0;
	AUTO_FREE char *name = target_name_of(target, entry);
	int result = dress(target->parent, name, entry);

	return result < 0 ? target_fail(target, entry, result, error) : 0;
}

int install_go_on(struct install *install, const struct target *target, const struct stage *stage,
		  struct error *error)
{
	static typeof(&dress_file) const passes[] = {dress_file, move_entry, dress_directory};
	size_t count = target->offer->n_entries, pass = install->steps / count;

	if (pass == ARRAY_SIZE(passes))
		return 0;
	return passes[pass](install, target, stage_directory(stage), install->steps++ % count,
			    error)
		       ?: 1;
}

void install_release(struct install *install)
{
	rangeset_release(&install->moved);
}
