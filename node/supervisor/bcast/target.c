/* Works out a broadcast's destination. */
#include "node/supervisor/bcast/target.h"

#include <fcntl.h>
#include <unistd.h>

#include "wire/proto/credential.pb-c.h"

static char *expand(const Yh__Offer *offer, const struct pattern_facts *facts,
		    const char *temporary_directory)
{
	bool has_step = facts->step < YH__STEP_NUMBER__FIRST_BROADCAST;
	char *path = pattern_expand_only(offer->destination, has_step ? "Njus" : "Nju", facts);
	AUTO_FREE char *relative = *path == '/' ? NULL : path;

	return relative ? xasprintf("%s/%s", offer->directory ?: temporary_directory, relative)
			: path;
}

static void descend(char **path, const char *name)
{
	AUTO_FREE char *directory = *path;

	*path = xasprintf("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/",
			  name);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Unlike cp, only for a file: sending a directory again must not nest it. */
static bool goes_inside(const Yh__Offer *offer, const char *path)
{
	const char *last = strrchr(path, '/') + 1;

	return !*last || !strcmp(last, ".") || !strcmp(last, "..") ||
	       (!entry_is_directory(offer->entries[0]) && is_directory(path));
}

int target_find(struct target *target, const Yh__Offer *offer, const struct pattern_facts *facts,
		const char *temporary_directory, struct error *error)
{
	struct pattern_facts anywhere = *facts;

	anywhere.node_name = "%N";
	*target = (struct target){
		.offer = offer,
		.path = expand(offer, facts, temporary_directory),
		.shown = expand(offer, &anywhere, temporary_directory),
	};
	if (offer->name && goes_inside(offer, target->path)) {
		descend(&target->path, offer->name);
		descend(&target->shown, offer->name);
	}
	/* What is added to a directory waits inside it, since the one above may be closed to us. */
	if (offer->force && entry_is_directory(offer->entries[0]) && is_directory(target->path))
		descend(&target->path, ".");
	target->name = strrchr(target->path, '/') + 1;
	AUTO_FREE char *parent = xstrndup(target->path, target->name - target->path);

	target->parent = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (target->parent < 0 && errno == ENOENT)
		return FAIL(error, ENOENT, "cannot write %s: its directory does not exist",
			    target->shown);
	if (target->parent < 0 || access(parent, W_OK | X_OK) < 0)
		return target_fail(target, offer->entries[0], -errno, error);
	return 0;
}

void target_release(struct target *target)
{
	if (target->path)
		close_fd(&target->parent);
	free(target->path);
	free(target->shown);
}

char *target_name_of(const struct target *target, const Yh__Offer__Entry *entry)
{
	return xasprintf("%s%s", target->name, entry->path);
}

int target_fail(const struct target *target, const Yh__Offer__Entry *entry, int result,
		struct error *error)
{
	return FAIL(error, -result, "cannot write %s%s: %s", target->shown, entry->path,
		    strerror(-result));
}

static const char *find_objection(const struct target *target, const Yh__Offer__Entry *entry,
				  const struct stat *status)
{
	struct stat parent;

	if (S_ISDIR(status->st_mode) != entry_is_directory(entry))
		return S_ISDIR(status->st_mode) ? "is a directory" : "is not a directory";
	if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode))
		return "is not a regular file";
	if (!target->offer->force)
		return S_ISDIR(status->st_mode) ? "exists already; -f adds to it, and a final / "
						  "puts the copy inside it"
						: "exists already; -f replaces it";
	if (S_ISDIR(status->st_mode) && fstat(target->parent, &parent) == 0 &&
	    parent.st_dev != status->st_dev)
		return "is on another file system";
	/* Whoever owns that directory chooses the libraries that the program runs with. */
	if (*entry->path && entry_is_outermost(entry) && status->st_uid != geteuid())
		return "belongs to another user";
	return NULL;
}

int target_inspect(const struct target *target, const Yh__Offer__Entry *entry, struct stat *status,
		   struct error *error)
{
	AUTO_FREE char *name = target_name_of(target, entry);

	if (fstatat(target->parent, name, status, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : target_fail(target, entry, -errno, error);
	const char *objection = find_objection(target, entry, status);

	if (objection)
		return FAIL(error, EEXIST, "%s%s %s", target->shown, entry->path, objection);
	if (S_ISDIR(status->st_mode) && faccessat(target->parent, name, W_OK | X_OK, 0) < 0)
		return target_fail(target, entry, -errno, error);
	return 1;
}
