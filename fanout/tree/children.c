/*
 * The links downward: calling children, watching them, and adopting the children of one that is
 * dead or slow. A subtree never changes, whoever calls its head. A node that two ancestors call
 * keeps the one nearer the root, so bypassing a child that was only slow does no harm.
 */
#include <string.h>

#include "base/log.h"
#include "fanout/tree/state.h"
#include "wire/limits.h"

/* A call that fails is repeated after pauses that double, for about a second and a half. */
#define FIRST_PAUSE (50 * MILLISECOND)
#define LONGEST_PAUSE (800 * MILLISECOND)
/* With TRANSPORT_AUTO, a link that has carried this much is worth the cost of loading verbs. */
#define BULK_SIZE MIB
enum {
	BYPASS_FRACTION = 5, /* of the patience: how long a subtree waits for its head to answer */
	PROBES_PER_PATIENCE = 3,
	UPGRADE_FRACTION = 2, /* likewise, for an upgrade: the child must not give up first */
};

static void adopt(struct tree *tree, struct range subtree);

static void adopt_below(struct tree *tree, struct range below)
{
	for (uint32_t i = 0; i < shape_child_count(tree->shape, below); i++)
		adopt(tree, shape_child(tree->shape, below, i));
}

static void bypass(struct child *child)
{
	if (child->bypassed)
		return;
	child->bypassed = true;
	adopt_below(child->tree, (struct range){child->subtree.first + 1, child->subtree.end});
}

static void hang_up(struct child *child)
{
	child->phase = CHILD_GONE;
	link_close(&child->link);
	loop_timer_stop(child->tree->setup.loop, &child->retry);
	loop_timer_stop(child->tree->setup.loop, &child->deadline);
}

static void lose(struct child *child, const char *cause)
{
	if (child->phase != CHILD_CALLING)
		link_signal_down(&child->link, YH__DOWN__BODY_DISMISS);
	hang_up(child);
	bypass(child);
	tree_contribute_one(child->tree, TREE_LOST, TREE_URGENT,
			    (struct bytes){(const uint8_t *)cause, strlen(cause)}, child->node);
}

static void lose_to_silence(struct child *child, int64_t patience)
{
	struct error cause;

	error_set(&cause, "no answer in %g s", (double)patience / SECOND);
	lose(child, cause.text);
}

static void dial(void *owner);

static void try_again(struct child *child, const char *cause)
{
	link_close(&child->link);
	if (child->pause > LONGEST_PAUSE) {
		lose(child, cause);
		return;
	}
	loop_timer_start(child->tree->setup.loop, &child->retry, child->pause, dial, child);
	child->pause *= 2;
	bypass(child);
}

static void on_end(void *owner, int error)
{
	struct child *child = owner;
	const char *cause = error ? strerror(-error) : "it closed the connection";

	if (child->link.breakage)
		cause = child->link.breakage;
	upgrade_collect(&child->link);
	if (child->phase == CHILD_CALLING)
		try_again(child, cause);
	else if (child->phase != CHILD_GONE)
		lose(child,
		     error == -ECONNRESET || error == -EPIPE ? "it closed the connection" : cause);
}

static void on_probing(void *owner)
{
	struct tree *tree = owner;
	bool any = false;

	/* Counting probes rather than time, a parent that was itself stopped blames nobody. */
	LIST_FOR_EACH(struct child, child, &tree->children, item) {
		if (child->phase == CHILD_CALLING || child->phase == CHILD_GONE)
			continue;
		if (++child->probes == PROBES_PER_PATIENCE)
			lose_to_silence(child, tree->patience);
		else
			link_signal_down(&child->link, YH__DOWN__BODY_PROBE);
		any = true;
	}
	if (any)
		loop_timer_start(tree->setup.loop, &tree->probing,
				 tree->patience / PROBES_PER_PATIENCE, on_probing, tree);
}

static void start_probing(struct tree *tree)
{
	loop_timer_start(tree->setup.loop, &tree->probing, tree->patience / PROBES_PER_PATIENCE,
			 on_probing, tree);
}

void children_set_patience(struct tree *tree, int64_t patience)
{
	if (patience == tree->patience)
		return;
	tree->patience = patience;
	if (loop_timer_is_active(&tree->probing))
		start_probing(tree);
}

/* The cause names no node, so that all which share it share a line. */
static void lose_to_verbs(struct child *child, const struct upgrade_failure *failure)
{
	struct error cause;

	error_set(&cause, "%s: %s",
		  failure->is_childs ? "it cannot use verbs"
				     : "its parent cannot reach it by verbs",
		  failure->text);
	lose(child, cause.text);
}

static void on_upgraded(void *owner, const struct upgrade_failure *failure)
{
	struct child *child = owner;
	bool is_required = child->tree->transport == YH__TRANSPORT__TRANSPORT_VERBS;
	char name[HOST_NAME_SIZE];

	hostlist_name(child->tree->nodes, child->node, name);
	tree_wake(child->tree);
	if (!failure)
		log_verbose("the link to %s is on verbs", name);
	else if (!is_required)
		log_verbose("the link to %s stays on TCP: %s: %s", name,
			    failure->is_childs ? name : "this host", failure->text);
	if (is_required && failure)
		lose_to_verbs(child, failure);
	else if (is_required)
		start_send_payload(child);
}

static void upgrade_if_due(struct child *child)
{
	Yh__Transport transport = child->tree->transport;
	bool is_due =
		transport == YH__TRANSPORT__TRANSPORT_VERBS ||
		(transport == YH__TRANSPORT__TRANSPORT_AUTO && child->link.carried >= BULK_SIZE);

	if (is_due && !child->link.upgrade_tried && child->phase != CHILD_CALLING)
		upgrade_begin(&child->link, child->tree->first_patience / UPGRADE_FRACTION,
			      on_upgraded);
}

static int take_answer(struct child *child, const struct frame *frame)
{
	AUTO_MESSAGE Yh__Answer *answer = frame_open(frame, NULL, &yh__answer__descriptor);
	struct tree *tree = child->tree;

	if (answer && answer->body_case == YH__ANSWER__BODY_REFUSAL) {
		(answer->refusal->transient ? try_again : lose)(child, answer->refusal->text);
		return 0;
	}
	if (!answer || answer->body_case != YH__ANSWER__BODY_RANDOM ||
	    answer->random.len != OPENING_RANDOM_SIZE)
		return -EBADMSG;
	link_key(&child->link, &tree->setup.key, answer->random.data);
	child->phase = CHILD_ANSWERED;
	loop_timer_stop(tree->setup.loop, &child->deadline);
	if (!loop_timer_is_active(&tree->probing))
		start_probing(tree);
	if (tree->setup.handlers->answered)
		tree->setup.handlers->answered(tree->setup.owner, child->node,
					       loop_now(tree->setup.loop) - child->called);
	return 0;
}

static int take_leaving(struct child *child)
{
	if (child->tree->is_root) /* which has no ancestor */
		return -EBADMSG;
	hang_up(child);
	child->departed = true;
	gather_excuse(child->tree, child->subtree);
	return 0;
}

/* The ancestor that took it may have died since. If not, the subtree's head will decline. */
static int take_departure(struct child *child, const Yh__Up__Subtree *subtree)
{
	if (subtree->first <= child->subtree.first || subtree->first >= subtree->end ||
	    subtree->end > child->subtree.end)
		return -EBADMSG;
	adopt(child->tree, (struct range){subtree->first, subtree->end});
	return 0;
}

static int take_up(struct child *child, const struct frame *frame, struct path *path)
{
	AUTO_MESSAGE Yh__Up *up = frame_open(frame, &path->up, &yh__up__descriptor);

	if (!up)
		return -EBADMSG;
	switch (up->body_case) {
	case YH__UP__BODY_READY:
		child->phase = CHILD_READY;
		return downward_take_ready(child, up->ready);
	case YH__UP__BODY_ACK:
		return downward_take_ack(child, up->ack);
	case YH__UP__BODY_RECORD:
		return upward_take_record(child, up->record, frame->body);
	case YH__UP__BODY_REPORT:
		return gather_take_report(child->tree, up->report);
	case YH__UP__BODY_LEAVING:
		return take_leaving(child);
	case YH__UP__BODY_DEPARTED:
		return take_departure(child, up->departed);
	case YH__UP__BODY_JOINING:
		link_signal_down(&child->link, YH__DOWN__BODY_PROBE);
		return 0;
	case YH__UP__BODY_GARBLED:
		lose(child, "what was sent to it was altered on the way");
		return 0;
	case YH__UP__BODY_UPGRADE:
		return upgrade_take_from_child(&child->link, up->upgrade,
					       tree_link_count(child->tree));
	default: /* a sign of life, or something from a later release */
		return 0;
	}
}

static void on_readable(void *owner)
{
	struct child *child = owner;
	const struct stream *socket = child->link.socket.stream;
	struct frame frame;
	struct path *path;

	tree_wake(child->tree);
	child->probes = 0; /* a long frame on a slow network is not silence */
	while (!socket->closed) {
		bool calling = child->phase == CHILD_CALLING;
		int result = link_take(&child->link, calling ? TREE_ANSWER_LIMIT : TREE_FRAME_LIMIT,
				       &frame, &path);

		if (result == 0) {
			upgrade_if_due(child);
			return;
		}
		if (result > 0)
			result =
				calling ? take_answer(child, &frame) : take_up(child, &frame, path);
		if (result < 0)
			lose(child, result == -ENODATA ? "it came back too late"
						       : "it sent a damaged or forged frame");
	}
}

static void on_drained(void *owner)
{
	struct child *child = owner;

	if (downward_is_behind(child))
		tree_wake(child->tree);
	upgrade_if_due(child);
}

static void dial(void *owner)
{
	struct child *child = owner;
	struct tree *tree = child->tree;
	char name[HOST_NAME_SIZE];
	uint8_t random[OPENING_RANDOM_SIZE];
	struct stream *stream;

	hostlist_name(tree->nodes, child->node, name);
	int result = tree->setup.handlers->dial(tree->setup.owner, name, &stream);

	child->unlocated = result == -EAGAIN;
	if (child->unlocated) {
		loop_timer_start(tree->setup.loop, &child->retry, FIRST_PAUSE, dial, child);
		return;
	}
	if (result < 0) {
		lose(child, "its address is unknown");
		return;
	}
	seal_random(random, sizeof(random));
	link_open(&child->link, stream, random, &tree->setup.key, tree->setup.cipher);
	stream->readable = on_readable;
	stream->drained = on_drained;
	stream->end = on_end;
	stream->owner = child;
	start_send(child, name);
}

static void on_given_up(void *owner)
{
	struct child *child = owner;

	if (child->unlocated)
		lose(child, "its address could not be had from the controller");
	else
		lose_to_silence(child, child->tree->first_patience);
}

static void on_slow(void *owner)
{
	struct child *child = owner;
	int64_t patience = child->tree->first_patience;

	loop_timer_start(child->tree->setup.loop, &child->deadline,
			 patience - patience / BYPASS_FRACTION, on_given_up, child);
	bypass(child);
}

static void adopt(struct tree *tree, struct range subtree)
{
	LIST_FOR_EACH(struct child, known, &tree->children, item) {
		if (known->subtree.first == subtree.first)
			return;
	}
	struct child *child = NEW(struct child);
	const struct tree_gather *lost = tree_gather(tree, TREE_LOST);

	child->tree = tree;
	child->subtree = subtree;
	child->node = shape_node_at(tree->shape, subtree.first);
	child->called = loop_now(tree->setup.loop);
	child->pause = FIRST_PAUSE;
	list_append(&tree->children, &child->item);
	for (size_t i = 0; lost && i < lost->fact_count; i++) {
		if (rangeset_contains(&lost->facts[i].members, child->node)) {
			hang_up(child);
			bypass(child);
			return;
		}
	}
	loop_timer_start(tree->setup.loop, &child->deadline, tree->first_patience / BYPASS_FRACTION,
			 on_slow, child);
	dial(child);
}

void children_call(struct tree *tree)
{
	adopt_below(tree, tree_below(tree));
}

void children_tell_departures(struct tree *tree)
{
	LIST_FOR_EACH(struct child, child, &tree->children, item) {
		Yh__Up__Subtree subtree = YH__UP__SUBTREE__INIT;
		Yh__Up up = YH__UP__INIT;

		if (!tree->parent || !child->departed || child->departure_told)
			continue;
		child->departure_told = true;
		subtree.first = child->subtree.first;
		subtree.end = child->subtree.end;
		up.body_case = YH__UP__BODY_DEPARTED;
		up.departed = &subtree;
		link_send_up(&tree->parent->link, &up, (struct bytes){0});
	}
}

void children_release(struct tree *tree)
{
	LIST_FOR_EACH(struct child, child, &tree->children, item) {
		if (tree->closing &&
		    (child->phase == CHILD_ANSWERED || child->phase == CHILD_READY))
			link_signal_down(&child->link, YH__DOWN__BODY_CLOSE);
		hang_up(child);
		loop_free_later(tree->setup.loop, child);
	}
	tree->children = (struct list){0};
	loop_timer_stop(tree->setup.loop, &tree->probing);
}
