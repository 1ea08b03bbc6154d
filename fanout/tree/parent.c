/* The links upward: starting a member, following its parent, and changing parent. */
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

/*
 * We leave the hanging up to the other end. If we closed, LEAVING might be lost behind unsent
 * output, and we would be taken for dead.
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

static void begin(struct uplink *uplink, struct bytes payload)
{
	struct tree *tree = uplink->tree;

	tree->started = true;
	if (tree->subtree.end - tree->subtree.first > 1)
		buffer_append(&tree->payload, payload.data, payload.size);
	children_call(tree);
	make_parent(uplink);
	tree->setup.handlers->started(tree->setup.owner, payload);
}

static void join(struct uplink *uplink, struct bytes payload)
{
	uplink->waiting = false;
	if (!uplink->tree->started)
		begin(uplink, payload);
	else if (is_better(uplink))
		link_signal_up(&uplink->link, YH__UP__BODY_JOINING);
	else
		leave(uplink);
}

static int take_start(struct uplink *uplink, const struct frame *frame)
{
	AUTO_MESSAGE Yh__Start *start =
		frame_open(frame, &uplink->link.socket.down, &yh__start__descriptor);

	if (!start || (!uplink->tree->nodes && start_learn_place(uplink->tree, start) < 0))
		return -EBADMSG;
	uplink->sender = start->sender;
	answer(uplink);
	uplink->waiting = start->transport == YH__TRANSPORT__TRANSPORT_VERBS && is_better(uplink);
	if (!uplink->waiting)
		join(uplink, field_bytes(start->payload));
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

/* Until the payload has come, the sender is not our parent, but it may give up on us. */
static void obey_while_waiting(struct uplink *uplink, const Yh__Down *down)
{
	bool closing = down->body_case == YH__DOWN__BODY_CLOSE;

	if (down->body_case == YH__DOWN__BODY_PAYLOAD)
		join(uplink, field_bytes(down->payload));
	else if (down->body_case == YH__DOWN__BODY_PROBE)
		link_signal_up(&uplink->link, YH__UP__BODY_ALIVE);
	else if ((closing || down->body_case == YH__DOWN__BODY_DISMISS) && is_better(uplink))
		end(uplink->tree, closing);
}

static int take_down(struct uplink *uplink, const struct frame *frame, struct path *path)
{
	AUTO_MESSAGE Yh__Down *down = frame_open(frame, &path->down, &yh__down__descriptor);

	if (!down)
		return -EBADMSG;
	if (uplink->left)
		return 0;
	if (down->body_case == YH__DOWN__BODY_UPGRADE)
		return upgrade_take_from_parent(&uplink->link, down->upgrade,
						tree_link_count(uplink->tree));
	if (uplink->waiting) {
		obey_while_waiting(uplink, down);
		return 0;
	}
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
	const struct stream *socket = uplink->link.socket.stream;
	struct frame frame;
	struct path *path;

	tree_wake(uplink->tree);
	while (!socket->closed && !uplink->garbled) {
		int result = link_take(&uplink->link, TREE_FRAME_LIMIT, &frame, &path);

		if (result == 0)
			return;
		if (result > 0)
			result = uplink->keyed ? take_down(uplink, &frame, path)
					       : take_start(uplink, &frame);
		if (result < 0)
			complain(uplink);
	}
	if (!socket->closed)
		link_discard_input(&uplink->link);
}

void parent_offer(struct tree *tree, const Yh__Opening *opening, struct stream *stream)
{
	struct uplink *uplink = NEW(struct uplink);

	uplink->tree = tree;
	link_open(&uplink->link, stream, opening->random.data, &tree->setup.key, opening->cipher);
	stream->readable = on_readable;
	stream->end = on_end;
	stream->owner = uplink;
	list_append(&tree->uplinks, &uplink->item);
	loop_timer_start(tree->setup.loop, &uplink->deadline, tree->first_patience, on_deadline,
			 uplink);
}
