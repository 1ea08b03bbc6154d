/*
 * The request to act on jobs. Each slice is answered once it is on disk. The last answer also waits
 * for the nodes that were sent a signal, so signals that are sent one after another arrive in
 * order.
 */
#include "ctl/core/manage/manage.h"

#include "ctl/daemon/admin/caller.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/filter/filter.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

struct undertaking {
	struct call *call;
	Yh__Request *request;
	struct sweep *sweep;
	struct loop_timer pause;
	struct list deliveries;
	bool is_swept;
};

/* A signal or a message that is on its way. It outlives the call if the caller hangs up. */
struct delivery {
	struct list_item item;
	struct undertaking *undertaking; /* or NULL */
	char *job;
};

static void undertaking_destroy(void *state)
{
	struct undertaking *undertaking = state;

	LIST_FOR_EACH(struct delivery, delivery, &undertaking->deliveries, item)
		delivery->undertaking = NULL;
	loop_timer_stop(undertaking->call->client->controller->loop, &undertaking->pause);
	sweep_destroy(undertaking->sweep);
	message_free(undertaking->request);
	free(undertaking);
}

/* The last ends the call, and with it the undertaking. */
static void answer(struct undertaking *undertaking, bool is_last)
{
	AUTO_MESSAGE Yh__Managed *outcomes = sweep_take_outcomes(undertaking->sweep);
	Yh__Reply reply = YH__REPLY__INIT;

	reply.body_case = YH__REPLY__BODY_MANAGED;
	reply.managed = outcomes;
	reply.has_more = reply.more = !is_last;
	controller_core(undertaking->call->client->controller);
	call_reply_when_committed(undertaking->call, &reply);
}

static void answer_if_done(struct undertaking *undertaking)
{
	if (undertaking->is_swept && list_is_empty(&undertaking->deliveries))
		answer(undertaking, true);
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	AUTO_FREE struct delivery *delivery = owner;
	AUTO_FREE char *job = delivery->job;
	struct undertaking *undertaking = delivery->undertaking;

	if (!undertaking)
		return;
	list_remove(&undertaking->deliveries, &delivery->item);
	if (!receipt) /* then the caller will ask the next controller */
		return;
	if (receipt->lost.count) {
		AUTO_FREE char *failure = xasprintf(
			"No answer from %s; any other nodes have obeyed", receipt->lost_names);

		sweep_report(undertaking->sweep, job, -EHOSTUNREACH, failure);
	}
	answer_if_done(undertaking);
}

static void send_order(void *owner, struct order *order, const char *job)
{
	struct undertaking *undertaking = owner;
	struct delivery *delivery = NEW(struct delivery);

	delivery->undertaking = undertaking;
	delivery->job = xstrdup(job);
	list_append(&undertaking->deliveries, &delivery->item);
	courier_send_with_receipt(undertaking->call->client->controller->courier, order, on_receipt,
				  delivery);
}

static void tell_holder(void *owner UNUSED, struct holder *holder, const char *text)
{
	Yh__Notification notification = YH__NOTIFICATION__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	notification.text = (char *)text;
	reply.body_case = YH__REPLY__BODY_NOTIFICATION;
	reply.notification = &notification;
	MESSAGE_SET(&reply, more, true);
	call_reply_when_committed(CONTAINER_OF(holder, struct call, holder), &reply);
}

static int vet(void *owner, const struct job *job, const Yh__Allocate *before,
	       const Yh__Allocate *wanted, Yh__ManageJobs **amendments, struct error *error)
{
	struct call *call = ((struct undertaking *)owner)->call;
	const struct controller *controller = call->client->controller;
	const struct filter_case subject = {controller->conf, call->client->uid, job->identity,
					    &call->remarks};

	return filter_update(controller->filter, &subject, job->id, before, wanted, amendments,
			     error);
}

static bool is_filtered(const struct undertaking *undertaking)
{
	return undertaking->request->manage_jobs->n_settings &&
	       undertaking->call->client->controller->conf->extensions.filters_jobs;
}

static void go_on(void *owner);

static void do_slice(struct undertaking *undertaking, const struct user *user)
{
	const struct client *client = undertaking->call->client;
	const struct manager manager = {
		.uid = client->uid,
		.administrator = access_is_administrator(client)
					 ? administrator_name(undertaking->call)
					 : NULL,
		.user = user,
		.token = undertaking->request->token.data,
		.send = send_order,
		.tell = tell_holder,
		.vet = is_filtered(undertaking) ? vet : NULL,
		.owner = undertaking,
	};

	if (sweep_advance(controller_core(client->controller), undertaking->sweep, &manager)) {
		answer(undertaking, false);
		loop_timer_start(client->controller->loop, &undertaking->pause, 0, go_on,
				 undertaking);
		return;
	}
	undertaking->is_swept = true;
	answer_if_done(undertaking);
}

static void on_user_found(struct account_query *query, const struct user *user, const char *failure)
{
	struct call *call = CONTAINER_OF(query, struct call, query);

	if (user)
		do_slice(call->state, user);
	else
		call_fail(call, -ENOENT, failure);
}

static void go_on(void *owner)
{
	struct undertaking *undertaking = owner;
	struct call *call = undertaking->call;
	const struct client *client = call->client;
	struct accounts *accounts = client->controller->accounts;
	bool needs_user =
		is_filtered(undertaking) || settings_need_user(undertaking->request->manage_jobs);
	const struct user *user =
		needs_user ? accounts_find(accounts, client->uid, client->gid) : NULL;

	if (user || !needs_user) {
		do_slice(undertaking, user);
		return;
	}
	call->query.done = on_user_found;
	accounts_ask(accounts, &call->query, client->uid, client->gid);
}

int handle_manage_jobs(struct call *call, const Yh__Request *request, struct error *error)
{
	struct undertaking *undertaking = call->state = NEW(struct undertaking);

	call->destroy_state = undertaking_destroy;
	undertaking->call = call;
	undertaking->request = message_copy(request);
	int result = sweep_create(call->client->controller->core, undertaking->request->manage_jobs,
				  &undertaking->sweep, error);

	if (result == 0)
		go_on(undertaking);
	return result;
}

int handle_still_here(struct call *call, const Yh__Request *request, struct error *error UNUSED)
{
	Yh__Reply reply = YH__REPLY__INIT;

	core_hear_holder(call->client->controller->core, request->still_here->job);
	call_reply(call, &reply);
	return 0;
}
