/* The tables of accounting, and the few single facts that are kept beside them. */
#pragma once

#include "ctl/acct/database.h"

/* Makes or migrates them, or refuses those of a newer version. It is not for use in a transaction.
 */
int schema_provide(struct database *database, struct error *error);

/* 0 if it has never been set. */
int fact_get(struct database *database, const char *name, int64_t *number, struct error *error);
int fact_set(struct database *database, const char *name, int64_t number, struct error *error);
/* Keeps out any other yhdbd that would write, until the transaction ends. Do it first. */
int facts_lock(struct database *database, struct error *error);
