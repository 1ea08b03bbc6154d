/*
 * A database is copied before its log. Whatever a checkpoint writes to it meanwhile is then in the
 * copy of the log too, unless the log has started over; and that gives the log a new header.
 */
#include "ctl/store/copy.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* A controller that has been fenced stops within a second, so few are needed. */
enum { ATTEMPTS = 20, LOG_HEADER_SIZE = 32 };

struct log_header {
	uint8_t bytes[LOG_HEADER_SIZE]; /* zero if there is no log */
};

static struct log_header read_header(const char *log)
{
	AUTO_CLOSE int fd = open(log, O_RDONLY | O_CLOEXEC);
	struct log_header header;

	if (fd < 0 || read(fd, &header, sizeof(header)) != sizeof(header))
		return (struct log_header){0};
	return header;
}

/* A file that is missing makes an empty copy if it `may_lack`. */
static int copy_file(const char *from, const char *to, bool may_lack, struct error *error)
{
	AUTO_CLOSE int source = open(from, O_RDONLY | O_CLOEXEC);

	if (source < 0 && !(may_lack && errno == ENOENT))
		return FAIL_ERRNO(error, "cannot read %s", from);
	AUTO_CLOSE int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	ssize_t size = 0;

	while (source >= 0 && target >= 0 && (size = sendfile(target, source, NULL, 64 * MIB)) > 0)
		continue;
	if (target < 0 || size < 0 || fsync(target) < 0)
		return FAIL_ERRNO(error, "cannot copy %s to %s", from, to);
	return 0;
}

int copy_locked_database(const char *from, const char *to, struct error *error)
{
	AUTO_FREE char *from_log = xasprintf("%s-wal", from);
	AUTO_FREE char *to_log = xasprintf("%s-wal", to);

	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		struct log_header before = read_header(from_log);
		int result = copy_file(from, to, false, error)
				     ?: copy_file(from_log, to_log, true, error);
		struct log_header after = read_header(from_log);

		if (result < 0 || memcmp(&before, &after, sizeof(before)) == 0)
			return result;
	}
	return FAIL(error, EBUSY, "cannot copy %s: it keeps changing", from);
}

int copy_prepare(const char *path, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd < 0 ? FAIL_ERRNO(error, "cannot make %s", path) : 0;
}

int copy_sync(const char *path, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 || fsync(fd) < 0 ? FAIL_ERRNO(error, "cannot write %s to disk", path) : 0;
}

int copy_open_database(struct database *database, const char *to, struct error *error)
{
	return copy_prepare(to, error)
		       ?: database_change(database,
					  STATEMENT("VACUUM INTO CAST(? AS TEXT)", TEXT_VALUE(to)),
					  error)
		       ?: copy_sync(to, error);
}
