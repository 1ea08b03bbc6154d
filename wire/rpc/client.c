/* The caller's end of a connection to the controller, and its retries. */
#include "wire/rpc/client.h"

#include <stdio.h>
#include <string.h>

#include "base/io/socket.h"
#include "base/log.h"
#include "wire/frame.h"
#include "wire/limits.h"
#include "wire/rpc/auth.h"

#define FIRST_PAUSE (20 * MILLISECOND)
#define LONGEST_PAUSE SECOND
/* How long a controller may be silent before the other is asked whether it is in charge. */
#define SUSPICION (500 * MILLISECOND)
enum { KEEP_ALIVE_SECONDS = 60, CAUSE_SIZE = 200 };

/* One of the two controllers. */
struct peer {
	const char *host;
	union address address;	/* resolved once, since DNS holds up the loop */
	char cause[CAUSE_SIZE]; /* why it could last not be reached, or "" */
};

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

	struct peer peers[2], *peer;
	struct rpc_client *lookout; /* which is asking the other peer; or NULL */
	struct loop_timer suspicion;
	int64_t suspicion_delay;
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

static struct peer *other_peer(struct rpc_client *client)
{
	return &client->peers[client->target.backup_host && client->peer == client->peers];
}

static void hang_up(struct rpc_client *client, int64_t pause)
{
	stream_close(TAKE(client->stream));
	rpc_client_destroy(TAKE(client->lookout));
	loop_timer_stop(client->loop, &client->suspicion);
	loop_timer_start(client->loop, &client->retry, pause, connect_now, client);
}

/* Unless the trouble is `final`, questions wait for the next attempt, until their deadlines. */
static void disconnect(struct rpc_client *client, int code, bool final)
{
	struct error trouble = client->trouble;
	uint32_t last_id = client->last_id;
	bool is_untried = !final && !*client->peer->cause;

	hang_up(client, is_untried ? 0 : client->pause);
	client->pause = MIN(2 * client->pause, LONGEST_PAUSE);
	for (struct question *question; (question = next_doomed(client, last_id, final));)
		fail(question, code, trouble.text);
}

static void lose_contact(struct rpc_client *client, const char *cause)
{
	const struct rpc_target *target = &client->target;
	const char *name = target->peer ?: "slurm controller";

	snprintf(client->peer->cause, CAUSE_SIZE, "%s", cause);
	if (target->backup_host)
		error_set(&client->trouble, "Unable to contact %s (%s port %u: %s; backup %s: %s)",
			  name, target->host, target->port,
			  *client->peers[0].cause ? client->peers[0].cause : "no answer",
			  target->backup_host,
			  *client->peers[1].cause ? client->peers[1].cause : "no answer");
	else
		error_set(&client->trouble, "Unable to contact %s (%s port %u: %s)", name,
			  target->host, target->port, cause);
	client->peer = other_peer(client);
	/* One that hangs up may be changing its role, and gets a second call. */
	disconnect(client, ECONNREFUSED,
		   target->impatient && !(client->was_cut_off && client->pause == FIRST_PAUSE));
}

static void plan_lookout(struct rpc_client *client);

static void on_lookout_answered(void *owner, const Yh__Reply *reply)
{
	struct rpc_client *client = owner;

	rpc_client_destroy(TAKE(client->lookout));
	if (reply->body_case == YH__REPLY__BODY_FAILURE) {
		plan_lookout(client);
		return;
	}
	client->was_cut_off = true;
	*other_peer(client)->cause = '\0';
	lose_contact(client, "the other controller has taken over");
}

/* A controller that is paused or cut off closes no connection, so only its successor can tell. */
static void look_out(void *owner)
{
	struct rpc_client *client = owner;
	struct rpc_target target = client->target;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Ping ping = YH__PING__INIT;

	if (client->lookout || list_is_empty(&client->questions))
		return;
	target.host = other_peer(client)->host;
	target.backup_host = target.node = NULL;
	target.impatient = true;
	MESSAGE_SET(&ping, wants_active, true);
	request.body_case = YH__REQUEST__BODY_PING;
	request.ping = &ping;
	client->lookout = rpc_client_create(client->loop, &target);
	rpc_client_ask(client->lookout, &request, on_lookout_answered, client);
}

/* A successor keeps a lease for SlurmctldTimeout, in which its holder looks four times. */
static void plan_lookout(struct rpc_client *client)
{
	bool is_waiting = false;

	LIST_FOR_EACH(struct question, question, &client->questions, item)
		is_waiting |= !question->request->resumed;
	client->suspicion_delay = MIN(2 * client->suspicion_delay, 4 * SUSPICION);
	loop_timer_start(client->loop, &client->suspicion,
			 is_waiting ? client->suspicion_delay
				    : MAX(client->target.patience / 4, SUSPICION / 2),
			 look_out, client);
}

static void start_suspicion(struct rpc_client *client)
{
	if (!client->target.backup_host)
		return;
	client->suspicion_delay = SUSPICION;
	loop_timer_start(client->loop, &client->suspicion, SUSPICION, look_out, client);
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
	client->trouble.text[0] = client->peers[0].cause[0] = client->peers[1].cause[0] = '\0';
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
	if (reply->body_case == YH__REPLY__BODY_FAILURE && reply->failure->code == EREMOTE) {
		lose_contact(client, reply->failure->text);
		return;
	}
	note_contact(client, reply);
	for (char *rest = reply->remarks, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			log_info("%s", line);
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

	client->stream = socket_dial(client->loop, &client->peer->address);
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
	start_suspicion(client);
}

static void connect_now(void *owner)
{
	struct rpc_client *client = owner;
	const struct rpc_target *target = &client->target;
	struct peer *peer = client->peer;
	AUTO_FREE char *munge = NULL;
	struct error error;
	struct key key;

	if (list_is_empty(&client->questions))
		return;
	if (peer->address.any.sa_family == AF_UNSPEC &&
	    address_resolve(peer->host, target->port, &peer->address, &error) < 0) {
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
			  client->target.peer ?: "the controller", client->peer->host,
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
	if (!client->stream) {
		loop_timer_start(client->loop, &client->retry, 0, connect_now, client);
		return;
	}
	frame_send(client->stream, &client->seals.requests, question->request);
	if (client->suspicion_delay > SUSPICION || !loop_timer_is_active(&client->suspicion))
		start_suspicion(client);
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
	client->peers[0].host = target->host;
	client->peers[1].host = target->backup_host;
	client->peer = client->peers;
	client->pause = FIRST_PAUSE;
	return client;
}

void rpc_client_destroy(struct rpc_client *client)
{
	if (!client)
		return;
	LIST_FOR_EACH(struct question, question, &client->questions, item)
		drop(question);
	hang_up(client, 0);
	loop_timer_stop(client->loop, &client->retry);
	loop_free_later(client->loop, client);
}

const char *rpc_client_local_address(const struct rpc_client *client)
{
	return client->local_address;
}
