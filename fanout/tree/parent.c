/* The links upward: starting a member, following its parent, and changing parent. */
#include <string.h>

#include "fanout/tree/state.h"
#include "wire/limits.h"

static void drop(struct uplink *uplink)
{
	struct tree *tree = uplink->tree;

	if (tree->parent == uplink)
		tree->parent = NULL;
	link_close(&uplink->link);
	loop_timer_stop(tree->setup.loop, &uplink->deadline);
	list_remove(&tree->uplinks, &uplink->item);
	loop_free_later(tree->setup.loop, uplink);
}

void parent_release(struct tree *tree)
{
	LIST_FOR_EACH(struct uplink, uplink, &tree->uplinks, item)
		drop(uplink);
	loop_timer_stop(tree->setup.loop, &tree->orphaned);
}

/* `closing` takes the subtree along. */
static void end(struct tree *tree, bool closing)
{
	tree->closing = closing;
	parent_release(tree);
	tree->setup.handlers->ended(tree->setup.owner);
}

static void on_unadopted(void *owner)
{
	end(owner, true);
}

void parent_await(struct tree *tree, int64_t patience)
{
	loop_timer_start(tree->setup.loop, &tree->orphaned, patience, on_unadopted, tree);
}

static void on_end(void *owner, int error UNUSED)
{
	struct uplink *uplink = owner;
	struct tree *tree = uplink->tree;
	bool was_parent = tree->parent == uplink;

	drop(uplink);
	if (was_parent && uplink->garbled)
		end(tree, false); /* it has dismissed us, unheard */
	else if (was_parent && uplink->sender == 0)
		end(tree, true); /* nobody is above the root */
	else if (was_parent)
		parent_await(tree, 2 * tree->patience);
}

static void on_deadline(void *owner)
{
	on_end(owner, -ETIMEDOUT);
}

/* The other end hangs up. Were we to, the word might be lost behind output, and we taken for dead.
 */
static void leave(struct uplink *uplink)
{
	struct tree *tree = uplink->tree;

	link_signal_up(&uplink->link, YH__UP__BODY_LEAVING);
	uplink->left = true;
	loop_timer_start(tree->setup.loop, &uplink->deadline, tree->patience, on_deadline, uplink);
}

static bool is_better(const struct uplink *uplink)
{
	const struct uplink *parent = uplink->tree->parent;

	return !parent || uplink->sender <= parent->sender;
}

static void make_parent(struct uplink *uplink)
{
	struct tree *tree = uplink->tree;

	if (tree->parent)
		leave(tree->parent);
	tree->parent = uplink;
	loop_timer_stop(tree->setup.loop, &uplink->deadline);
	loop_timer_stop(tree->setup.loop, &tree->orphaned);
	downward_meet_parent(tree);
	upward_meet_parent(tree);
	gather_meet_parent(tree);
	LIST_FOR_EACH(struct child, child, &tree->children, item)
		child->departure_told = false;
}

static int learn_place(struct tree *tree, const Yh__Start *start)
{
	AUTO(hostlist) nodes = NULL;

	if (hostlist_parse(start->nodes, &nodes, NULL) < 0 || start->first >= start->end ||
	    start->end > hostlist_count(nodes) || start->patience <= 0 ||
	    !shape_is_valid(start->shape, hostlist_count(nodes)) ||
	    start->patience > INT32_MAX * SECOND)
		return -EBADMSG;
	tree->started = true;
	tree->expression = xstrdup(start->nodes);
	tree->nodes = TAKE(nodes);
	tree->subtree = (struct range){start->first, start->end};
	tree->shape = message_copy(start->shape);
	tree->patience = tree->first_patience = start->patience;
	if (start->end - start->first > 1)
		buffer_append(&tree->payload, start->payload.data, start->payload.len);
	return 0;
}

static void answer(struct uplink *uplink)
{
	Yh__Answer message = YH__ANSWER__INIT;
	uint8_t random[OPENING_RANDOM_SIZE];

	seal_random(random, sizeof(random));
	message.body_case = YH__ANSWER__BODY_RANDOM;
	message.random = (ProtobufCBinaryData){sizeof(random), random};
	frame_send(uplink->link.stream, NULL, &message);
	link_key(&uplink->link, &uplink->tree->setup.key, random);
	uplink->keyed = true;
}

static int take_start(struct uplink *uplink, const struct frame *frame)
{
	AUTO_MESSAGE Yh__Start *start =
		frame_open(frame, &uplink->link.down, &yh__start__descriptor);
	struct tree *tree = uplink->tree;
	bool first = !tree->started;

	if (!start || (first && learn_place(tree, start) < 0))
		return -EBADMSG;
	if (first)
		children_call(tree);
	uplink->sender = start->sender;
	answer(uplink);
	if (first) {
		make_parent(uplink);
		tree->setup.handlers->started(tree->setup.owner, field_bytes(start->payload));
	} else if (is_better(uplink)) {
		link_signal_up(&uplink->link, YH__UP__BODY_JOINING);
	} else {
		leave(uplink);
	}
	return 0;
}

static int obey(struct tree *tree, const Yh__Down *down, struct bytes body)
{
	switch (down->body_case) {
	case YH__DOWN__BODY_RECORD:
		return downward_take_record(tree, down->record, body);
	case YH__DOWN__BODY_ACK:
		return upward_take_ack(tree, down->ack);
	case YH__DOWN__BODY_PROBE:
		link_signal_up(&tree->parent->link, YH__UP__BODY_ALIVE);
		return 0;
	case YH__DOWN__BODY_CLOSE:
	case YH__DOWN__BODY_DISMISS:
		end(tree, down->body_case == YH__DOWN__BODY_CLOSE);
		return 0;
	default: /* from a later release */
		return 0;
	}
}

static int take_down(struct uplink *uplink, const struct frame *frame)
{
	AUTO_MESSAGE Yh__Down *down = frame_open(frame, &uplink->link.down, &yh__down__descriptor);

	if (!down)
		return -EBADMSG;
	if (uplink->left)
		return 0;
	if (uplink != uplink->tree->parent) {
		if (!is_better(uplink)) {
			leave(uplink);
			return 0;
		}
		make_parent(uplink);
	}
	return obey(uplink->tree, down, frame->body);
}

/* The parent hangs up, as in `leave`, once it has heard why. */
static void complain(struct uplink *uplink)
{
	if (uplink != uplink->tree->parent) {
		drop(uplink);
		return;
	}
	link_signal_up(&uplink->link, YH__UP__BODY_GARBLED);
	uplink->garbled = true;
	loop_timer_start(uplink->tree->setup.loop, &uplink->deadline, uplink->tree->first_patience,
			 on_deadline, uplink);
}

static void on_readable(void *owner)
{
	struct uplink *uplink = owner;
	struct stream *stream = uplink->link.stream;
	struct frame frame;

	tree_wake(uplink->tree);
	while (!stream->closed && !uplink->garbled) {
		int result = frame_take(&stream->input, TREE_FRAME_LIMIT, &frame);

		if (result == 0)
			return;
		if (result > 0)
			result = uplink->keyed ? take_down(uplink, &frame)
					       : take_start(uplink, &frame);
		if (result < 0)
			complain(uplink);
	}
	buffer_clear(&stream->input);
}

void parent_offer(struct tree *tree, const Yh__Opening *opening, struct stream *stream)
{
	struct uplink *uplink = NEW(struct uplink);

	uplink->tree = tree;
	uplink->link.stream = stream;
	memcpy(uplink->link.parent_random, opening->random.data, OPENING_RANDOM_SIZE);
	link_key_early(&uplink->link, &tree->setup.key, opening->cipher);
	stream->readable = on_readable;
	stream->end = on_end;
	stream->owner = uplink;
	list_append(&tree->uplinks, &uplink->item);
	loop_timer_start(tree->setup.loop, &uplink->deadline, tree->first_patience, on_deadline,
			 uplink);
}
