/* Telling a damaged write-ahead log from one that a crash has cut short. */
#pragma once

#include "base/error.h"

/*
 * SQLite reads a log up to its first bad frame, and silently drops the rest. This fails if that
 * would drop a commit which is known to have reached the disk. `database` is the path without
 * "-wal".
 */
int wal_check(const char *database, struct error *error);
