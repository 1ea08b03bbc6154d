/*
 * The lanes from the root to every node. Each node keeps a record until its whole subtree is done
 * with it, so that it can bring an adopted child up to date. Acknowledgements are sent only where
 * the root asks, a few times per window, so a step that sends little down pays for none.
 */
#include <assert.h>

#include "fanout/tree/state.h"

void tree_broadcast(struct tree *tree, enum tree_lane number, uint32_t tag, struct bytes bytes)
{
	assert(tree->is_root && bytes.size <= TREE_RECORD_SIZE);
	struct lane *lane = &tree->lanes[number];
	struct record *record =
		record_seal(&lane->source, &tree->setup.key, tree->setup.cipher, bytes);

	record->source = number;
	record->tag = tag;
	lane->weight_unmarked += record_weight(record);
	record->wants_ack =
		lane->weight_unmarked >= (number == TREE_BULK ? tree->window : TREE_WINDOW) / 4;
	if (record->wants_ack)
		lane->weight_unmarked = 0;
	queue_push(&lane->queue, record);
	lane->consumed++;
	tree->was_full |= lane->queue.weight >= tree->window && number == TREE_BULK;
	tree_wake(tree);
}

int downward_take_record(struct tree *tree, const Yh__Record *message, struct bytes body)
{
	if (message->source >= TREE_LANES)
		return -EBADMSG;
	struct lane *lane = &tree->lanes[message->source];
	bool is_leaf = tree->subtree.end - tree->subtree.first == 1;
	AUTO_FREE struct record *record = record_copy(message, is_leaf ? (struct bytes){0} : body);

	if (!record || message->sequence != lane->queue.end ||
	    record_open(message, &tree->setup.key, tree->setup.cipher, &body) < 0)
		return -EBADMSG;
	queue_push(&lane->queue, TAKE(record));
	if (message->source != TREE_BULK)
		lane->consumed++;
	tree_wake(tree);
	if (tree->setup.handlers->record)
		tree->setup.handlers->record(tree->setup.owner, message->tag, body);
	return 0;
}

int downward_take_ready(struct child *child, const Yh__Up__Positions *positions)
{
	if (positions->n_lanes < TREE_LANES)
		return -EBADMSG;
	for (int i = 0; i < TREE_LANES; i++) {
		if (positions->lanes[i] < child->tree->lanes[i].queue.first)
			return -ENODATA;
		child->lane_sent[i] = positions->lanes[i];
	}
	return 0;
}

int downward_take_ack(struct child *child, const Yh__Up__Positions *positions)
{
	if (positions->n_lanes < TREE_LANES)
		return -EBADMSG;
	for (int i = 0; i < TREE_LANES; i++)
		child->lane_acked[i] = MIN(positions->lanes[i], child->lane_sent[i]);
	return 0;
}

static void send_positions(struct tree *tree, Yh__Up__BodyCase kind)
{
	Yh__Up__Positions positions = YH__UP__POSITIONS__INIT;
	Yh__Up up = YH__UP__INIT;
	uint64_t counts[TREE_LANES];

	for (int i = 0; i < TREE_LANES; i++) {
		const struct queue *queue = &tree->lanes[i].queue;

		counts[i] = kind == YH__UP__BODY_READY ? queue->end : queue->first;
	}
	positions.n_lanes = TREE_LANES;
	positions.lanes = counts;
	up.body_case = kind;
	up.ack = &positions; /* which is `ready` too */
	link_send_up(&tree->parent->link, &up, (struct bytes){0});
}

void downward_meet_parent(struct tree *tree)
{
	send_positions(tree, YH__UP__BODY_READY);
	for (int i = 0; i < TREE_LANES; i++)
		tree->lanes[i].ack_due = tree->lanes[i].queue.first > 0;
}

bool downward_is_behind(const struct child *child)
{
	for (int i = 0; i < TREE_LANES; i++) {
		if (child->lane_sent[i] < child->tree->lanes[i].queue.end)
			return true;
	}
	return false;
}

/* A socket has the kernel's buffer to keep it busy, and would have to copy whatever it queues. */
static bool is_backed_up(const struct stream *stream)
{
	return buffer_size(&stream->output) + stream->in_flight >=
	       (stream->ops->send_through ? STREAM_LONG_WRITE : TREE_WINDOW);
}

static void forward(struct child *child, int number)
{
	const struct queue *queue = &child->tree->lanes[number].queue;

	while (child->lane_sent[number] < queue->end &&
	       (number == TREE_CONTROL || !is_backed_up(child->link.stream))) {
		const struct record *record = queue_at(queue, child->lane_sent[number]++);
		Yh__Record message = record_message(record);
		Yh__Down down = YH__DOWN__INIT;

		down.body_case = YH__DOWN__BODY_RECORD;
		down.record = &message;
		link_send_down(&child->link, &down, record_body(record));
	}
}

static void catch_up_lane(struct tree *tree, int number)
{
	struct lane *lane = &tree->lanes[number];
	uint64_t done = lane->consumed;

	LIST_FOR_EACH(struct child, child, &tree->children, item) {
		if (child->phase == CHILD_READY)
			forward(child, number);
		if (child->phase != CHILD_GONE)
			done = MIN(done, child->lane_acked[number]);
	}
	while (lane->queue.first < done) {
		AUTO_FREE struct record *record = queue_pop(&lane->queue);

		lane->ack_due |= record->wants_ack;
	}
}

void downward_catch_up(struct tree *tree)
{
	bool ack_due = false;

	for (int i = 0; i < TREE_LANES; i++) {
		catch_up_lane(tree, i);
		ack_due |= tree->lanes[i].ack_due;
		tree->lanes[i].ack_due = false;
	}
	if (ack_due && tree->parent)
		send_positions(tree, YH__UP__BODY_ACK);
}
