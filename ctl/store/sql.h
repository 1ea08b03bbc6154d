/* SQLite under this project's error convention. */
#pragma once

#include <sqlite3.h>

#include "base/error.h"

/* Describes the last failure. It is -EBADMSG for a damaged file, and -EBUSY for a locked one. */
int sql_fail(sqlite3 *database, struct error *error);

/* `sql` is constant text throughout: values go in bound parameters. */
int sql_run(sqlite3 *database, const char *sql, struct error *error);
int sql_prepare(sqlite3 *database, const char *sql, sqlite3_stmt **statement, struct error *error);
/* Runs a prepared statement that gives no rows, and makes it ready to run again. */
int sql_finish(sqlite3_stmt *statement, struct error *error);
/* Prepares a query and moves to its first row, which it must have. */
int sql_first_row(sqlite3 *database, const char *sql, sqlite3_stmt **statement,
		  struct error *error);

static inline void sql_finalize(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}
#define AUTO_STATEMENT __attribute__((cleanup(sql_finalize)))
