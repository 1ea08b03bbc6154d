/* Gives the entries their modes and times, and their true names. */
#include "node/supervisor/bcast/install.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

/* Even "now" is set, from a finer clock than a write's, so that the cache notices any later one. */
static int dress(int directory, const char *name, const Yh__Offer__Entry *entry)
{
	struct timespec times[2];

	clock_gettime(CLOCK_REALTIME, &times[0]);
	times[1] = entry->has_modified ? clock_timespec(entry->modified) : times[0];
	times[0] = entry->has_accessed ? clock_timespec(entry->accessed) : times[0];
	if ((entry->kind != YH__OFFER__ENTRY__KIND__LINK &&
	     fchmodat(directory, name, entry->mode, 0) < 0) ||
	    utimensat(directory, name, times, AT_SYMLINK_NOFOLLOW) < 0)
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

/* Adds to `moved` those that move, whether alone or with their directory. */
static int move_all(const struct target *target, int stage, struct range entries,
		    struct rangeset *moved, struct error *error)
{
	const Yh__Offer__Entry *last_moved = NULL;

	for (uint32_t i = entries.first; i < entries.end; i++) {
		const Yh__Offer__Entry *entry = target->offer->entries[i];
		bool is_carried = last_moved && is_inside(entry, last_moved);
		int result = is_carried ? 1 : move(target, stage, entry, error);

		if (result < 0)
			return result;
		if (result)
			rangeset_add(moved, i);
		if (result && !is_carried)
			last_moved = entry;
	}
	return 0;
}

static int dress_files(const struct target *target, int stage, struct error *error)
{
	for (size_t i = 0; i < target->offer->n_entries; i++) {
		const Yh__Offer__Entry *entry = target->offer->entries[i];
		AUTO_FREE char *name = stage_name_of(entry);
		int result = entry_is_directory(entry) ? 0 : dress(stage, name, entry);

		if (result < 0)
			return target_fail(target, entry, result, error);
	}
	return 0;
}

/* Last, and from the inside out, since a mode may shut us out. Older ones are left as they are. */
static int dress_directories(const struct target *target, const struct rangeset *moved,
			     struct error *error)
{
	for (size_t i = target->offer->n_entries; i--;) {
		const Yh__Offer__Entry *entry = target->offer->entries[i];

		if (!entry_is_directory(entry) || !rangeset_contains(moved, i))
			continue;
		AUTO_FREE char *name = target_name_of(target, entry);
		int result = dress(target->parent, name, entry);

		if (result < 0)
			return target_fail(target, entry, result, error);
	}
	return 0;
}

int install_stage(const struct target *target, const struct stage *stage, struct error *error)
{
	AUTO_RANGESET struct rangeset moved = {0};
	int result = dress_files(target, stage_directory(stage), error);
	uint32_t end = target->offer->n_entries;

	/* Backwards, so that a program never appears before its libraries. */
	for (uint32_t first = end; result == 0 && first--;) {
		if (!entry_is_outermost(target->offer->entries[first]))
			continue;
		result = move_all(target, stage_directory(stage), (struct range){first, end},
				  &moved, error);
		end = first;
	}
	return result < 0 ? result : dress_directories(target, &moved, error);
}

void install_withdraw(const struct target *target, const struct rangeset *entries)
{
	RANGESET_FOR_EACH(index, entries) {
		AUTO_FREE char *name = target_name_of(target, target->offer->entries[index]);

		file_remove_tree(target->parent, name);
	}
}
