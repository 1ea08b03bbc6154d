/* What open.c and store.c share. */
#pragma once

#include "ctl/store/sql.h"
#include "ctl/store/store.h"

struct store {
	char *directory, *path;
	uint64_t epoch;
	uint64_t source; /* the epoch that it is a copy of, until it is settled; or 0 */
	struct key secret;
	sqlite3 *database;
	sqlite3_stmt *begin, *put, *delete, *commit;
};

/* Puts the database's path before an error, with advice if it is damaged. Returns `result`. */
int store_explain(const struct store *store, int result, struct error *error);
