/* Callers' connections, their requests in progress, and the replies to those. */
#pragma once

#include "ctl/daemon/accounts.h"
#include "ctl/daemon/context.h"
#include "wire/rpc/server.h"

struct client {
	struct controller *controller;
	struct rpc_session *session; /* NULL once it has closed */
	uid_t uid;
	gid_t gid;
	char *name;	     /* its user's, once a request has needed it; or NULL */
	unsigned references; /* its session's, and one for each held reply */
	struct list calls;
	uint32_t call_count;
	bool page_in_flight;
	/* Or NULL. It is called once all that has been sent has left, or the session has closed. */
	void (*farewell)(struct controller *controller);
	size_t unread_news; /* bytes for its followers, since it last had read everything */
};

struct call;

/* A long answer, which is sent a page at a time. */
struct view {
	/* Sends the next page, and returns whether there are more. NULL if the call is no view. */
	bool (*send_page)(struct call *call);
	uint64_t *keys; /* of the steps or nodes that it is about, or NULL */
	size_t count, next;
};

struct call {
	struct client *client;
	uint32_t id;
	Yh__Request__BodyCase type;
	struct list_item item;
	struct holder holder;
	struct view view;
	struct buffer remarks; /* lines for the caller, which go with the next reply */
	struct account_query query;
	Yh__Request *postponed; /* until the query is done */
	struct call **watcher;	/* see call_watch */
	void *state;		/* its handler's, which ends with it */
	void (*destroy_state)(void *state);
};

struct client *client_create(struct controller *controller, struct rpc_session *session);
/* Its session has closed: this ends its calls. */
void client_close(struct client *client);
/* Everything sent so far has left, so it is time for a view's next page. */
void client_drained(struct client *client);

struct call *call_create(struct client *client, uint32_t id);
/* Sets *watcher to the call, and to NULL when the call ends, as it does if its caller hangs up. */
void call_watch(struct call *call, struct call **watcher);
/* For a watcher that is freed while its call goes on. `call` may be NULL. */
void call_unwatch(struct call *call);
/* Keeps a copy of the request in call.postponed until NSS has been asked about a user. */
void call_postpone(struct call *call, const Yh__Request *request, uid_t uid, gid_t gid,
		   account_found *done);

/* Each of these fills in the reply's id, and ends the call unless reply->more is set. */

/* At once. */
void call_reply(struct call *call, Yh__Reply *reply);
void call_fail(struct call *call, int result, const char *text);
/* Says that more will follow: a caller waits only MessageTimeout for its first reply. */
void call_promise_answer(struct call *call);
/* With a copy that joins controller.held. */
void call_reply_when_committed(struct call *call, Yh__Reply *reply);

/* Sends the view that has been set up in the call, as fast as the caller reads it. */
void call_start_view(struct call *call);
/* For view.send_page: it does not end the call. */
void call_send_page(struct call *call, Yh__Reply *page, bool more);

/* Whether there are some, and all answer nodes that have reported a script's end. */
bool held_replies_are_reports(const struct list *replies);
/* Each empties a list of held replies. */
void held_replies_send(struct list *replies);
void held_replies_drop(struct list *replies);
/* Sends a failure at once in place of each that gives one of those batch jobs' ids. */
void held_replies_refuse(struct list *replies, const struct rangeset *jobs, int result,
			 const char *text);
