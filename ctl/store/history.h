/* The controller's own database of accounting: history.db, beside live.db. */
#pragma once

#include "ctl/acct/database.h"

#define HISTORY_NAME "history.db"

/* Opens and locks it. With `makes`, one that is missing is made. */
int history_open(const char *path, bool makes, struct database **opened, struct error *error);
