/* The controller's end of its callers' connections. */
#include "wire/rpc/server.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/io/worker.h"
#include "base/log.h"
#include "wire/frame.h"
#include "wire/rpc/auth.h"

/* A caller that asks on without reading its replies is dropped at this backlog. */
#define BACKLOG_LIMIT (2 * RPC_REPLY_LIMIT)

/* Callers who are yet to be authenticated. Beyond this, each new one displaces the oldest. */
enum { MOST_STRANGERS = 4096 };

/* The connections of one user. */
struct patronage {
	uid_t uid;
	uint32_t count;
};

struct rpc_server {
	struct loop *loop;
	struct rpc_server_options options;
	const struct rpc_server_handlers *handlers;
	void *owner;
	struct acceptor *acceptor;
	struct worker *munge;
	struct list strangers, sessions;
	uint32_t stranger_count;
	uint32_t quarter; /* of the descriptors: the most for strangers, and for an ordinary user */
	struct patronage *users;
	size_t user_count, user_capacity;
};

enum phase { AWAITING_HELLO, DECODING, SERVING, CLOSED };

struct rpc_session {
	struct list_item item;
	struct rpc_server *server;
	enum phase phase;
	struct stream *stream;
	struct loop_timer deadline;
	struct rpc_caller caller;
	struct auth_seals seals;
	struct buffer early;	  /* requests that came while the hello was being decoded */
	atomic_bool is_abandoned; /* so that munged is spared its hello */
	void *slot;
};

/* A hello on its way through munged. */
struct decoding {
	struct worker_task task;
	struct rpc_session *session;
	const char *munge_socket;
	Yh__Hello *hello;
	struct key key;
	uid_t uid;
	gid_t gid;
	int result;
	struct error error;
};

static struct patronage *find_user(struct rpc_server *server, uid_t uid)
{
	for (size_t i = 0; i < server->user_count; i++)
		if (server->users[i].uid == uid)
			return &server->users[i];
	RESERVE(server->users, server->user_capacity, server->user_count + 1);
	server->users[server->user_count] = (struct patronage){.uid = uid};
	return &server->users[server->user_count++];
}

static void unlist(struct rpc_session *session, bool is_known)
{
	struct rpc_server *server = session->server;
	struct patronage *user = is_known ? find_user(server, session->caller.uid) : NULL;

	list_remove(user ? &server->sessions : &server->strangers, &session->item);
	if (!user)
		server->stranger_count--;
	else if (--user->count == 0)
		*user = server->users[--server->user_count];
}

static void close_session(struct rpc_session *session)
{
	struct rpc_server *server = session->server;
	enum phase phase = session->phase;

	session->phase = CLOSED;
	if (phase == SERVING)
		server->handlers->closed(server->owner, session);
	unlist(session, phase == SERVING);
	session->is_abandoned = true;
	loop_timer_stop(server->loop, &session->deadline);
	stream_close(TAKE(session->stream));
	loop_free_later(server->loop, session->early.memory);
	if (phase != DECODING) /* or else when the decoding comes back */
		loop_free_later(server->loop, session);
}

static void refuse(struct rpc_session *session, int code, const char *text)
{
	Yh__Failure failure = YH__FAILURE__INIT;
	char address[ADDRESS_TEXT_SIZE];

	log_error("refused a caller at %s: %s", address_format(&session->caller.address, address),
		  text);
	failure.code = code;
	failure.text = (char *)text;
	frame_send(session->stream, NULL, &failure);
	close_session(session);
}

static void serve_frame(struct rpc_session *session, const struct frame *frame)
{
	struct rpc_server *server = session->server;
	AUTO_MESSAGE Yh__Request *request =
		frame_open(frame, &session->seals.requests, &yh__request__descriptor);

	if (!request || request->token.len != RPC_TOKEN_SIZE)
		refuse(session, EBADMSG, "The request is damaged, or is not the caller's");
	else if (buffer_size(&session->stream->output) > BACKLOG_LIMIT)
		refuse(session, ENOBUFS, "The caller does not read its replies");
	else
		server->handlers->request(server->owner, session, request);
}

/* Takes a frame, or refuses the caller if the next is too long. */
static bool take_frame(struct rpc_session *session, struct buffer *input, size_t limit,
		       struct frame *frame)
{
	int taken = frame_take(input, limit, frame);
	struct error error;

	if (taken < 0) {
		error_set(&error, "The request is longer than the limit of %zu KiB", limit / KIB);
		refuse(session, EMSGSIZE, error.text);
	}
	return taken > 0;
}

static void serve(struct rpc_session *session, struct buffer *input)
{
	struct frame frame;

	while (session->phase == SERVING && take_frame(session, input, RPC_REQUEST_LIMIT, &frame))
		serve_frame(session, &frame);
}

static void decode(struct worker_task *task)
{
	struct decoding *decoding = CONTAINER_OF(task, struct decoding, task);

	if (decoding->session->is_abandoned)
		return;
	decoding->result =
		auth_decode(decoding->munge_socket, decoding->hello->munge, &decoding->key,
			    &decoding->uid, &decoding->gid, &decoding->error);
}

static void turn_away(struct rpc_session *session, struct decoding *decoding)
{
	struct rpc_server *server = session->server;

	if (decoding->result == -EACCES && decoding->hello->node)
		server->handlers->node_refused(server->owner, decoding->hello->node,
					       decoding->error.text);
	error_prefix(&decoding->error, "Authentication failed at the controller");
	refuse(session, EACCES, decoding->error.text);
}

/* Returns false if the caller has been refused. */
static bool welcome(struct rpc_session *session, uid_t uid)
{
	struct rpc_server *server = session->server;
	struct patronage *user = find_user(server, uid);
	struct error error;

	if (uid != 0 && uid != geteuid() && user->count >= server->quarter) {
		error_set(&error, "A user may have %u connections to the controller at once",
			  server->quarter);
		refuse(session, EMFILE, error.text);
		return false;
	}
	user->count++;
	unlist(session, false);
	list_append(&server->sessions, &session->item);
	return true;
}

static void on_decoded(struct worker_task *task)
{
	AUTO_FREE struct decoding *decoding = CONTAINER_OF(task, struct decoding, task);
	AUTO_MESSAGE Yh__Hello *hello UNUSED = decoding->hello;
	struct rpc_session *session = decoding->session;

	if (session->phase == CLOSED) {
		loop_free_later(session->server->loop, session);
		return;
	}
	session->phase = AWAITING_HELLO;
	if (decoding->result < 0) {
		turn_away(session, decoding);
		return;
	}
	if (!welcome(session, decoding->uid))
		return;
	loop_timer_stop(session->server->loop, &session->deadline);
	session->caller.uid = decoding->uid;
	session->caller.gid = decoding->gid;
	session->seals = auth_seals(&decoding->key);
	session->phase = SERVING;
	serve(session, &session->early);
}

static void take_hello(struct rpc_session *session, const struct frame *frame)
{
	AUTO_MESSAGE Yh__Hello *hello = frame_open(frame, NULL, &yh__hello__descriptor);
	struct error error;

	if (!hello) {
		refuse(session, EBADMSG, "The caller does not speak yhrm's protocol");
		return;
	}
	if (hello->version != WIRE_VERSION) {
		error_set(&error, "The caller speaks protocol version %u, and the controller %u",
			  hello->version, WIRE_VERSION);
		refuse(session, EPROTONOSUPPORT, error.text);
		return;
	}
	struct decoding *decoding = NEW(struct decoding);

	decoding->task = (struct worker_task){.work = decode, .done = on_decoded};
	decoding->session = session;
	decoding->munge_socket = session->server->options.munge_socket;
	decoding->hello = TAKE(hello);
	session->phase = DECODING;
	worker_submit(session->server->munge, &decoding->task);
}

static void on_readable(void *owner)
{
	struct rpc_session *session = owner;
	struct buffer *input = &session->stream->input;
	struct frame frame;

	if (session->phase == AWAITING_HELLO && take_frame(session, input, RPC_HELLO_LIMIT, &frame))
		take_hello(session, &frame);
	if (session->phase != DECODING && session->phase != SERVING)
		return;
	/* The stream's own input may be touched only here, so what has to wait moves out of it. */
	if (session->phase == DECODING || buffer_size(&session->early)) {
		buffer_append(&session->early, buffer_data(input), buffer_size(input));
		buffer_clear(input);
		input = &session->early;
	}
	if (session->phase == DECODING && buffer_size(input) > 2 * RPC_REQUEST_LIMIT)
		refuse(session, EMSGSIZE, "The caller sent too much before it was authenticated");
	serve(session, input);
}

static void on_drained(void *owner)
{
	struct rpc_session *session = owner;

	if (session->phase == SERVING)
		session->server->handlers->drained(session->server->owner, session);
}

static void on_end(void *owner, int error UNUSED)
{
	close_session(owner);
}

static void on_deadline(void *owner)
{
	struct rpc_session *session = owner;

	refuse(session, ETIMEDOUT,
	       session->phase == DECODING
		       ? "Authentication failed at the controller: its munged does not answer"
		       : "The caller did not say who it is in time");
}

/* The wait has two halves, so that a pause of our own uses up only one. */
static void on_half_time(void *owner)
{
	struct rpc_session *session = owner;
	struct rpc_server *server = session->server;

	loop_timer_start(server->loop, &session->deadline, server->options.timeout / 2, on_deadline,
			 session);
}

static void on_accepted(void *owner, int socket)
{
	struct rpc_server *server = owner;
	struct rpc_session *session = NEW(struct rpc_session);

	getpeername(socket, &session->caller.address.any, &(socklen_t){sizeof(union address)});
	session->server = server;
	session->stream = socket_stream(server->loop, socket);
	session->stream->readable = on_readable;
	session->stream->drained = on_drained;
	session->stream->end = on_end;
	session->stream->owner = session;
	if (server->stranger_count >= MIN(server->quarter, MOST_STRANGERS))
		close_session(LIST_FIRST_OF(&server->strangers, struct rpc_session, item));
	server->stranger_count++;
	list_append(&server->strangers, &session->item);
	loop_timer_start(server->loop, &session->deadline, server->options.timeout / 2,
			 on_half_time, session);
}

struct rpc_server *rpc_server_create(struct loop *loop, const struct rpc_server_options *options,
				     const struct rpc_server_handlers *handlers, void *owner)
{
	struct rpc_server *server = NEW(struct rpc_server);
	struct rlimit files = {0};

	getrlimit(RLIMIT_NOFILE, &files);
	server->quarter = MIN(MAX(files.rlim_cur / 4, 1), UINT32_MAX);
	server->loop = loop;
	server->options = *options;
	server->handlers = handlers;
	server->owner = owner;
	server->munge = worker_create(loop);
	socket_keep_alive(options->listener, options->keep_alive); /* its sockets inherit that */
	server->acceptor = acceptor_create(loop, options->listener, on_accepted, server);
	return server;
}

void rpc_server_destroy(struct rpc_server *server)
{
	if (!server)
		return;
	acceptor_destroy(server->acceptor);
	LIST_FOR_EACH(struct rpc_session, session, &server->sessions, item)
		close_session(session);
	LIST_FOR_EACH(struct rpc_session, session, &server->strangers, item)
		close_session(session);
	worker_destroy(server->munge);
	free(server->users);
	free(server);
}

void rpc_server_set_times(struct rpc_server *server, int64_t timeout, uint32_t keep_alive)
{
	server->options.timeout = timeout;
	server->options.keep_alive = keep_alive;
	socket_keep_alive(server->options.listener, keep_alive);
}

const struct rpc_caller *rpc_session_caller(const struct rpc_session *session)
{
	return &session->caller;
}

bool rpc_session_has_hung_up(const struct rpc_session *session)
{
	return socket_has_hung_up(session->stream);
}

void **rpc_session_slot(struct rpc_session *session)
{
	return &session->slot;
}

void rpc_session_reply(struct rpc_session *session, const Yh__Reply *reply)
{
	uint8_t random[AUTH_SALT_SIZE];
	struct bytes salt = {random, session->seals.replies.count ? 0 : sizeof(random)};

	if (session->phase != SERVING)
		return;
	if (salt.size) {
		seal_random(random, sizeof(random));
		auth_salt_replies(&session->seals, salt);
	}
	frame_write(&session->stream->output, &session->seals.replies, reply, salt);
	stream_flush(session->stream);
}

void rpc_session_fail(struct rpc_session *session, uint32_t id, int result, const char *text)
{
	Yh__Failure failure = YH__FAILURE__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	reply.id = id;
	failure.code = -result;
	failure.text = (char *)text;
	reply.body_case = YH__REPLY__BODY_FAILURE;
	reply.failure = &failure;
	rpc_session_reply(session, &reply);
}
