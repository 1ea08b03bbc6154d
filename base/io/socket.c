/* A stream over a socket. */
#include "base/io/socket.h"

#include <netinet/tcp.h>
#include <poll.h>

/* A read asks for more each time that it gets all it asked for. */
#define FIRST_READ (2 * KIB)
#define LARGEST_READ (256 * KIB)

struct socket_stream {
	struct stream stream;
	int socket;
	int error; /* why connecting or sending failed */
	size_t read_size;
	struct buffer sending; /* the kernel may be reading it, so `output` collects what is next */
	struct loop_op receive, send;
	struct loop_chore flush, resume;
	struct loop_timer failure;
};

static struct socket_stream *self_of(const struct stream *stream)
{
	return CONTAINER_OF(stream, struct socket_stream, stream);
}

static void on_received(void *owner, int result);
static void on_sent(void *owner, int result);

static void receive(struct socket_stream *self)
{
	uint8_t *room = buffer_reserve(&self->stream.input, self->read_size);

	loop_receive(self->stream.loop, &self->receive, self->socket, room, self->read_size,
		     on_received, self);
}

static void deliver(void *owner)
{
	struct socket_stream *self = owner;

	stream_deliver(&self->stream);
	if (!self->stream.closed)
		receive(self);
}

static void on_received(void *owner, int result)
{
	struct socket_stream *self = owner;

	if (result <= 0) {
		self->stream.end(self->stream.owner, self->error ? self->error : result);
		return;
	}
	if ((size_t)result == self->read_size)
		self->read_size = MIN(4 * self->read_size, LARGEST_READ);
	buffer_commit(&self->stream.input, result);
	deliver(self);
}

static void send_more(void *owner)
{
	struct socket_stream *self = owner;

	if (self->error) {
		buffer_clear(&self->stream.output);
		return;
	}
	if (loop_op_is_active(&self->send))
		return;
	if (!buffer_size(&self->sending))
		buffer_swap(&self->sending, &self->stream.output);
	self->stream.in_flight = buffer_size(&self->sending);
	if (self->stream.in_flight)
		loop_send(self->stream.loop, &self->send, self->socket, buffer_data(&self->sending),
			  self->stream.in_flight, on_sent, self);
}

static void on_sent(void *owner, int result)
{
	struct socket_stream *self = owner;

	if (result < 0) {
		/* The reading side reports it, after whatever the peer said last. */
		self->error = result;
		shutdown(self->socket, SHUT_RD);
		return;
	}
	buffer_consume(&self->sending, result);
	send_more(self);
	if (!self->stream.in_flight && self->stream.drained)
		self->stream.drained(self->stream.owner);
}

static void flush(struct stream *stream)
{
	struct socket_stream *self = self_of(stream);

	loop_defer(stream->loop, &self->flush, send_more, self);
}

/* A failure is left for the ordinary send to meet. */
static struct bytes send_through(struct stream *stream, struct bytes more)
{
	struct socket_stream *self = self_of(stream);
	size_t queued = buffer_size(&stream->output);
	struct iovec parts[] = {{buffer_data(&stream->output), queued},
				{(void *)more.data, more.size}};
	struct msghdr message = {.msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts)};

	if (self->error || stream->in_flight || queued >= STREAM_LONG_WRITE)
		return more;
	ssize_t result = sendmsg(self->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
	size_t sent = MAX(result, 0), of_queued = MIN(sent, queued);

	buffer_consume(&stream->output, of_queued);
	return (struct bytes){more.data + (sent - of_queued), more.size - (sent - of_queued)};
}

static bool send_now(int socket, const struct buffer *buffer)
{
	size_t size = buffer_size(buffer);

	return !size || send(socket, buffer_data(buffer), size, MSG_DONTWAIT | MSG_NOSIGNAL) ==
				(ssize_t)size;
}

static void close_stream(struct stream *stream)
{
	struct socket_stream *self = self_of(stream);
	struct loop *loop = stream->loop;
	int sent = loop_cancel(loop, &self->send);

	if (sent > 0)
		buffer_consume(&self->sending, sent);
	if (!self->error && send_now(self->socket, &self->sending))
		send_now(self->socket, &stream->output);
	loop_cancel(loop, &self->receive);
	loop_undefer(loop, &self->flush);
	loop_undefer(loop, &self->resume);
	loop_timer_stop(loop, &self->failure);
	close_fd(&self->socket);
	stream->closed = true;
	buffer_release(&self->sending);
	buffer_release(&stream->output);
	loop_free_later(loop, stream->input.memory);
	loop_free_later(loop, self);
}

static struct socket_stream *create(struct loop *loop, int socket)
{
	static const struct stream_ops ops = {
		.flush = flush, .close = close_stream, .send_through = send_through};
	struct socket_stream *self = NEW(struct socket_stream);

	self->stream.ops = &ops;
	self->stream.loop = loop;
	self->socket = socket;
	self->read_size = FIRST_READ;
	return self;
}

struct stream *socket_stream(struct loop *loop, int socket)
{
	struct socket_stream *self = create(loop, socket);

	receive(self);
	return &self->stream;
}

struct stream *socket_resume(struct loop *loop, int socket, struct bytes unread)
{
	struct socket_stream *self = create(loop, socket);

	buffer_append(&self->stream.input, unread.data, unread.size);
	loop_defer(loop, &self->resume, deliver, self);
	return &self->stream;
}

static void report_failure(void *owner)
{
	struct socket_stream *self = owner;

	self->stream.end(self->stream.owner, self->error);
}

struct stream *socket_dial(struct loop *loop, const union address *address)
{
	int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
	    (connect(fd, &address->any, sizeof(*address)) == 0 || errno == EINPROGRESS))
		return socket_stream(loop, fd);
	int error = -errno;
	struct socket_stream *self = create(loop, fd);

	self->error = error;
	loop_timer_start(loop, &self->failure, 0, report_failure, self);
	return &self->stream;
}

int socket_of(const struct stream *stream)
{
	return self_of(stream)->socket;
}

bool socket_has_hung_up(const struct stream *stream)
{
	return poll(&(struct pollfd){.fd = socket_of(stream), .events = POLLRDHUP}, 1, 0) > 0;
}
