/* The caller's end of a connection to the controller, and its retries. */
#include "wire/rpc/client.h"

#include <string.h>

#include "base/io/socket.h"
#include "base/log.h"
#include "wire/frame.h"
#include "wire/limits.h"
#include "wire/rpc/auth.h"

#define FIRST_PAUSE (20 * MILLISECOND)
#define LONGEST_PAUSE SECOND
enum { KEEP_ALIVE_SECONDS = 60 };

struct question {
	struct list_item item;
	struct rpc_client *client;
	Yh__Request *request;
	struct loop_timer deadline; /* until the first reply */
	rpc_answered *answered;
	void *owner;
	bool is_overdue;
};

struct rpc_client {
	struct loop *loop;
	struct rpc_target target;
	struct list questions;
	uint32_t last_id;

	union address address; /* resolved once, since DNS holds up the loop */
	struct stream *stream;
	struct auth_seals seals;
	bool lease_is_watched;
	bool was_cut_off; /* from a controller that may have heard it */
	struct loop_timer retry;
	int64_t pause;
	struct error trouble; /* why the last connection failed, until another works */
	char local_address[ADDRESS_TEXT_SIZE];
};

static void drop(struct question *question)
{
	list_remove(&question->client->questions, &question->item);
	loop_timer_stop(question->client->loop, &question->deadline);
	message_free(question->request);
	free(question);
}

static void answer(struct question *question, const Yh__Reply *reply)
{
	rpc_answered *answered = question->answered;
	void *owner = question->owner;

	loop_timer_stop(question->client->loop, &question->deadline);
	MESSAGE_SET(question->request, resumed, true);
	if (!reply->more)
		drop(question);
	answered(owner, reply);
}

static void fail(struct question *question, int code, const char *text)
{
	Yh__Failure failure = YH__FAILURE__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	failure.code = code;
	failure.text = (char *)text;
	reply.id = question->request->id;
	reply.body_case = YH__REPLY__BODY_FAILURE;
	reply.failure = &failure;
	answer(question, &reply);
}

/* A lease outlasts any outage: the controller decides when it is over. */
static bool holds_lease(const struct question *question)
{
	const Yh__Request *request = question->request;

	return request->resumed && (request->body_case == YH__REQUEST__BODY_ALLOCATE ||
				    request->body_case == YH__REQUEST__BODY_CREATE_STEP);
}

/* Finds the next question to fail. A callback may drop or add others, so start afresh each time. */
static struct question *next_doomed(struct rpc_client *client, uint32_t last_id, bool final)
{
	LIST_FOR_EACH(struct question, question, &client->questions, item) {
		/* Asked again, a half-read list would repeat its rows. */
		if (question->request->id <= last_id && !holds_lease(question) &&
		    (final || question->request->resumed))
			return question;
	}
	return NULL;
}

static void connect_now(void *owner);

/* Unless the trouble is `final`, questions wait for the next attempt, until their deadlines. */
static void disconnect(struct rpc_client *client, int code, bool final)
{
	struct error trouble = client->trouble;
	uint32_t last_id = client->last_id;

	stream_close(TAKE(client->stream));
	loop_timer_start(client->loop, &client->retry, client->pause, connect_now, client);
	client->pause = MIN(2 * client->pause, LONGEST_PAUSE);
	for (struct question *question; (question = next_doomed(client, last_id, final));)
		fail(question, code, trouble.text);
}

static void lose_contact(struct rpc_client *client, const char *cause)
{
	error_set(&client->trouble, "Unable to contact %s (%s port %u: %s)",
		  client->target.peer ?: "slurm controller", client->target.host,
		  client->target.port, cause);
	disconnect(client, ECONNREFUSED, client->target.impatient);
}

static void on_end(void *owner, int error)
{
	struct rpc_client *client = owner;

	client->was_cut_off |=
		error != -ECONNREFUSED && error != -EHOSTUNREACH && error != -ENETUNREACH;
	lose_contact(client, error ? strerror(-error) : "it closed the connection");
}

static void take_refusal(struct rpc_client *client, const struct frame *frame)
{
	AUTO_MESSAGE Yh__Failure *failure = frame_open(frame, NULL, &yh__failure__descriptor);

	if (!failure) {
		lose_contact(client, "what answers there is not a yhrm controller");
		return;
	}
	error_set(&client->trouble, "%s", failure->text);
	disconnect(client, EACCES, true);
}

static void note_contact(struct rpc_client *client, const Yh__Reply *reply)
{
	union address local;

	client->pause = FIRST_PAUSE;
	client->trouble.text[0] = '\0';
	if (!reply->more || client->lease_is_watched)
		return;
	/* A wait may be long, and a controller's host may die without a word. */
	socket_keep_alive(socket_of(client->stream), KEEP_ALIVE_SECONDS);
	client->lease_is_watched = true;
	if (getsockname(socket_of(client->stream), &local.any, &(socklen_t){sizeof(local)}) == 0)
		address_format(&local, client->local_address);
}

static void take_reply(struct rpc_client *client, const struct frame *frame)
{
	if (!client->seals.replies.count)
		auth_salt_replies(&client->seals, frame->body);
	AUTO_MESSAGE Yh__Reply *reply =
		frame_open(frame, &client->seals.replies, &yh__reply__descriptor);

	if (!reply) {
		lose_contact(client, "its reply is damaged or forged");
		return;
	}
	note_contact(client, reply);
	LIST_FOR_EACH(struct question, question, &client->questions, item) {
		if (question->request->id == reply->id) {
			answer(question, reply);
			return;
		}
	}
}

static void on_readable(void *owner)
{
	struct rpc_client *client = owner;
	struct stream *stream = client->stream;
	struct frame frame;

	while (client->stream == stream) {
		int taken = frame_take(&stream->input, RPC_REPLY_LIMIT, &frame);

		if (taken == 0)
			return;
		if (taken < 0)
			lose_contact(client, "what answers there is not a yhrm controller");
		else if (frame.sealed)
			take_reply(client, &frame);
		else
			take_refusal(client, &frame);
	}
}

static void greet(struct rpc_client *client, char *munge)
{
	Yh__Hello hello = YH__HELLO__INIT;

	client->stream = socket_dial(client->loop, &client->address);
	client->stream->readable = on_readable;
	client->stream->end = on_end;
	client->stream->owner = client;
	client->lease_is_watched = false;
	hello.version = WIRE_VERSION;
	hello.munge = munge;
	hello.node = (char *)client->target.node;
	frame_send(client->stream, NULL, &hello);
	LIST_FOR_EACH(struct question, question, &client->questions, item)
		frame_send(client->stream, &client->seals.requests, question->request);
}

static void connect_now(void *owner)
{
	struct rpc_client *client = owner;
	const struct rpc_target *target = &client->target;
	AUTO_FREE char *munge = NULL;
	struct error error;
	struct key key;

	if (list_is_empty(&client->questions))
		return;
	if (client->address.any.sa_family == AF_UNSPEC &&
	    address_resolve(target->host, target->port, &client->address, &error) < 0) {
		lose_contact(client, error.text);
		return;
	}
	seal_random(&key, sizeof(key));
	if (auth_encode(target->munge_socket, target->uid, &key, &munge, &error) < 0) {
		error_set(&client->trouble, "Authentication failed: %s", error.text);
		disconnect(client, EACCES, true);
		return;
	}
	client->seals = auth_seals(&key);
	greet(client, munge);
}

/* No lease ends a batch job whose submitter gives up, so it is worth a longer wait for its id. */
static bool may_have_made_job(const struct question *question)
{
	const Yh__Request *request = question->request;

	return request->body_case == YH__REQUEST__BODY_ALLOCATE && request->allocate->batch &&
	       (question->client->stream || question->client->was_cut_off);
}

static void on_deadline(void *owner)
{
	struct question *question = owner;
	struct rpc_client *client = question->client;
	struct error error = client->trouble;

	if (may_have_made_job(question) && !question->is_overdue && client->target.patience) {
		log_warning("the controller does not answer; trying for up to %lld s more",
			    (long long)(client->target.patience / SECOND));
		question->is_overdue = true;
		loop_timer_start(client->loop, &question->deadline, client->target.patience,
				 on_deadline, question);
		return;
	}
	if (!error.text[0])
		error_set(&error,
			  "Socket timed out on send/recv operation (%s at %s port %u "
			  "has not answered in %lld s)",
			  client->target.peer ?: "the controller", client->target.host,
			  client->target.port,
			  (long long)((client->target.timeout +
				       question->is_overdue * client->target.patience) /
				      SECOND));
	if (question->is_overdue)
		error_prefix(&error, "Look in the queue before you submit it again");
	fail(question, ETIMEDOUT, error.text);
}

void rpc_client_ask(struct rpc_client *client, const Yh__Request *request, rpc_answered *answered,
		    void *owner)
{
	struct question *question = NEW(struct question);
	Yh__Request whole = *request;
	uint8_t token[RPC_TOKEN_SIZE];

	seal_random(token, sizeof(token));
	whole.id = ++client->last_id;
	whole.token = (ProtobufCBinaryData){sizeof(token), token};
	question->client = client;
	question->request = message_copy(&whole);
	question->answered = answered;
	question->owner = owner;
	list_append(&client->questions, &question->item);
	loop_timer_start(client->loop, &question->deadline, client->target.timeout, on_deadline,
			 question);
	if (client->stream)
		frame_send(client->stream, &client->seals.requests, question->request);
	else
		loop_timer_start(client->loop, &client->retry, 0, connect_now, client);
}

struct call {
	struct loop *loop;
	rpc_answered *answered;
	void *owner;
	struct error *error;
	int result;
};

static void on_call_answered(void *owner, const Yh__Reply *reply)
{
	struct call *call = owner;

	if (reply->body_case == YH__REPLY__BODY_FAILURE) {
		error_set(call->error, "%s", reply->failure->text);
		call->result = -(int)MIN(MAX(reply->failure->code, 1), INT16_MAX);
	} else if (call->answered) {
		call->answered(call->owner, reply);
	}
	if (!reply->more)
		loop_stop(call->loop);
}

int rpc_client_call(struct rpc_client *client, const Yh__Request *request, rpc_answered *answered,
		    void *owner, struct error *error)
{
	struct call call = {client->loop, answered, owner, error, 0};

	rpc_client_ask(client, request, on_call_answered, &call);
	loop_run(call.loop);
	return call.result;
}

struct rpc_client *rpc_client_create(struct loop *loop, const struct rpc_target *target)
{
	struct rpc_client *client = NEW(struct rpc_client);

	client->loop = loop;
	client->target = *target;
	client->pause = FIRST_PAUSE;
	return client;
}

void rpc_client_destroy(struct rpc_client *client)
{
	if (!client)
		return;
	LIST_FOR_EACH(struct question, question, &client->questions, item)
		drop(question);
	loop_timer_stop(client->loop, &client->retry);
	stream_close(TAKE(client->stream));
	loop_free_later(client->loop, client);
}

const char *rpc_client_local_address(const struct rpc_client *client)
{
	return client->local_address;
}
