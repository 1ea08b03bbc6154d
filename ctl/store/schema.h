/* The live database's tables, and how an older database comes by them. */
#pragma once

#include "ctl/store/sql.h"

/* Refuses a database that is damaged, is not ours or is of a later version. It writes nothing. */
int schema_check(sqlite3 *database, struct error *error);
/* Brings a new or older database up to this version. */
int schema_migrate(sqlite3 *database, struct error *error);
