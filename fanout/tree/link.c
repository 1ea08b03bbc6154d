/* A link's keys, and the sealing of its frames. */
#include "fanout/tree/link.h"

#include <string.h>

void link_key_early(struct link *link, const struct key *tree_key, Yh__Cipher cipher)
{
	struct bytes context = {link->parent_random, OPENING_RANDOM_SIZE};

	link->down = (struct seal){key_derive(tree_key, "early", context), cipher, 0};
}

void link_key(struct link *link, const struct key *tree_key, const uint8_t *child_random)
{
	uint8_t both[2 * OPENING_RANDOM_SIZE];
	struct bytes context = {both, sizeof(both)};
	Yh__Cipher cipher = link->down.cipher;

	memcpy(both, link->parent_random, OPENING_RANDOM_SIZE);
	memcpy(both + OPENING_RANDOM_SIZE, child_random, OPENING_RANDOM_SIZE);
	link->up = (struct seal){key_derive(tree_key, "up", context), cipher, 0};
	link->down = (struct seal){key_derive(tree_key, "down", context), cipher, 0};
}

void link_send_up(struct link *link, const Yh__Up *up, struct bytes body)
{
	frame_write(&link->stream->output, &link->up, up, body);
	stream_flush(link->stream);
}

void link_send_down(struct link *link, const Yh__Down *down, struct bytes body)
{
	frame_write(&link->stream->output, &link->down, down, body);
	stream_flush(link->stream);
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
	stream_close(TAKE(link->stream));
}
