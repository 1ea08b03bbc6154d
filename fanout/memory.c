/* The in-memory transport. */
#include "fanout/memory.h"

struct end {
	struct stream stream;
	struct end *peer; /* NULL once that has closed */
	int64_t latency;
	bool paused;
	struct list arriving;
	struct loop_timer arrival;
};

/* Without bytes, it is the end of the stream. */
struct packet {
	struct list_item item;
	int64_t due;
	struct buffer bytes;
};

static struct end *end_of(struct stream *stream)
{
	return CONTAINER_OF(stream, struct end, stream);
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

	packet->due = loop_now(end->stream.loop) + end->latency;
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

void memory_pause(struct stream *stream, bool paused)
{
	end_of(stream)->paused = paused;
	await_arrival(end_of(stream));
	flush(stream);
}
