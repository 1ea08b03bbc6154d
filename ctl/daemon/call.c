/* The lives of connections and requests, and the three ways to reply: now, later, or in pages. */
#include "ctl/daemon/call.h"

#include "ctl/daemon/meters/meters.h"
#include "wire/message.h"

struct held_reply {
	struct list_item item;
	struct client *client;
	Yh__Reply *reply;
	bool is_to_report; /* of a script's end */
};

struct client *client_create(struct controller *controller, struct rpc_session *session)
{
	const struct rpc_caller *caller = rpc_session_caller(session);
	struct client *client = NEW(struct client);

	*client = (struct client){
		.controller = controller,
		.session = session,
		.uid = caller->uid,
		.gid = caller->gid,
		.references = 1,
	};
	return client;
}

static void client_unreference(struct client *client)
{
	if (--client->references)
		return;
	free(client->name);
	free(client);
}

struct call *call_create(struct client *client, uint32_t id)
{
	struct call *call = NEW(struct call);

	call->client = client;
	call->id = id;
	list_append(&client->calls, &call->item);
	client->call_count++;
	return call;
}

void call_watch(struct call *call, struct call **watcher)
{
	*watcher = call;
	call->watcher = watcher;
}

void call_unwatch(struct call *call)
{
	if (call)
		call->watcher = NULL;
}

void call_postpone(struct call *call, const Yh__Request *request, uid_t uid, gid_t gid,
		   account_found *done)
{
	call->postponed = message_copy(request);
	call->query.done = done;
	accounts_ask(call->client->controller->accounts, &call->query, uid, gid);
}

static void call_destroy(struct call *call)
{
	struct client *client = call->client;

	list_remove(&client->calls, &call->item);
	client->call_count--;
	core_drop_holder(client->controller->core, &call->holder);
	accounts_cancel(&call->query);
	message_free(call->postponed);
	if (call->watcher)
		*call->watcher = NULL;
	if (call->state)
		call->destroy_state(call->state);
	buffer_release(&call->remarks);
	free(call->view.keys);
	free(call);
}

void client_close(struct client *client)
{
	/* A lease that is left without a holder starts to lapse. */
	if (client->call_count)
		controller_core(client->controller);
	LIST_FOR_EACH(struct call, call, &client->calls, item)
		call_destroy(call);
	if (client->farewell)
		client->farewell(client->controller);
	client->session = NULL;
	client_unreference(client);
}

static char *take_remarks(struct call *call)
{
	return buffer_size(&call->remarks) ? buffer_take_text(&call->remarks) : NULL;
}

void call_reply(struct call *call, Yh__Reply *reply)
{
	reply->id = call->id;
	reply->remarks = take_remarks(call);
	rpc_session_reply(call->client->session, reply);
	free(TAKE(reply->remarks));
	if (!reply->more)
		call_destroy(call);
}

void call_promise_answer(struct call *call)
{
	Yh__Reply reply = YH__REPLY__INIT;

	MESSAGE_SET(&reply, more, true);
	call_reply(call, &reply);
}

void call_fail(struct call *call, int result, const char *text)
{
	rpc_session_fail(call->client->session, call->id, result, text);
	call_destroy(call);
}

void call_reply_when_committed(struct call *call, Yh__Reply *reply)
{
	struct held_reply *held = NEW(struct held_reply);

	reply->id = call->id;
	held->reply = message_copy(reply);
	held->reply->remarks = take_remarks(call);
	held->is_to_report = call->type == YH__REQUEST__BODY_REPORT_SCRIPT;
	held->client = call->client;
	held->client->references++;
	list_append(&held->client->controller->held, &held->item);
	if (!reply->more)
		call_destroy(call);
}

bool held_replies_are_reports(const struct list *replies)
{
	LIST_FOR_EACH(struct held_reply, held, replies, item)
		if (!held->is_to_report)
			return false;
	return !list_is_empty(replies);
}

void held_replies_drop(struct list *replies)
{
	LIST_FOR_EACH(struct held_reply, held, replies, item) {
		client_unreference(held->client);
		message_free(held->reply);
		free(held);
	}
	*replies = (struct list){0};
}

void held_replies_send(struct list *replies)
{
	LIST_FOR_EACH(struct held_reply, held, replies, item)
		if (held->client->session)
			rpc_session_reply(held->client->session, held->reply);
	held_replies_drop(replies);
}

void held_replies_refuse(struct list *replies, const struct rangeset *jobs, int result,
			 const char *text)
{
	struct list refused = {0};

	LIST_FOR_EACH(struct held_reply, held, replies, item) {
		const Yh__Reply *reply = held->reply;

		if (reply->body_case != YH__REPLY__BODY_QUEUED ||
		    !rangeset_contains(jobs, reply->queued->job))
			continue;
		if (held->client->session)
			rpc_session_fail(held->client->session, reply->id, result, text);
		list_remove(replies, &held->item);
		list_append(&refused, &held->item);
	}
	held_replies_drop(&refused);
}

void call_send_page(struct call *call, Yh__Reply *page, bool more)
{
	page->id = call->id;
	page->has_more = page->more = more;
	rpc_session_reply(call->client->session, page);
}

static void turn_page(struct call *call)
{
	call->client->page_in_flight = true;
	if (!call->view.send_page(call))
		call_destroy(call);
}

void call_start_view(struct call *call)
{
	if (!call->client->page_in_flight)
		turn_page(call);
}

static void turn_later_page(struct call *call)
{
	const struct client *client = call->client;
	Yh__Request__BodyCase type = call->type;
	int64_t began = clock_monotonic();

	turn_page(call);
	meters_note_request(client->controller->meters, type, client->uid, REQUEST_CONTINUED,
			    clock_monotonic() - began);
}

void client_drained(struct client *client)
{
	if (client->farewell)
		client->farewell(client->controller);
	client->page_in_flight = false;
	client->unread_news = 0;
	LIST_FOR_EACH(struct call, call, &client->calls, item) {
		if (call->view.send_page) {
			turn_later_page(call);
			return;
		}
	}
}
