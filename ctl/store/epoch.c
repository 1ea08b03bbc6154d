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

static bool is_epoch(const struct dirent *entry, uint64_t *number)
{
	return strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0 &&
	       number_parse(entry->d_name + strlen(PREFIX), 1, INT64_MAX, number, NULL) == 0;
}

int epoch_before(const char *directory, uint64_t bound, uint64_t *epoch, struct error *error)
{
	DIR *listing = opendir(directory);
	const struct dirent *entry;
	uint64_t number;

	if (!listing)
		return FAIL_ERRNO(error, "cannot read StateSaveLocation %s", directory);
	*epoch = 0;
	while (errno = 0, entry = readdir(listing))
		if (is_epoch(entry, &number) && number < bound)
			*epoch = MAX(*epoch, number);
	int result = errno ? FAIL_ERRNO(error, "cannot read StateSaveLocation %s", directory) : 0;

	closedir(listing);
	return result;
}

int epoch_latest(const char *directory, uint64_t *epoch, struct error *error)
{
	return epoch_before(directory, UINT64_MAX, epoch, error);
}

char *epoch_path(const char *directory, uint64_t epoch)
{
	return xasprintf("%s/" PREFIX "%" PRIu64, directory, epoch);
}

char *epoch_file(const char *directory, uint64_t epoch, const char *name)
{
	return xasprintf("%s/" PREFIX "%" PRIu64 "/%s", directory, epoch, name);
}

static int sync_directory(const char *path, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 || fsync(fd) < 0 ? FAIL_ERRNO(error, "cannot write %s to disk", path) : 0;
}

static void remove_flat(const char *path)
{
	DIR *listing = opendir(path);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
	rmdir(path);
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
		remove_flat(draft);
		return result;
	}
	return sync_directory(directory, error);
}

bool epoch_has_mark(const char *directory, uint64_t epoch, const char *mark)
{
	AUTO_FREE char *path = epoch_file(directory, epoch, mark);

	return access(path, F_OK) == 0;
}

static int put_mark(const char *draft, const char *mark, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/%s", draft, mark);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	return fd < 0 ? FAIL_ERRNO(error, "cannot make %s", path) : 0;
}

static int fill_unfinished(const char *draft, struct error *error)
{
	return put_mark(draft, EPOCH_UNFINISHED, error);
}

static int fill_ordered(const char *draft, struct error *error)
{
	return fill_unfinished(draft, error) ?: put_mark(draft, EPOCH_ORDERED, error);
}

int epoch_begin(const char *directory, uint64_t epoch, bool is_ordered, struct error *error)
{
	return epoch_create(directory, epoch, is_ordered ? fill_ordered : fill_unfinished, error);
}

int epoch_finish(const char *directory, uint64_t epoch, struct error *error)
{
	AUTO_FREE char *path = epoch_path(directory, epoch);
	AUTO_FREE char *mark = epoch_file(directory, epoch, EPOCH_UNFINISHED);
	int result = sync_directory(path, error);

	if (result == 0 && unlink(mark) < 0)
		result = FAIL_ERRNO(error, "cannot remove %s", mark);
	return result ?: sync_directory(path, error);
}

void epoch_remove_earlier(const char *directory, uint64_t epoch)
{
	while (epoch_before(directory, epoch, &epoch, NULL) == 0 && epoch) {
		AUTO_FREE char *path = epoch_path(directory, epoch);

		remove_flat(path);
	}
}

void epoch_touch(const char *directory, uint64_t epoch)
{
	AUTO_FREE char *path = epoch_path(directory, epoch);

	utimensat(AT_FDCWD, path, NULL, 0);
}

int64_t epoch_touched(const char *directory, uint64_t epoch)
{
	AUTO_FREE char *path = epoch_path(directory, epoch);
	/* To open it is to have NFS ask the server. */
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	return fstat(fd, &status) < 0 ? 0 : status.st_mtim.tv_sec;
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
