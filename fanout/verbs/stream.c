/* A verbs stream's life: connecting through rdma_cm, and serving its queues from the event loop. */
#include "fanout/verbs/stream.h"

#include <fcntl.h>

#include "fanout/verbs/bind.h"
#include "fanout/verbs/queues.h"

enum {
	RESOLVE_MILLISECONDS = 2000,
	TRANSPORT_RETRIES = 7, /* the most there can be */
};

struct verbs_stream {
	struct stream stream;
	struct rdma_event_channel *channel;
	struct rdma_cm_id *listener, *id;
	struct queues *queues;
	struct key token;
	uint32_t peers;
	loop_callback *connected;
	bool is_caller, may_send, ended;
	struct error failure;
	struct loop_op events, completions;
	struct loop_chore flush;
};

static struct verbs_stream *self_of(const struct stream *stream)
{
	return CONTAINER_OF(stream, struct verbs_stream, stream);
}

static void stop(struct verbs_stream *self)
{
	self->ended = true;
	loop_cancel(self->stream.loop, &self->events);
	loop_cancel(self->stream.loop, &self->completions);
	loop_undefer(self->stream.loop, &self->flush);
}

static void end_if_failed(struct verbs_stream *self, int result)
{
	if (result == 0 || self->ended)
		return;
	stop(self);
	self->stream.end(self->stream.owner, result == -ESHUTDOWN ? 0 : result);
}

static void send_more(void *owner)
{
	struct verbs_stream *self = owner;

	if (self->ended) {
		buffer_clear(&self->stream.output);
	} else if (self->may_send) {
		int result = queues_send(self->queues, &self->stream.output, &self->failure);

		self->stream.in_flight = queues_in_flight(self->queues);
		end_if_failed(self, result);
	}
}

static void flush(struct stream *stream)
{
	struct verbs_stream *self = self_of(stream);

	loop_defer(stream->loop, &self->flush, send_more, self);
}

/* The owner may close the stream in any callback, which leaves it `ended`. */
void verbs_collect(struct stream *stream)
{
	struct verbs_stream *self = self_of(stream);

	if (self->ended || !self->queues)
		return;
	size_t known = buffer_size(&stream->input);
	bool was_sending = stream->in_flight > 0;
	int result = queues_collect(self->queues, &stream->input, &self->failure);

	stream->in_flight = queues_in_flight(self->queues);
	if (result == 0 && queues_have_heard(self->queues)) {
		self->may_send = true;
		send_more(self); /* first, so that the peer has its credits while the owner works */
		if (!self->ended && self->connected)
			TAKE(self->connected)(stream->owner);
	}
	if (!self->ended && buffer_size(&stream->input) > known)
		stream_deliver(stream);
	end_if_failed(self, result);
	if (!self->ended && was_sending && !stream->in_flight && !buffer_size(&stream->output) &&
	    stream->drained)
		stream->drained(stream->owner);
}

static void on_completions(void *owner, int readable UNUSED)
{
	struct verbs_stream *self = owner;

	loop_await_readable(self->stream.loop, &self->completions, queues_fd(self->queues),
			    on_completions, self);
	verbs_collect(&self->stream);
}

static int attach(struct verbs_stream *self)
{
	loop_await_readable(self->stream.loop, &self->completions, queues_fd(self->queues),
			    on_completions, self);
	return queues_attach(self->queues, self->id, &self->failure);
}

/* Neither end allows a retry for a receiver that is not ready: credits rule that out. */
static int call(struct verbs_stream *self)
{
	struct rdma_conn_param parameters = {
		.private_data = self->token.bytes,
		.private_data_len = KEY_SIZE,
		.retry_count = TRANSPORT_RETRIES,
	};
	int result = queues_create(self->id, self->peers, &self->queues, &self->failure);

	if (result < 0 || (result = attach(self)) < 0)
		return result;
	if (verbs.rdma_connect(self->id, &parameters) < 0)
		return FAIL_ERRNO(&self->failure, "cannot connect");
	return 0;
}

static int answer(struct verbs_stream *self, struct rdma_cm_id *caller, bool has_token)
{
	if (self->id || !has_token) {
		verbs.rdma_reject(caller, NULL, 0);
		verbs.rdma_destroy_id(caller);
		return 0;
	}
	self->id = caller;
	verbs.rdma_destroy_id(TAKE(self->listener));
	int result = attach(self);

	if (result == 0 && verbs.rdma_accept(caller, &(struct rdma_conn_param){0}) < 0)
		return FAIL_ERRNO(&self->failure, "cannot accept the connection");
	return result;
}

/* The fabric pads what a caller sends. */
static bool has_token(const struct verbs_stream *self, const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *request = &event->param.conn;

	return event->event == RDMA_CM_EVENT_CONNECT_REQUEST &&
	       request->private_data_len >= KEY_SIZE &&
	       key_equals(&self->token, (struct bytes){request->private_data, KEY_SIZE});
}

static int take_event(struct verbs_stream *self, struct rdma_cm_event *event)
{
	enum rdma_cm_event_type type = event->event;
	struct rdma_cm_id *id = event->id;
	bool invited = has_token(self, event);

	verbs.rdma_ack_cm_event(event); /* or destroying its id would wait for ever */
	switch (type) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		if (verbs.rdma_resolve_route(id, RESOLVE_MILLISECONDS) < 0)
			return FAIL_ERRNO(&self->failure, "cannot find a route");
		return 0;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		return call(self);
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		return answer(self, id, invited);
	case RDMA_CM_EVENT_ESTABLISHED:
		self->may_send |= self->is_caller; /* on iWARP the caller must speak first */
		flush(&self->stream);
		return 0;
	case RDMA_CM_EVENT_DISCONNECTED:
		verbs_collect(&self->stream);
		return FAIL(&self->failure, ESHUTDOWN, "the connection was closed");
	case RDMA_CM_EVENT_ADDR_CHANGE:
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
		return 0;
	case RDMA_CM_EVENT_ADDR_ERROR:
	case RDMA_CM_EVENT_ROUTE_ERROR:
		return FAIL(&self->failure, EHOSTUNREACH,
			    "no verbs device has a route to the peer");
	default:
		return FAIL(&self->failure, ECONNABORTED, "the verbs connection failed with %s",
			    verbs.rdma_event_str(type));
	}
}

static void on_event(void *owner, int readable UNUSED)
{
	struct verbs_stream *self = owner;
	struct rdma_cm_event *event;

	loop_await_readable(self->stream.loop, &self->events, self->channel->fd, on_event, self);
	if (verbs.rdma_get_cm_event(self->channel, &event) == 0)
		end_if_failed(self, take_event(self, event));
	else if (errno != EAGAIN)
		end_if_failed(self, FAIL_ERRNO(&self->failure, "cannot read a connection event"));
}

/* Destroying a connected id tells the peer. */
static void close_stream(struct stream *stream)
{
	struct verbs_stream *self = self_of(stream);

	stop(self);
	queues_destroy(self->queues);
	if (self->id)
		verbs.rdma_destroy_id(self->id);
	if (self->listener)
		verbs.rdma_destroy_id(self->listener);
	if (self->channel)
		verbs.rdma_destroy_event_channel(self->channel);
	stream->closed = true;
	buffer_release(&stream->output);
	loop_free_later(stream->loop, stream->input.memory);
	loop_free_later(stream->loop, self);
}

static struct verbs_stream *create(struct loop *loop, uint32_t peers)
{
	static const struct stream_ops ops = {.flush = flush, .close = close_stream};
	struct verbs_stream *self = NEW(struct verbs_stream);

	self->stream.ops = &ops;
	self->stream.loop = loop;
	self->peers = peers;
	return self;
}

static int open_channel(struct verbs_stream *self, struct error *error)
{
	int result = verbs_load(error);

	if (result < 0)
		return result;
	self->channel = verbs.rdma_create_event_channel();
	if (!self->channel || fcntl(self->channel->fd, F_SETFL, O_NONBLOCK) < 0)
		return FAIL_ERRNO(error, "cannot open the RDMA connection manager");
	loop_await_readable(self->stream.loop, &self->events, self->channel->fd, on_event, self);
	return 0;
}

/* The buffers are made now, so that a lack of them is known before anyone is asked to call. */
static int start_listening(struct verbs_stream *self, int socket,
			   struct verbs_rendezvous *rendezvous, struct error *error)
{
	int result = open_channel(self, error);

	if (result < 0 ||
	    (result = verbs_bind(self->channel, socket, &self->listener, error)) < 0 ||
	    (result = queues_create(self->listener, self->peers, &self->queues, error)) < 0)
		return result;
	if (verbs.rdma_listen(self->listener, 0) < 0)
		return FAIL_ERRNO(error, "cannot listen");
	seal_random(self->token.bytes, KEY_SIZE);
	rendezvous->token = self->token;
	const union address *address = (const union address *)rdma_get_local_addr(self->listener);

	address_format(address, rendezvous->host);
	rendezvous->port = ntohs(address->v4.sin_port); /* which IPv6 has in the same place */
	return 0;
}

static int start_dialling(struct verbs_stream *self, const struct verbs_rendezvous *rendezvous,
			  struct error *error)
{
	union address address;
	int result = address_resolve(rendezvous->host, rendezvous->port, &address, error);

	if (result < 0 || (result = open_channel(self, error)) < 0)
		return result;
	if (verbs.rdma_create_id(self->channel, &self->id, NULL, RDMA_PS_TCP) < 0 ||
	    verbs.rdma_resolve_addr(self->id, NULL, &address.any, RESOLVE_MILLISECONDS) < 0)
		return FAIL_ERRNO(error, "no verbs device has a route to the peer");
	return 0;
}

static int hand_out(struct verbs_stream *self, int result, struct stream **stream)
{
	if (result == 0)
		*stream = &self->stream;
	else
		close_stream(&self->stream);
	return result;
}

int verbs_listen(const struct stream *socket, uint32_t peers, struct verbs_rendezvous *rendezvous,
		 struct stream **stream, struct error *error)
{
	struct verbs_stream *self = create(socket->loop, peers);

	return hand_out(self, start_listening(self, socket_of(socket), rendezvous, error), stream);
}

int verbs_dial(struct loop *loop, const struct verbs_rendezvous *rendezvous, uint32_t peers,
	       loop_callback *connected, struct stream **stream, struct error *error)
{
	struct verbs_stream *self = create(loop, peers);

	self->token = rendezvous->token;
	self->connected = connected;
	self->is_caller = true;
	return hand_out(self, start_dialling(self, rendezvous, error), stream);
}

const char *verbs_failure(const struct stream *stream)
{
	return self_of(stream)->failure.text;
}
