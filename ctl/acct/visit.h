/* One request's transaction. */
#pragma once

#include "ctl/acct/database.h"
#include "ctl/acct/registry/lineage.h"
#include "wire/proto/history.pb-c.h"

struct visit {
	struct database *database;
	struct registry *registry;
	const Yh__AccountingRequest__Asker *asker;
	struct viewer viewer;
	struct error *error;
};

static inline int visit_query(const struct visit *visit, struct statement statement,
			      row_reader *read, void *owner)
{
	return visit->database->query(visit->database, statement, read, owner, visit->error);
}

static inline int visit_change(const struct visit *visit, struct statement statement)
{
	return database_change(visit->database, statement, visit->error);
}
