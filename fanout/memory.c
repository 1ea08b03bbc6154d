/* The in-memory transport. */
#include "fanout/memory.h"

enum { NANOSECONDS_PER_TICK = 1000 };

struct end {
	struct stream stream;
	struct end *peer;	  /* NULL once that has closed */
	struct memory_host *host; /* or NULL */
	int64_t latency;
	int64_t handshake; /* a further delay for the next packet */
	bool paused;
	struct list arriving;
	struct loop_timer arrival;
};

/* Without bytes, it is the end of the stream. */
struct packet {
	struct list_item item;
	int64_t due; /* of its first byte; once it is `admitted` to the host's link, of its last */
	bool admitted;
	struct buffer bytes;
};

static struct end *end_of(struct stream *stream)
{
	return CONTAINER_OF(stream, struct end, stream);
}

static int64_t nanoseconds_now(const struct loop *loop)
{
	return loop_now(loop) * NANOSECONDS_PER_TICK;
}

static int64_t to_ticks(int64_t nanoseconds)
{
	return (nanoseconds + NANOSECONDS_PER_TICK - 1) / NANOSECONDS_PER_TICK;
}

static int64_t nanoseconds_on_link(const struct memory_host *host, size_t size)
{
	return host->rate ? size * SECOND * NANOSECONDS_PER_TICK / host->rate : 0;
}

/* Takes a turn on the host's link, and returns when the first byte leaves. */
static int64_t book_output(const struct loop *loop, struct memory_host *host, size_t size)
{
	int64_t start = MAX(nanoseconds_now(loop), MAX(host->processor_free, host->output_free));

	host->sent += size;
	host->output_free = start + nanoseconds_on_link(host, size);
	return to_ticks(start);
}

/* Likewise inwards, and returns when the last byte is in. */
static int64_t book_input(const struct loop *loop, struct memory_host *host, size_t size)
{
	host->received += size;
	host->input_free =
		MAX(nanoseconds_now(loop), host->input_free) + nanoseconds_on_link(host, size);
	return to_ticks(host->input_free);
}

static void discard(struct end *end, struct packet *packet)
{
	list_remove(&end->arriving, &packet->item);
	buffer_release(&packet->bytes);
	free(packet);
}

static void on_arrival(void *owner);

static void await_arrival(struct end *end)
{
	struct packet *next = LIST_FIRST_OF(&end->arriving, struct packet, item);
	struct loop *loop = end->stream.loop;

	if (next && !end->paused)
		loop_timer_start(loop, &end->arrival, next->due - loop_now(loop), on_arrival, end);
	else
		loop_timer_stop(loop, &end->arrival);
}

static void on_arrival(void *owner)
{
	struct end *end = owner;
	struct packet *packet = LIST_FIRST_OF(&end->arriving, struct packet, item);
	size_t size = buffer_size(&packet->bytes);

	if (end->host && !packet->admitted) {
		packet->admitted = true;
		packet->due = book_input(end->stream.loop, end->host, size);
		await_arrival(end);
		return;
	}
	buffer_append(&end->stream.input, buffer_data(&packet->bytes), size);
	discard(end, packet);
	await_arrival(end);
	if (size)
		stream_deliver(&end->stream);
	else
		end->stream.end(end->stream.owner, 0);
}

/* Moves all the output, even if there is none, into a packet for the peer. */
static void transmit(struct end *end)
{
	struct packet *packet = NEW(struct packet);
	const struct loop *loop = end->stream.loop;
	size_t size = buffer_size(&end->stream.output);
	int64_t leaves = end->host ? book_output(loop, end->host, size) : loop_now(loop);

	packet->due = leaves + end->handshake + end->latency;
	end->handshake = 0;
	buffer_swap(&packet->bytes, &end->stream.output);
	list_append(&end->peer->arriving, &packet->item);
	await_arrival(end->peer);
}

static void flush(struct stream *stream)
{
	struct end *end = end_of(stream);

	if (end->peer && !end->paused && buffer_size(&stream->output))
		transmit(end);
}

static void close_end(struct stream *stream)
{
	struct end *end = end_of(stream);

	flush(stream);
	buffer_release(&stream->output);
	if (end->peer) {
		transmit(end);
		end->peer->peer = NULL;
	}
	LIST_FOR_EACH(struct packet, packet, &end->arriving, item)
		discard(end, packet);
	loop_timer_stop(stream->loop, &end->arrival);
	stream->closed = true;
	loop_free_later(stream->loop, stream->input.memory);
	loop_free_later(stream->loop, end);
}

void memory_connect(struct loop *loop, int64_t latency, struct stream **caller,
		    struct stream **called)
{
	static const struct stream_ops ops = {.flush = flush, .close = close_end};
	struct end *ends[] = {NEW(struct end), NEW(struct end)};

	for (int i = 0; i < 2; i++) {
		ends[i]->stream = (struct stream){.ops = &ops, .loop = loop};
		ends[i]->peer = ends[1 - i];
		ends[i]->latency = latency;
	}
	*caller = &ends[0]->stream;
	*called = &ends[1]->stream;
}

void memory_call(struct loop *loop, int64_t latency, struct memory_host *from,
		 struct memory_host *to, struct stream **caller, struct stream **called)
{
	memory_connect(loop, latency, caller, called);
	end_of(*caller)->host = from;
	end_of(*caller)->handshake = 2 * latency;
	end_of(*called)->host = to;
}

int64_t memory_work(struct loop *loop, struct memory_host *host, int64_t time)
{
	host->processor_free =
		MAX(nanoseconds_now(loop), host->processor_free) + time * NANOSECONDS_PER_TICK;
	return to_ticks(host->processor_free) - loop_now(loop);
}

void memory_pause(struct stream *stream, bool paused)
{
	end_of(stream)->paused = paused;
	await_arrival(end_of(stream));
	flush(stream);
}
