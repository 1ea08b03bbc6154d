/* SQLite as a struct database. */
#include "ctl/store/history.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/log.h"
#include "ctl/store/epoch.h"
#include "ctl/store/sql.h"
#include "ctl/store/wal.h"

struct prepared {
	const char *sql;
	sqlite3_stmt *statement;
};

struct history {
	struct database database;
	sqlite3 *handle;
	struct prepared *prepared;
	size_t count, capacity;
};

static int command(struct database *database, const char *sql, struct error *error)
{
	return sql_run(CONTAINER_OF(database, struct history, database)->handle, sql, error);
}

static int prepare(struct history *history, const char *sql, sqlite3_stmt **statement,
		   struct error *error)
{
	for (size_t i = 0; i < history->count; i++) {
		*statement = history->prepared[i].statement;
		if (history->prepared[i].sql == sql)
			return 0;
	}
	int result = sql_prepare(history->handle, sql, statement, error);

	if (result < 0)
		return result;
	RESERVE(history->prepared, history->capacity, history->count + 1);
	history->prepared[history->count++] = (struct prepared){sql, *statement};
	return 0;
}

static void read_columns(sqlite3_stmt *statement, struct value *row)
{
	for (int i = 0; i < sqlite3_column_count(statement); i++) {
		if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
			row[i] = NUMBER_VALUE(sqlite3_column_int64(statement, i));
			continue;
		}
		row[i] = (struct value){.bytes.data =
						sqlite3_column_blob(statement, i) ?: (void *)""};
		row[i].bytes.size = sqlite3_column_bytes(statement, i);
	}
}

static int query(struct database *database, struct statement given, row_reader *read, void *owner,
		 struct error *error)
{
	struct history *history = CONTAINER_OF(database, struct history, database);
	struct value row[DATABASE_MOST_VALUES];
	sqlite3_stmt *statement = NULL;
	int result = prepare(history, given.sql, &statement, error);

	if (result < 0)
		return result;
	for (size_t i = 0; i < given.count; i++) {
		const struct value *value = &given.values[i];

		if (value->is_number)
			sqlite3_bind_int64(statement, (int)i + 1, value->number);
		else
			sqlite3_bind_blob64(statement, (int)i + 1,
					    value->bytes.data ?: (const uint8_t *)"",
					    value->bytes.size, SQLITE_STATIC);
	}
	for (int status; result == 0 && (status = sqlite3_step(statement)) != SQLITE_DONE;) {
		if (status != SQLITE_ROW) {
			result = sql_fail(history->handle, error);
			error_prefix(error, "cannot use " HISTORY_NAME);
		} else if (read) {
			read_columns(statement, row);
			result = read(owner, row);
		}
	}
	sqlite3_reset(statement);
	return MIN(result, 0);
}

static void destroy(struct database *database)
{
	struct history *history = CONTAINER_OF(database, struct history, database);

	while (history->count)
		sqlite3_finalize(history->prepared[--history->count].statement);
	sqlite3_close(history->handle);
	free(history->prepared);
	free(history);
}

int history_open(const char *path, bool makes, struct database **opened, struct error *error)
{
	struct stat status;

	if (makes && stat(path, &status) == 0 && !status.st_size)
		log_warning("%s is empty, so history begins anew", path);
	struct history *history = NEW(struct history);
	AUTO(database) database = &history->database;
	int fd = open(path, O_RDWR | O_CLOEXEC | (makes ? O_CREAT : 0), 0600);
	int result = fd < 0 ? FAIL_ERRNO(error, "cannot open %s", path) : 0;

	/* Before SQLite has it: to close any descriptor of a file is to lose the locks on it. */
	close_fd(&fd);
	*database = (struct database){command, query, destroy};
	if (result < 0 || (makes && (result = epoch_check_private(path, error)) < 0))
		return result;
	result = wal_check(path, error);
	if (result == 0 &&
	    sqlite3_open_v2(path, &history->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK)
		result = sql_fail(history->handle, error);
	result = result
			 ?: command(database,
				    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
				    "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
				    "BEGIN EXCLUSIVE; COMMIT",
				    error);
	if (result < 0)
		error_prefix(error, "cannot use %s", path);
	else
		*opened = TAKE(database);
	return result;
}
