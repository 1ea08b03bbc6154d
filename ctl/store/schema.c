/* The table of migrations. A database's user_version counts those that it has had. */
#include "ctl/store/schema.h"

#include <string.h>

/* "yhrm" in ASCII. */
#define APPLICATION_ID 2036888173
#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)

/* Only ever add to this. Each entry ends by setting user_version to its own place, from 1. */
static const char *const migrations[] = {
	"CREATE TABLE secret (value BLOB NOT NULL);"
	"CREATE TABLE records (key INTEGER PRIMARY KEY, record BLOB NOT NULL);"
	"PRAGMA application_id = " TEXT_OF(APPLICATION_ID) "; PRAGMA user_version = 1;",
};

static int read_number(sqlite3 *database, const char *sql, int64_t *number, struct error *error)
{
	AUTO_STATEMENT sqlite3_stmt *row = NULL;
	int result = sql_first_row(database, sql, &row, error);

	*number = result < 0 ? 0 : sqlite3_column_int64(row, 0);
	return result;
}

static int check_pages(sqlite3 *database, struct error *error)
{
	AUTO_STATEMENT sqlite3_stmt *row = NULL;
	int result = sql_first_row(database, "PRAGMA quick_check(1)", &row, error);

	if (result < 0)
		return result;
	const char *verdict = (const char *)sqlite3_column_text(row, 0);

	if (!verdict || strcmp(verdict, "ok") != 0)
		return FAIL(error, EBADMSG, "its pages do not agree with each other");
	return 0;
}

int schema_check(sqlite3 *database, struct error *error)
{
	int64_t application = 0, version = 0;
	int result = read_number(database, "PRAGMA application_id", &application, error);

	if (result >= 0)
		result = read_number(database, "PRAGMA user_version", &version, error);
	if (result < 0)
		return result;
	if (application != APPLICATION_ID || version < 1)
		return FAIL(error, EBADMSG, "it does not hold a controller's state");
	if (version > (int64_t)ARRAY_SIZE(migrations))
		return FAIL(
			error, EPROTONOSUPPORT,
			"a newer yhctld wrote it: its version is %d, and this one reads up to %zu",
			(int)version, ARRAY_SIZE(migrations));
	return check_pages(database, error);
}

int schema_migrate(sqlite3 *database, struct error *error)
{
	int64_t version = 0;
	int result = read_number(database, "PRAGMA user_version", &version, error);

	/* After a failure the caller closes the database, which rolls back. */
	for (; result >= 0 && version < (int64_t)ARRAY_SIZE(migrations); version++) {
		result = sql_run(database, "BEGIN", error);
		if (result >= 0)
			result = sql_run(database, migrations[version], error);
		if (result >= 0)
			result = sql_run(database, "COMMIT", error);
	}
	return result;
}
