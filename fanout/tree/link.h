/*
 * One end of a link between a parent and a child: its streams and their keys. Every link has a
 * socket. One that has been upgraded has a verbs stream too, and keeps the socket for the end: the
 * last word travels on it, and a process's death closes it.
 */
#pragma once

#include "fanout/opening.h"
#include "wire/frame.h"

/* A stream with keys of its own, so that frames on the other may overtake its frames. */
struct path {
	struct stream *stream;
	struct seal up, down;
};

/* Why an upgrade has failed, and at which end. */
struct upgrade_failure {
	const char *text;
	bool is_childs;
};

/* Gets the socket's owner, and NULL if the link now sends by verbs. */
typedef void upgrade_settled(void *owner, const struct upgrade_failure *failure);

struct link {
	struct stream *stream; /* the one on which it sends; NULL once closed */
	uint8_t parent_random[OPENING_RANDOM_SIZE];
	struct path socket, verbs;
	bool hears_verbs; /* the peer has switched, and all that it sent before has been read */
	uint64_t carried; /* bytes in the bodies of frames, either way */

	const char *breakage; /* what has gone wrong with verbs since the switch, or NULL */
	bool upgrade_tried;
	upgrade_settled *settled; /* at the parent, while an upgrade is under way */
	struct loop_timer upgrade_deadline;
};

/* Takes a socket's stream, whose handlers serve the whole link. Its `down` is the early key. */
void link_open(struct link *link, struct stream *socket, const uint8_t *parent_random,
	       const struct key *tree_key, Yh__Cipher cipher);
/* Sets both keys, once the child's random value is known. */
void link_key(struct link *link, const struct key *tree_key, const uint8_t *child_random);

/* As frame_take, from whichever path has the next frame. */
int link_take(struct link *link, size_t limit, struct frame *frame, struct path **path);
/* For a link of which nothing more will be taken. */
void link_discard_input(struct link *link);

void link_send_up(struct link *link, const Yh__Up *up, struct bytes body);
void link_send_down(struct link *link, const Yh__Down *down, struct bytes body);
/* For the kinds of frame that say nothing but what they are. */
void link_signal_up(struct link *link, Yh__Up__BodyCase kind);
void link_signal_down(struct link *link, Yh__Down__BodyCase kind);

void link_close(struct link *link);
