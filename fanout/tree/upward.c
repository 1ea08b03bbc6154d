/*
 * Records from members to the root. Every node on the way keeps a record until the root is done
 * with it. That one acknowledgement is also the flow control: a link carries at most a window of
 * such records, so a slow root holds back the sources, and nobody stops reading a socket.
 */
#include <assert.h>

#include "fanout/tree/state.h"

void tree_send(struct tree *tree, uint32_t tag, struct bytes bytes)
{
	assert(!tree->is_root && bytes.size <= TREE_RECORD_SIZE);
	struct upward *upward = &tree->upward;
	struct record *record =
		record_seal(&upward->source, &tree->setup.key, tree->setup.cipher, bytes);

	record->source = tree->subtree.first;
	record->tag = tag;
	upward->weight_own += record_weight(record);
	queue_push(&upward->queue, record);
	tree->was_full |= upward->weight_own >= TREE_WINDOW;
	tree_wake(tree);
}

/* Frees the oldest record, and credits the link on which it came. */
static void retire(struct upward *upward)
{
	AUTO_FREE struct record *record = queue_pop(&upward->queue);

	if (record->consumed)
		++*record->consumed;
	else
		upward->weight_own -= record_weight(record);
}

void upward_consume(struct tree *tree, size_t count)
{
	struct queue *queue = &tree->upward.queue;

	while (queue->first < queue->end) {
		if (!queue_at(queue, queue->first)->repeated) {
			if (!count)
				break;
			count--;
		}
		retire(&tree->upward);
	}
}

/* After an adoption, a record may come by two ways. Each way keeps the order, and has no gap. */
static int deliver(struct tree *tree, struct record *record, const Yh__Record *message,
		   struct bytes body)
{
	struct upward *upward = &tree->upward;

	if (!upward->expected)
		upward->expected = xcalloc(tree->subtree.end, sizeof(*upward->expected));
	uint64_t *expected = &upward->expected[message->source];

	record->repeated = true; /* so that nobody waits for its consumption, if it fails */
	if (message->sequence < *expected)
		return 0;
	if (message->sequence > *expected ||
	    record_open(message, &tree->setup.key, tree->setup.cipher, &body) < 0)
		return -EBADMSG;
	record->repeated = false;
	++*expected;
	if (tree->setup.handlers->record)
		tree->setup.handlers->record(tree->setup.owner, message->tag, body);
	return 0;
}

int upward_take_record(struct child *child, const Yh__Record *message, struct bytes body)
{
	struct tree *tree = child->tree;

	if (message->source < child->subtree.first || message->source >= child->subtree.end)
		return -EBADMSG;
	struct record *record = record_copy(message, tree->is_root ? (struct bytes){0} : body);

	if (!record)
		return -EBADMSG;
	record->consumed = &child->consumed;
	queue_push(&tree->upward.queue, record);
	return tree->is_root ? deliver(tree, record, message, body) : 0;
}

int upward_take_ack(struct tree *tree, uint64_t count)
{
	struct upward *upward = &tree->upward;

	if (count > upward->sent - upward->link_base)
		return -EBADMSG;
	while (upward->queue.first < upward->link_base + count) {
		upward->weight_sent -= record_weight(queue_at(&upward->queue, upward->queue.first));
		retire(upward);
	}
	return 0;
}

void upward_meet_parent(struct tree *tree)
{
	struct upward *upward = &tree->upward;

	upward->sent = upward->link_base = upward->queue.first;
	upward->weight_sent = 0;
}

static void forward(struct tree *tree)
{
	struct upward *upward = &tree->upward;

	while (upward->sent < upward->queue.end && upward->weight_sent < TREE_WINDOW) {
		const struct record *record = queue_at(&upward->queue, upward->sent++);
		Yh__Record message = record_message(record);
		Yh__Up up = YH__UP__INIT;

		up.body_case = YH__UP__BODY_RECORD;
		up.record = &message;
		link_send_up(&tree->parent->link, &up, record_body(record));
		upward->weight_sent += record_weight(record);
	}
}

void upward_catch_up(struct tree *tree)
{
	if (tree->is_root)
		upward_consume(tree, 0);
	else if (tree->parent)
		forward(tree);
	LIST_FOR_EACH(struct child, child, &tree->children, item) {
		Yh__Down down = YH__DOWN__INIT;

		if (child->phase != CHILD_READY || child->consumed == child->consumed_told)
			continue;
		down.body_case = YH__DOWN__BODY_ACK;
		down.ack = child->consumed_told = child->consumed;
		link_send_down(&child->link, &down, (struct bytes){0});
	}
}
