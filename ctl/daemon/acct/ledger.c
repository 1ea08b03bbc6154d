/* A request goes to the yhdbd that last answered, and to the other if that one cannot serve it. */
#include "ctl/daemon/acct/ledger.h"

#include "ctl/core/policy/patrons.h"
#include "ctl/store/copy.h"
#include "ctl/store/history.h"
#include "ctl/store/store.h"
#include "wire/message.h"
#include "wire/rpc/client.h"

enum { MOST_DAEMONS = 2 };

struct ledger {
	struct controller *controller;
	struct desk *desk; /* or NULL */
	struct rpc_client *daemons[MOST_DAEMONS];
	unsigned daemon_count, preferred;
	struct strings borrowed; /* by those, which outlast a configuration */
	struct list queries;
};

struct query {
	struct ledger *ledger;
	Yh__Request *request;
	unsigned daemon, attempts;
	char *first_cause; /* why the first that was asked has failed, or NULL */
	desk_answered *answered;
	void *owner;
	struct list_item item;
};

static int open_desk(struct ledger *ledger, struct error *error)
{
	AUTO_FREE char *path = store_path_of(ledger->controller->store, HISTORY_NAME);
	struct database *database = NULL;
	int result = history_open(path, true, &database, error);

	if (result < 0)
		return result;
	AUTO(keeper) keeper = keeper_create(database);

	result = keeper_check(keeper, error);
	if (result < 0)
		error_prefix(error, "cannot use %s", path);
	else
		ledger->desk = desk_create(ledger->controller->loop, TAKE(keeper));
	return result;
}

static const char *borrow(struct ledger *ledger, const char *text)
{
	if (!text)
		return NULL;
	strings_add(&ledger->borrowed, xstrdup(text));
	return ledger->borrowed.items[ledger->borrowed.count - 1];
}

static int find_daemons(struct ledger *ledger, struct error *error)
{
	const struct conf *conf = ledger->controller->conf;
	const char *const hosts[MOST_DAEMONS] = {conf->accounting.host,
						 conf->accounting.backup_host};
	struct rpc_target target = {
		.peer = "yhdbd",
		.port = conf->accounting.port,
		.uid = ledger->controller->trust.controller,
		.munge_socket = borrow(ledger, conf->munge_socket),
		.timeout = conf->message_timeout * SECOND,
		.impatient = true,
	};
	int result = conf->accounting.user
			     ? conf_find_uid("AccountingStorageUser", conf->accounting.user,
					     &target.uid, error)
			     : 0;

	for (unsigned i = 0; result == 0 && i < MOST_DAEMONS && hosts[i]; i++) {
		target.host = borrow(ledger, hosts[i]);
		ledger->daemons[ledger->daemon_count++] =
			rpc_client_create(ledger->controller->loop, &target);
	}
	return result;
}

int ledger_open(struct controller *controller, struct ledger **opened, struct error *error)
{
	struct ledger *ledger = NEW(struct ledger);

	ledger->controller = controller;
	int result = (controller->conf->accounting.uses_daemon ? find_daemons : open_desk)(ledger,
											   error);

	if (result < 0)
		ledger_destroy(ledger);
	else
		*opened = ledger;
	return result;
}

static void conclude(struct query *query, const Yh__AccountingReply *reply, int result,
		     const char *cause)
{
	list_remove(&query->ledger->queries, &query->item);
	query->answered(query->owner, reply, result, cause);
	message_free(query->request);
	free(query->first_cause);
	free(query);
}

void ledger_destroy(struct ledger *ledger)
{
	desk_destroy(ledger->desk);
	while (ledger->daemon_count)
		rpc_client_destroy(ledger->daemons[--ledger->daemon_count]);
	LIST_FOR_EACH(struct query, query, &ledger->queries, item)
		conclude(query, NULL, -ESHUTDOWN, "The controller is stopping");
	strings_release(&ledger->borrowed);
	free(ledger);
}

static void send_query(struct query *query);

static void on_reply(void *owner, const Yh__Reply *reply)
{
	struct query *query = owner;
	struct ledger *ledger = query->ledger;
	int code = reply->body_case == YH__REPLY__BODY_FAILURE ? (int)reply->failure->code : 0;
	bool is_away = code == ECONNREFUSED || code == ETIMEDOUT || code == EIO;

	if (is_away && query->attempts < ledger->daemon_count) {
		query->first_cause = xstrdup(reply->failure->text);
		query->daemon = (query->daemon + 1) % ledger->daemon_count;
		send_query(query);
		return;
	}
	if (is_away && query->first_cause) {
		AUTO_FREE char *both =
			xasprintf("%s; %s", query->first_cause, reply->failure->text);

		conclude(query, NULL, -EIO, both);
		return;
	}
	if (!is_away)
		ledger->preferred = query->daemon;
	if (reply->body_case == YH__REPLY__BODY_ACCOUNTING)
		conclude(query, reply->accounting, 0, NULL);
	else
		conclude(query, NULL, code && !is_away ? -code : -EIO,
			 code ? reply->failure->text : "What answers is not yhdbd");
}

static void send_query(struct query *query)
{
	query->attempts++;
	rpc_client_ask(query->ledger->daemons[query->daemon], query->request, on_reply, query);
}

void ledger_ask(struct ledger *ledger, const Yh__AccountingRequest *request,
		desk_answered *answered, void *owner)
{
	const struct controller *controller = ledger->controller;
	Yh__AccountingRequest__Asker asker = YH__ACCOUNTING_REQUEST__ASKER__INIT;
	Yh__AccountingRequest whole = *request;
	Yh__Request envelope = YH__REQUEST__INIT;

	asker.user = controller->user;
	asker.is_administrator = true;
	if (request->asker)
		asker = *request->asker;
	asker.cluster = controller->core->policy->cluster;
	asker.privacy = controller->conf->accounting.privacy;
	whole.asker = &asker;
	if (ledger->desk) {
		desk_ask(ledger->desk, &whole, &controller->conf->accounting.retention, answered,
			 owner);
		return;
	}
	struct query *query = NEW(struct query);

	envelope.body_case = YH__REQUEST__BODY_ACCOUNTING;
	envelope.accounting = &whole;
	*query = (struct query){ledger, message_copy(&envelope), ledger->preferred,
				.answered = answered, .owner = owner};
	list_append(&ledger->queries, &query->item);
	send_query(query);
}

void ledger_copy(struct ledger *ledger, const char *path, desk_answered *answered, void *owner)
{
	if (ledger->desk)
		desk_lend(ledger->desk, copy_open_database, path, answered, owner);
	else
		answered(owner, NULL, 0, NULL);
}
