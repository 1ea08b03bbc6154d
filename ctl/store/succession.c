/*
 * The new epoch appears before anything is copied. Its predecessor looks for one after each commit
 * and before acknowledging it, so all that was ever acknowledged is in the copy.
 */
#include "ctl/store/succession.h"

#include <unistd.h>

#include "ctl/store/copy.h"
#include "ctl/store/epoch.h"
#include "ctl/store/history.h"

static int find_source(const char *directory, uint64_t *source, struct error *error)
{
	int result = 0;

	while (result == 0 && *source && epoch_has_mark(directory, *source, EPOCH_UNFINISHED))
		result = epoch_before(directory, *source, source, error);
	if (result == 0 && !*source)
		return FAIL(
			error, EBADMSG,
			"%s has only unfinished copies of a state; restore it from a backup, or "
			"empty it to start afresh",
			directory);
	return result;
}

static int inherit(const char *directory, uint64_t source, uint64_t epoch, const char *name,
		   struct error *error)
{
	AUTO_FREE char *from = epoch_file(directory, source, name);
	AUTO_FREE char *to = epoch_file(directory, epoch, name);

	if (strcmp(name, HISTORY_NAME) == 0 && access(from, F_OK) < 0 && errno == ENOENT)
		return 0;
	return epoch_check_private(from, error) ?: copy_locked_database(from, to, error);
}

/* History comes second: an annal leaves the live state only after history has it. */
int succession_begin(const char *directory, bool is_ordered, uint64_t *epoch, uint64_t *source,
		     struct error *error)
{
	*source = (*epoch)++;
	int result = epoch_begin(directory, *epoch, is_ordered, error);

	if (result < 0)
		return result;
	result = find_source(directory, source, error)
			 ?: inherit(directory, *source, *epoch, LIVE_NAME, error)
			 ?: inherit(directory, *source, *epoch, HISTORY_NAME, error);
	if (result < 0)
		succession_abandon(directory, *epoch);
	return result;
}

void succession_abandon(const char *directory, uint64_t epoch)
{
	static const char *const names[] = {LIVE_NAME, LIVE_NAME "-wal", HISTORY_NAME,
					    HISTORY_NAME "-wal"};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *path = epoch_file(directory, epoch, names[i]);

		unlink(path);
	}
}
