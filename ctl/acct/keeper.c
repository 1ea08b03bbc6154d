/* Gives each request its transaction, an up-to-date registry, and its asker's rank. */
#include "ctl/acct/keeper.h"

#include "ctl/acct/history/history.h"
#include "ctl/acct/registrar.h"
#include "ctl/acct/schema.h"
#include "wire/message.h"

#define BODY(name) YH__ACCOUNTING_REQUEST__BODY_##name

struct keeper {
	struct database *database;
	struct registry registry;
	bool has_schema;
};

struct keeper *keeper_create(struct database *database)
{
	struct keeper *keeper = NEW(struct keeper);

	keeper->database = database;
	return keeper;
}

void keeper_destroy(struct keeper *keeper)
{
	if (!keeper)
		return;
	database_destroy(keeper->database);
	registry_release(&keeper->registry);
	free(keeper);
}

int keeper_check(struct keeper *keeper, struct error *error)
{
	int result = keeper->has_schema ? 0 : schema_provide(keeper->database, error);

	keeper->has_schema = result == 0;
	return result;
}

static int take_request(const struct visit *visit, const Yh__AccountingRequest *request,
			const struct conf_retention *retention, Yh__AccountingReply *reply)
{
	bool is_administrator = visit->viewer.rank == RANK_ADMINISTRATOR;

	switch (request->body_case) {
	case BODY(AMEND):
		reply->body_case = YH__ACCOUNTING_REPLY__BODY_AMENDED;
		return registrar_amend(visit, request->amend, &reply->amended);
	case BODY(READ_REGISTRY):
		reply->body_case = YH__ACCOUNTING_REPLY__BODY_NEWS;
		return registrar_read(visit, request->read_registry, &reply->news);
	case BODY(RECALL):
		reply->body_case = YH__ACCOUNTING_REPLY__BODY_RECALLED;
		return history_recall(visit, request->recall, &reply->recalled);
	case BODY(CHRONICLE):
		if (is_administrator)
			return history_take(visit, request->chronicle);
		break;
	case BODY(PURGE):
		reply->body_case = YH__ACCOUNTING_REPLY__BODY_PURGED;
		if (is_administrator)
			return history_purge(visit, retention, &reply->purged);
		break;
	default:
		return FAIL(visit->error, EOPNOTSUPP, "This version does not know that request");
	}
	return FAIL(visit->error, EACCES,
		    "Access/permission denied: only an administrator may do this");
}

static bool may_change_registry(const Yh__AccountingRequest *request)
{
	return request->body_case == BODY(AMEND) ||
	       (request->body_case == BODY(READ_REGISTRY) && request->read_registry->host);
}

int keeper_answer(struct keeper *keeper, const Yh__AccountingRequest *request,
		  const struct conf_retention *retention, Yh__AccountingReply **reply,
		  struct error *error)
{
	AUTO_MESSAGE Yh__AccountingReply *answer =
		message_copy(&(Yh__AccountingReply)YH__ACCOUNTING_REPLY__INIT);
	struct database *database = keeper->database;
	const Yh__AccountingRequest__Asker *asker = request->asker;
	struct visit visit = {database, &keeper->registry, asker, .error = error};
	bool writes = may_change_registry(request) || (request->body_case != BODY(RECALL) &&
						       request->body_case != BODY(READ_REGISTRY));
	int result = keeper_check(keeper, error) ?: database->command(database, "BEGIN", error);

	if (result < 0)
		return result;
	result = (writes ? facts_lock(database, error) : 0) ?: registrar_catch_up(&visit);
	int64_t version = keeper->registry.version;

	visit.viewer = viewer_find(&keeper->registry, asker->user, asker->is_administrator);
	result = result ?: take_request(&visit, request, retention, answer)
			   ?: database->command(database, "COMMIT", error);
	if (result == 0) {
		*reply = TAKE(answer);
		return 0;
	}
	database->command(database, "ROLLBACK", NULL);
	if (keeper->registry.version != version) /* what it has may not be in the database */
		registry_release(&keeper->registry);
	return result;
}

struct database *keeper_database(const struct keeper *keeper)
{
	return keeper->database;
}
