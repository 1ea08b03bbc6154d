/* Running statements, and turning SQLite's failures into errors. */
#include "ctl/store/sql.h"

#include <string.h>

int sql_fail(sqlite3 *database, struct error *error)
{
	const char *text = sqlite3_errmsg(database);
	int system_code = sqlite3_system_errno(database);

	switch (sqlite3_errcode(database)) {
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
		return FAIL(error, EBADMSG, "%s", text);
	case SQLITE_BUSY:
		return FAIL(error, EBUSY, "another controller is using it");
	case SQLITE_FULL:
		return FAIL(error, ENOSPC, "%s", strerror(ENOSPC));
	case SQLITE_IOERR:
	case SQLITE_CANTOPEN:
		return FAIL(error, EIO, "%s (%s)", text, strerror(system_code ? system_code : EIO));
	default:
		return FAIL(error, EIO, "%s", text);
	}
}

int sql_run(sqlite3 *database, const char *sql, struct error *error)
{
	if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
		return sql_fail(database, error);
	return 0;
}

int sql_prepare(sqlite3 *database, const char *sql, sqlite3_stmt **statement, struct error *error)
{
	if (sqlite3_prepare_v2(database, sql, -1, statement, NULL) != SQLITE_OK)
		return sql_fail(database, error);
	return 0;
}

int sql_finish(sqlite3_stmt *statement, struct error *error)
{
	int result = sqlite3_step(statement) == SQLITE_DONE
			     ? 0
			     : sql_fail(sqlite3_db_handle(statement), error);

	sqlite3_reset(statement);
	return result;
}

int sql_first_row(sqlite3 *database, const char *sql, sqlite3_stmt **statement, struct error *error)
{
	int result = sql_prepare(database, sql, statement, error);

	if (result < 0)
		return result;
	switch (sqlite3_step(*statement)) {
	case SQLITE_ROW:
		return 0;
	case SQLITE_DONE:
		return FAIL(error, EBADMSG, "'%s' finds nothing", sql);
	default:
		return sql_fail(database, error);
	}
}
