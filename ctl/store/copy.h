/* Copies of SQLite databases in WAL mode. Each is private to its owner, and on disk on return. */
#pragma once

#include "ctl/acct/database.h"

/* Of another process's database, which may be locked and may still be written to. */
int copy_locked_database(const char *from, const char *to, struct error *error);

/* Makes the empty file that VACUUM INTO is to fill, and afterwards syncs it. */
int copy_prepare(const char *path, struct error *error);
int copy_sync(const char *path, struct error *error);
/* All three, for a database that is open here. */
int copy_open_database(struct database *database, const char *to, struct error *error);
