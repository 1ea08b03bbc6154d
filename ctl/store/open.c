/*
 * Finds or makes the live database, vets it, and opens it so that a commit costs one fdatasync.
 * It stays this controller's until a later epoch appears.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/store/epoch.h"
#include "ctl/store/private.h"
#include "ctl/store/schema.h"
#include "ctl/store/succession.h"
#include "ctl/store/wal.h"

/* The log starts over after LOG_PAGES pages. LOG_SIZE holds those and a usual last commit. */
enum { LOG_PAGES = 480 };
#define LOG_SIZE (2 * MIB)

/* With exclusive locking the log needs no shared memory, so a shared file system will do. */
static int open_database(const char *path, sqlite3 **database, struct error *error)
{
	if (sqlite3_open_v2(path, database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
	    SQLITE_OK)
		return sql_fail(*database, error);
	return sql_run(*database, "PRAGMA locking_mode = EXCLUSIVE", error);
}

static int write_secret(sqlite3 *database, struct error *error)
{
	AUTO_STATEMENT sqlite3_stmt *insert = NULL;
	struct key secret;
	int result = sql_prepare(database, "INSERT INTO secret VALUES (?)", &insert, error);

	if (result < 0)
		return result;
	seal_random(&secret, sizeof(secret));
	sqlite3_bind_blob(insert, 1, &secret, sizeof(secret), SQLITE_TRANSIENT);
	return sql_finish(insert, error);
}

/* The draft needs no journal, since nobody sees it unless it is finished. */
static int fill_first_epoch(const char *draft, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/" LIVE_NAME, draft);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	sqlite3 *database = NULL;

	if (fd < 0)
		return FAIL_ERRNO(error, "cannot make %s", path);
	int result = open_database(path, &database, error);

	if (result >= 0)
		result = sql_run(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF",
				 error);
	if (result >= 0)
		result = schema_migrate(database, error);
	if (result >= 0)
		result = write_secret(database, error);
	if (result >= 0)
		result = sql_run(database, "PRAGMA journal_mode = WAL", error);
	sqlite3_close(database);
	if (result < 0) {
		error_prefix(error, "cannot make %s", path);
		return result;
	}
	return fsync(fd) < 0 ? FAIL_ERRNO(error, "cannot write %s to disk", path) : 0;
}

static int find_epoch(struct store *store, enum store_entry entry, struct error *error)
{
	int result = file_make_directories(store->directory, 0700, error);

	if (result >= 0)
		result = epoch_latest(store->directory, &store->epoch, error);
	if (result >= 0 && store->epoch == 0)
		result = epoch_create(store->directory, ++store->epoch, fill_first_epoch, error);
	else if (result >= 0 && (entry != STORE_ALONE ||
				 epoch_has_mark(store->directory, store->epoch, EPOCH_UNFINISHED)))
		result = succession_begin(store->directory, entry == STORE_AS_ORDERED,
					  &store->epoch, &store->source, error);
	if (result < 0)
		return result;
	AUTO_FREE char *epoch = epoch_path(store->directory, store->epoch);

	store->path = epoch_file(store->directory, store->epoch, LIVE_NAME);
	result = epoch_check_private(epoch, error);
	return result < 0 ? result : epoch_check_private(store->path, error);
}

/* SQLite would take an empty file for a new database, and delete the log beside it. */
static int check_not_empty(const char *path, struct error *error)
{
	struct stat status;

	if (stat(path, &status) == 0 && status.st_size == 0)
		return FAIL(error, EBADMSG, "it is empty");
	return 0;
}

static int read_secret(struct store *store, struct error *error)
{
	AUTO_STATEMENT sqlite3_stmt *row = NULL;
	int result = sql_first_row(store->database, "SELECT value FROM secret", &row, error);

	if (result < 0)
		return result;
	const void *value = sqlite3_column_blob(row, 0);

	if (sqlite3_column_bytes(row, 0) != sizeof(store->secret))
		return FAIL(error, EBADMSG, "its secret has the wrong size");
	memcpy(&store->secret, value, sizeof(store->secret));
	return 0;
}

/*
 * A sync after a write that lengthens a file has to write the file system's metadata too. So the
 * log gets its full length at the start; SQLite reads it only as far as the checksums hold. This
 * is for speed alone, so a failure is left for a commit to run into.
 */
static void lengthen_log(const struct store *store)
{
	AUTO_FREE char *path = xasprintf("%s-wal", store->path);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	/* A page at a time: the cache would keep larger writes in folios that are synced whole. */
	static const uint8_t page[4 * KIB];
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || (size_t)status.st_size >= LOG_SIZE)
		return;
	for (size_t size = status.st_size; size < LOG_SIZE; size += sizeof(page))
		if (file_write_all(fd, (struct bytes){page, sizeof(page)}) < 0)
			return;
	fdatasync(fd);
}

static int prepare_to_write(struct store *store, struct error *error)
{
	const struct {
		sqlite3_stmt **statement;
		const char *sql;
	} statements[] = {
		{&store->begin, "BEGIN"},
		{&store->put, "INSERT INTO records VALUES (?1, ?2) "
			      "ON CONFLICT (key) DO UPDATE SET record = ?2"},
		{&store->delete, "DELETE FROM records WHERE key = ?"},
		{&store->commit, "COMMIT"},
	};
	int result = sql_run(store->database,
			     "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
			     "PRAGMA secure_delete = OFF; BEGIN EXCLUSIVE; COMMIT",
			     error);

	sqlite3_wal_autocheckpoint(store->database, LOG_PAGES);
	if (result >= 0)
		result = schema_migrate(store->database, error);
	for (size_t i = 0; result >= 0 && i < ARRAY_SIZE(statements); i++)
		result = sql_prepare(store->database, statements[i].sql, statements[i].statement,
				     error);
	return result;
}

static int load(struct store *store, struct error *error)
{
	int result = check_not_empty(store->path, error) ?: wal_check(store->path, error);

	if (result >= 0)
		result = open_database(store->path, &store->database, error);
	if (result < 0)
		return result;
	/* Closing leaves both files as they are: unharmed if refused, and the log at its length. */
	sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	result = schema_check(store->database, error);
	if (result >= 0)
		result = read_secret(store, error);
	return result < 0 ? result : prepare_to_write(store, error);
}

int store_explain(const struct store *store, int result, struct error *error)
{
	AUTO_FREE char *epoch = epoch_path(store->directory, store->source ?: store->epoch);

	if (result == -EBADMSG)
		error_prefix(error,
			     "%s/" LIVE_NAME " is damaged; restore it from a backup, or move "
			     "StateSaveLocation away to start afresh",
			     epoch);
	else
		error_prefix(error, "cannot use %s/" LIVE_NAME, epoch);
	return result;
}

int store_open(const char *directory, enum store_entry entry, struct store **opened,
	       struct error *error)
{
	AUTO(store) store = NEW(struct store);

	store->directory = xstrdup(directory);
	int result = find_epoch(store, entry, error);

	if (result < 0)
		return result;
	result = load(store, error);
	if (result < 0)
		return store_explain(store, result, error);
	lengthen_log(store);
	*opened = TAKE(store);
	return 0;
}

int store_settle(struct store *store, struct error *error)
{
	int result = store->source ? epoch_finish(store->directory, store->epoch, error) : 0;

	if (result < 0)
		return result;
	store->source = 0;
	result = store_check_tenure(store, error);
	if (result == 0)
		epoch_remove_earlier(store->directory, store->epoch);
	return result;
}

void store_consolidate(struct store *store)
{
	sqlite3_wal_checkpoint(store->database, NULL);
}

void store_destroy(struct store *store)
{
	if (!store)
		return;
	sqlite3_finalize(store->begin);
	sqlite3_finalize(store->put);
	sqlite3_finalize(store->delete);
	sqlite3_finalize(store->commit);
	sqlite3_close(store->database);
	if (store->source && epoch_has_mark(store->directory, store->epoch, EPOCH_UNFINISHED))
		succession_abandon(store->directory, store->epoch);
	explicit_bzero(&store->secret, sizeof(store->secret));
	free(store->directory);
	free(store->path);
	free(store);
}

int store_check_tenure(const struct store *store, struct error *error)
{
	uint64_t latest = 0;

	if (epoch_latest(store->directory, &latest, error) < 0)
		return -EIO;
	if (latest > store->epoch)
		return FAIL(error, ESTALE,
			    "another controller has taken over: %s has epoch %" PRIu64
			    ", and this one's is %" PRIu64,
			    store->directory, latest, store->epoch);
	if (latest < store->epoch)
		return FAIL(error, ESTALE, "%s has been removed", store->path);
	return 0;
}
