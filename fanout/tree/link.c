/* A link's keys, the sealing of its frames, and the path that each takes. */
#include "fanout/tree/link.h"

#include <string.h>

void link_open(struct link *link, struct stream *socket, const uint8_t *parent_random,
	       const struct key *tree_key, Yh__Cipher cipher)
{
	struct bytes context = {parent_random, OPENING_RANDOM_SIZE};

	link->stream = link->socket.stream = socket;
	memcpy(link->parent_random, parent_random, OPENING_RANDOM_SIZE);
	link->socket.down = (struct seal){key_derive(tree_key, "early", context), cipher, 0};
}

void link_key(struct link *link, const struct key *tree_key, const uint8_t *child_random)
{
	uint8_t both[2 * OPENING_RANDOM_SIZE];
	struct bytes context = {both, sizeof(both)};
	Yh__Cipher cipher = link->socket.down.cipher;

	memcpy(both, link->parent_random, OPENING_RANDOM_SIZE);
	memcpy(both + OPENING_RANDOM_SIZE, child_random, OPENING_RANDOM_SIZE);
	link->socket.up = (struct seal){key_derive(tree_key, "up", context), cipher, 0};
	link->socket.down = (struct seal){key_derive(tree_key, "down", context), cipher, 0};
}

/* Outside its own `readable` a socket's input has no whole frame, so this leaves it alone. */
int link_take(struct link *link, size_t limit, struct frame *frame, struct path **path)
{
	int result = frame_take(&link->socket.stream->input, limit, frame);

	*path = &link->socket;
	if (result == 0 && link->hears_verbs) {
		result = frame_take(&link->verbs.stream->input, limit, frame);
		*path = &link->verbs;
	}
	if (result > 0)
		link->carried += frame->body.size;
	return result;
}

void link_discard_input(struct link *link)
{
	buffer_clear(&link->socket.stream->input);
	if (link->verbs.stream)
		buffer_clear(&link->verbs.stream->input);
}

static struct path *sending_path(struct link *link)
{
	return link->stream == link->socket.stream ? &link->socket : &link->verbs;
}

void link_send_up(struct link *link, const Yh__Up *up, struct bytes body)
{
	struct path *path = sending_path(link);

	frame_send_with(path->stream, &path->up, up, body);
	link->carried += body.size;
}

/* The link is closed right after a last word, which only a socket would still deliver. */
void link_send_down(struct link *link, const Yh__Down *down, struct bytes body)
{
	bool is_last = down->body_case == YH__DOWN__BODY_CLOSE ||
		       down->body_case == YH__DOWN__BODY_DISMISS;
	struct path *path = is_last ? &link->socket : sending_path(link);

	frame_send_with(path->stream, &path->down, down, body);
	link->carried += body.size;
}

void link_signal_up(struct link *link, Yh__Up__BodyCase kind)
{
	Yh__Signal signal = YH__SIGNAL__INIT;
	Yh__Up up = YH__UP__INIT;

	up.body_case = kind;
	up.alive = &signal; /* the union's other signals with it */
	link_send_up(link, &up, (struct bytes){0});
}

void link_signal_down(struct link *link, Yh__Down__BodyCase kind)
{
	Yh__Signal signal = YH__SIGNAL__INIT;
	Yh__Down down = YH__DOWN__INIT;

	down.body_case = kind;
	down.probe = &signal;
	link_send_down(link, &down, (struct bytes){0});
}

void link_close(struct link *link)
{
	if (!link->stream)
		return;
	loop_timer_stop(link->stream->loop, &link->upgrade_deadline);
	stream_close(link->socket.stream);
	stream_close(link->verbs.stream);
	*link = (struct link){0};
}
