/* One end of a link between a parent and a child: its stream and its keys. */
#pragma once

#include "fanout/opening.h"
#include "wire/frame.h"

struct link {
	struct stream *stream; /* NULL once closed */
	uint8_t parent_random[OPENING_RANDOM_SIZE];
	struct seal up, down;
};

/* Sets `down` to the early key, under which only the Start travels. */
void link_key_early(struct link *link, const struct key *tree_key, Yh__Cipher cipher);
/* Sets both keys, once the child's random value is known. */
void link_key(struct link *link, const struct key *tree_key, const uint8_t *child_random);

void link_send_up(struct link *link, const Yh__Up *up, struct bytes body);
void link_send_down(struct link *link, const Yh__Down *down, struct bytes body);
/* For the kinds of frame that say nothing but what they are. */
void link_signal_up(struct link *link, Yh__Up__BodyCase kind);
void link_signal_down(struct link *link, Yh__Down__BodyCase kind);

void link_close(struct link *link);
