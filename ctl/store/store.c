/* Reads, writes and copies the records of a store that is open. */
#include "ctl/store/store.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "ctl/store/copy.h"
#include "ctl/store/epoch.h"
#include "ctl/store/private.h"
#include "ctl/store/succession.h"
#include "wire/message.h"

/* In a list of changes, this comes before each record. */
struct change {
	int64_t key;
	size_t size; /* 0 to delete */
};

uint64_t store_epoch(const struct store *store)
{
	return store->epoch;
}

int64_t store_identity(const struct store *store)
{
	int64_t identity;
	uint8_t digest[crypto_generichash_BYTES];

	crypto_generichash(digest, sizeof(digest), (const uint8_t *)"identity", strlen("identity"),
			   (const uint8_t *)&store->secret, sizeof(store->secret));
	memcpy(&identity, digest, sizeof(identity));
	return identity;
}

char *store_path_of(const struct store *store, const char *name)
{
	return epoch_file(store->directory, store->epoch, name);
}

const struct key *store_secret(const struct store *store)
{
	return &store->secret;
}

int store_read(struct store *store, int64_t from, store_visitor *visit, void *owner,
	       struct error *error)
{
	AUTO_STATEMENT sqlite3_stmt *row = NULL;
	int result = sql_prepare(store->database,
				 "SELECT key, record FROM records WHERE key >= ? ORDER BY key",
				 &row, error);

	if (result == 0)
		sqlite3_bind_int64(row, 1, from);
	for (int status; result == 0 && (status = sqlite3_step(row)) != SQLITE_DONE;) {
		if (status != SQLITE_ROW)
			return store_explain(store, sql_fail(store->database, error), error);
		struct bytes record = {.data = sqlite3_column_blob(row, 1)};

		record.size = sqlite3_column_bytes(row, 1);
		result = visit(owner, sqlite3_column_int64(row, 0), record, error);
	}
	return result < 0 ? store_explain(store, result, error) : 0;
}

int store_fetch(struct store *store, int64_t key, struct buffer *record, struct error *error)
{
	AUTO_STATEMENT sqlite3_stmt *row = NULL;
	AUTO_FREE char *sql = xasprintf("SELECT record FROM records WHERE key = %" PRId64, key);
	int result = sql_first_row(store->database, sql, &row, error);

	if (result < 0)
		return result;
	const void *data = sqlite3_column_blob(row, 0);

	buffer_append(record, data, sqlite3_column_bytes(row, 0));
	return 0;
}

void store_add_change(struct buffer *changes, int64_t key, const void *message)
{
	struct change change = {key, message ? protobuf_c_message_get_packed_size(message) : 0};

	buffer_append(changes, &change, sizeof(change));
	if (message)
		buffer_commit(changes, protobuf_c_message_pack(
					       message, buffer_reserve(changes, change.size)));
}

static int write_changes(struct store *store, struct bytes changes, struct error *error)
{
	int result = sql_finish(store->begin, error);
	struct change change;

	for (size_t at = 0; result >= 0 && at < changes.size; at += change.size) {
		memcpy(&change, changes.data + at, sizeof(change));
		at += sizeof(change);
		sqlite3_stmt *statement = change.size ? store->put : store->delete;

		sqlite3_bind_int64(statement, 1, change.key);
		if (change.size)
			sqlite3_bind_blob64(statement, 2, changes.data + at, change.size,
					    SQLITE_STATIC);
		result = sql_finish(statement, error);
	}
	return result < 0 ? result : sql_finish(store->commit, error);
}

int store_commit(struct store *store, struct bytes changes, struct error *error)
{
	int result = write_changes(store, changes, error);

	/* Only now: a successor that appears after this look will have copied the commit. */
	if (result >= 0)
		return store_check_tenure(store, error);
	if (!sqlite3_get_autocommit(store->database))
		sql_run(store->database, "ROLLBACK", NULL);
	error_prefix(error, "cannot write %s", store->path);
	return result;
}

int store_copy(struct store *store, const char *directory, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/" LIVE_NAME, directory);
	AUTO_STATEMENT sqlite3_stmt *vacuum = NULL;
	int result = copy_prepare(path, error)
			     ?: sql_prepare(store->database, "VACUUM INTO ?", &vacuum, error);

	if (result < 0)
		return result;
	sqlite3_bind_text(vacuum, 1, path, -1, SQLITE_TRANSIENT);
	result = sql_finish(vacuum, error);
	return result < 0 ? result : copy_sync(path, error);
}
