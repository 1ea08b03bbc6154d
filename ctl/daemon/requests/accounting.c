/*
 * The requests of yhacct, yhacctmgr and yhreport. The controller vouches for who asks, and passes
 * each on once history has all that came before it. A change is in force before it is answered.
 */
#include "ctl/daemon/acct/archivist.h"
#include "ctl/daemon/acct/ledger.h"
#include "ctl/daemon/acct/upkeep.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/daemon/tenure.h"
#include "wire/message.h"

#define BODY(name) YH__ACCOUNTING_REQUEST__BODY_##name

/* Once it has been passed on, it outlives a caller who hangs up. */
struct errand {
	struct controller *controller;
	struct call *call; /* or NULL */
	struct archive_wait wait;
	Yh__Request *request;
	Yh__AccountingReply *reply;
};

static void errand_destroy(void *state)
{
	struct errand *errand = state;

	call_unwatch(errand->call); /* a controller that has been replaced leaves it unanswered */
	archivist_cancel(&errand->wait);
	message_free(errand->request);
	message_free(errand->reply);
	free(errand);
}

static void send_reply(struct call *call, const Yh__AccountingReply *answer, bool when_committed)
{
	Yh__Reply reply = YH__REPLY__INIT;

	/* A change may have gone into a history.db that a successor had already copied. */
	if (!tenure_holds(call->client->controller->tenure, 0))
		return;
	reply.body_case = YH__REPLY__BODY_ACCOUNTING;
	reply.accounting = (Yh__AccountingReply *)answer;
	(when_committed ? call_reply_when_committed : call_reply)(call, &reply);
}

static void on_in_force(void *owner)
{
	struct errand *errand = owner;

	if (errand->call) {
		controller_core(errand->controller);
		send_reply(errand->call, errand->reply, true);
	}
	errand_destroy(errand);
}

static bool changes_registry(const Yh__AccountingRequest *request)
{
	return request->body_case == BODY(AMEND) && !request->amend->is_rehearsal;
}

static void on_answered(void *owner, const Yh__AccountingReply *reply, int result,
			const char *cause)
{
	struct errand *errand = owner;

	if (reply && changes_registry(errand->request->accounting)) {
		errand->reply = message_copy(reply);
		upkeep_read_registry(errand->controller->upkeep, on_in_force, errand);
		return;
	}
	if (errand->call && reply)
		send_reply(errand->call, reply, false);
	else if (errand->call)
		call_fail(errand->call, result, cause);
	errand_destroy(errand);
}

static void pass_on(struct archive_wait *wait, const char *failure)
{
	struct errand *errand = CONTAINER_OF(wait, struct errand, wait);
	struct call *call = errand->call;
	Yh__AccountingRequest__Asker asker = YH__ACCOUNTING_REQUEST__ASKER__INIT;
	Yh__AccountingRequest request = *errand->request->accounting;

	if (failure) {
		call_fail(call, -EIO, failure);
		return;
	}
	call->state = NULL;
	call_watch(call, &errand->call);
	asker.user = call->client->name;
	asker.is_administrator = access_is_administrator(call->client);
	MESSAGE_SET(&asker, token, errand->request->token);
	request.asker = &asker;
	ledger_ask(errand->controller->ledger, &request, on_answered, errand);
}

int handle_accounting(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	const Yh__AccountingRequest *body = request->accounting;

	if ((body->body_case == BODY(CHRONICLE) && body->chronicle->has_source) ||
	    (body->body_case == BODY(READ_REGISTRY) && body->read_registry->host))
		return FAIL(error, EACCES, "Access/permission denied: only a controller asks that");
	struct errand *errand = call->state = NEW(struct errand);

	*errand = (struct errand){
		controller, call, {.done = pass_on}, .request = message_copy(request)};
	call->destroy_state = errand_destroy;
	upkeep_enrol(controller->upkeep);
	if (controller->conf->accounting.uses_daemon || body->body_case != BODY(RECALL))
		call_promise_answer(call);
	if (body->body_case == BODY(READ_REGISTRY) ||
	    (body->body_case == BODY(RECALL) && body->recall->cursor))
		pass_on(&errand->wait, NULL);
	else
		archivist_await(controller->archivist, &errand->wait);
	return 0;
}
