/* Finding, making and vetting epoch directories. */
#include "ctl/store/epoch.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/number.h"

#define PREFIX "epoch-"

int epoch_latest(const char *directory, uint64_t *epoch, struct error *error)
{
	DIR *listing = opendir(directory);
	const struct dirent *entry;
	uint64_t number;

	if (!listing)
		return FAIL_ERRNO(error, "cannot read StateSaveLocation %s", directory);
	*epoch = 0;
	while (errno = 0, entry = readdir(listing))
		if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0 &&
		    number_parse(entry->d_name + strlen(PREFIX), 1, INT64_MAX, &number, NULL) == 0)
			*epoch = MAX(*epoch, number);
	int result = errno ? FAIL_ERRNO(error, "cannot read StateSaveLocation %s", directory) : 0;

	closedir(listing);
	return result;
}

char *epoch_path(const char *directory, uint64_t epoch)
{
	return xasprintf("%s/" PREFIX "%" PRIu64, directory, epoch);
}

static int sync_directory(const char *path, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 || fsync(fd) < 0 ? FAIL_ERRNO(error, "cannot write %s to disk", path) : 0;
}

static void remove_draft(const char *draft)
{
	DIR *listing = opendir(draft);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
	rmdir(draft);
}

int epoch_create(const char *directory, uint64_t epoch,
		 int (*fill)(const char *draft, struct error *error), struct error *error)
{
	AUTO_FREE char *draft = xasprintf("%s/.draft-XXXXXX", directory);
	AUTO_FREE char *path = epoch_path(directory, epoch);

	if (!mkdtemp(draft))
		return FAIL_ERRNO(error, "cannot write in StateSaveLocation %s", directory);
	int result = fill(draft, error);

	if (result >= 0)
		result = sync_directory(draft, error);
	/* A directory that has files cannot be replaced, so of two rivals only one succeeds. */
	if (result >= 0 && rename(draft, path) < 0)
		result = FAIL_ERRNO(error, "cannot make %s", path);
	if (result < 0) {
		remove_draft(draft);
		return result;
	}
	return sync_directory(directory, error);
}

int epoch_check_private(const char *path, struct error *error)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return FAIL_ERRNO(error, "cannot open %s", path);
	if (status.st_uid != geteuid())
		return FAIL(error, EPERM, "%s belongs to uid %u, and the controller runs as uid %u",
			    path, status.st_uid, geteuid());
	if (status.st_mode & (S_IRWXG | S_IRWXO))
		return FAIL(error, EPERM,
			    "%s has mode %04o, but guards the cluster's secret: make it %s", path,
			    status.st_mode & ALLPERMS, S_ISDIR(status.st_mode) ? "0700" : "0600");
	return 0;
}
