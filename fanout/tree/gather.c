/*
 * Gathers: facts merged on their way to the root. A member keeps all that its subtree has said,
 * and repeats it to a new parent, which is harmless because merging is a union.
 */
#include <string.h>

#include "fanout/tree/state.h"

/* How long a member sits on news while it waits for the rest of its subtree. */
#define LINGER (250 * MILLISECOND)
/* A report ends with the fact that takes it past this. */
#define REPORT_SIZE MIB

struct gather {
	struct tree_gather known;
	struct list_item item;
	enum tree_pace pace;
	size_t fact_capacity;
	size_t *named; /* the places of the facts that have members, which are looked up by key */
	size_t named_count, named_capacity;
	bool has_news, overdue;
	uint64_t behind; /* the position in the upward queue that its news may not overtake */
};

static struct gather *find(const struct tree *tree, uint32_t id)
{
	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item) {
		if (gather->known.id == id)
			return gather;
	}
	return NULL;
}

static struct gather *find_or_add(struct tree *tree, uint32_t id, enum tree_pace pace)
{
	struct gather *gather = find(tree, id);

	if (!gather) {
		gather = NEW(struct gather);
		gather->known.id = id;
		list_append(&tree->gathers, &gather->item);
	}
	gather->pace = pace;
	return gather;
}

void tree_expect(struct tree *tree, uint32_t id)
{
	find_or_add(tree, id, TREE_PROMPT);
}

const struct tree_gather *tree_gather(const struct tree *tree, uint32_t id)
{
	const struct gather *gather = find(tree, id);

	return gather ? &gather->known : NULL;
}

static void discard(struct tree *tree, struct gather *gather)
{
	for (size_t i = 0; i < gather->known.fact_count; i++) {
		free((void *)gather->known.facts[i].key.data);
		rangeset_release(&gather->known.facts[i].members);
	}
	free(gather->known.facts);
	free(gather->named);
	rangeset_release(&gather->known.finished);
	list_remove(&tree->gathers, &gather->item);
	free(gather);
}

void tree_forget(struct tree *tree, uint32_t id)
{
	struct gather *gather = find(tree, id);

	if (gather)
		discard(tree, gather);
}

void gather_release(struct tree *tree)
{
	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item)
		discard(tree, gather);
	rangeset_release(&tree->members);
	rangeset_release(&tree->excused);
	loop_timer_stop(tree->setup.loop, &tree->linger);
}

static void note_news(struct tree *tree, struct gather *gather)
{
	gather->has_news = true;
	gather->behind = tree->upward.queue.end;
	tree_wake(tree);
}

static struct tree_fact *add_fact(struct gather *gather, struct bytes key)
{
	struct tree_gather *known = &gather->known;
	uint8_t *copy = xcalloc(key.size + 1, 1);

	if (key.size)
		memcpy(copy, key.data, key.size);
	RESERVE(known->facts, gather->fact_capacity, known->fact_count + 1);
	known->facts[known->fact_count] = (struct tree_fact){.key = {copy, key.size}};
	return &known->facts[known->fact_count++];
}

static struct tree_fact *named_fact(struct gather *gather, struct bytes key)
{
	for (size_t i = 0; i < gather->named_count; i++) {
		struct tree_fact *fact = &gather->known.facts[gather->named[i]];

		if (fact->key.size == key.size &&
		    (!key.size || !memcmp(fact->key.data, key.data, key.size)))
			return fact;
	}
	RESERVE(gather->named, gather->named_capacity, gather->named_count + 1);
	gather->named[gather->named_count++] = gather->known.fact_count;
	return add_fact(gather, key);
}

void gather_excuse(struct tree *tree, struct range positions)
{
	shape_nodes_at(tree->shape, positions, &tree->excused);
	tree_wake(tree);
}

void tree_contribute(struct tree *tree, uint32_t id, enum tree_pace pace, struct bytes key,
		     const struct rangeset *members)
{
	struct gather *gather = find_or_add(tree, id, pace);
	bool named = members && members->count;
	struct tree_fact *fact = named ? named_fact(gather, key) : add_fact(gather, key);

	if (named && !rangeset_add_set(&fact->members, members))
		return;
	if (named && id == TREE_LOST)
		rangeset_add_set(&tree->excused, members);
	fact->unsent = true;
	note_news(tree, gather);
}

void tree_contribute_one(struct tree *tree, uint32_t id, enum tree_pace pace, struct bytes key,
			 uint32_t member)
{
	struct range one = {member, member + 1};

	tree_contribute(tree, id, pace, key, &(struct rangeset){.ranges = &one, .count = 1});
}

void tree_retract(struct tree *tree, uint32_t id, size_t fact)
{
	struct tree_fact *retracted = &find(tree, id)->known.facts[fact];

	retracted->retracted = true;
	retracted->unsent = false;
}

uint32_t tree_own_node(const struct tree *tree)
{
	return shape_node_at(tree->shape, tree->subtree.first);
}

void tree_finish(struct tree *tree, uint32_t id, enum tree_pace pace)
{
	struct gather *gather = find_or_add(tree, id, pace);

	if (rangeset_add(&gather->known.finished, tree_own_node(tree)))
		note_news(tree, gather);
}

int gather_take_report(struct tree *tree, const Yh__Report *report)
{
	uint32_t node_count = hostlist_count(tree->nodes);
	uint32_t bound = report->gather == TREE_LOST ? node_count : UINT32_MAX;
	struct rangeset finished, members;

	if (report->pace > TREE_URGENT ||
	    rangeset_view(&finished, report->finished, report->n_finished, node_count) < 0)
		return -EBADMSG;
	for (size_t i = 0; i < report->n_facts; i++) {
		const Yh__Report__Fact *fact = report->facts[i];

		if (rangeset_view(&members, fact->members, fact->n_members, bound) < 0)
			return -EBADMSG;
		tree_contribute(tree, report->gather, report->pace, field_bytes(fact->key),
				&members);
	}
	struct gather *gather = find_or_add(tree, report->gather, report->pace);

	if (rangeset_add_set(&gather->known.finished, &finished))
		note_news(tree, gather);
	return 0;
}

void gather_meet_parent(struct tree *tree)
{
	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item) {
		for (size_t i = 0; i < gather->known.fact_count; i++)
			gather->known.facts[i].unsent = !gather->known.facts[i].retracted;
		note_news(tree, gather);
	}
}

/* Returns whether it has just become complete. */
static bool check_completion(struct tree *tree, struct gather *gather)
{
	AUTO_RANGESET struct rangeset awaited = {0};

	if (gather->known.complete || gather->known.id == TREE_LOST)
		return false;
	if (!tree->members.count)
		shape_nodes_at(tree->shape, tree->subtree, &tree->members);
	rangeset_add_set(&awaited, &tree->members);
	rangeset_subtract(&awaited, &gather->known.finished);
	rangeset_subtract(&awaited, &tree->excused);
	gather->known.complete = !awaited.count;
	return gather->known.complete;
}

/* Sends the unsent facts from *next on, as many as fit. The last report says who has finished. */
static void send_report(struct tree *tree, struct gather *gather, size_t *next)
{
	struct tree_gather *known = &gather->known;
	AUTO_FREE Yh__Report__Fact *facts = xcalloc(known->fact_count, sizeof(*facts));
	AUTO_FREE Yh__Report__Fact **pointers = xcalloc(known->fact_count, sizeof(void *));
	Yh__Report report = YH__REPORT__INIT;
	Yh__Up up = YH__UP__INIT;

	for (size_t size = 0; *next < known->fact_count && size < REPORT_SIZE; ++*next) {
		struct tree_fact *fact = &known->facts[*next];
		Yh__Report__Fact *message = &facts[report.n_facts];

		if (!fact->unsent)
			continue;
		fact->unsent = false;
		yh__report__fact__init(message);
		message->key = bytes_field(fact->key);
		message->members = rangeset_words(&fact->members, &message->n_members);
		pointers[report.n_facts++] = message;
		size += fact->key.size + message->n_members * sizeof(uint32_t);
	}
	if (*next == known->fact_count)
		report.finished = rangeset_words(&known->finished, &report.n_finished);
	report.gather = known->id;
	report.pace = gather->pace;
	report.facts = pointers;
	up.body_case = YH__UP__BODY_REPORT;
	up.report = &report;
	link_send_up(&tree->parent->link, &up, (struct bytes){0});
}

static bool is_due(const struct tree *tree, const struct gather *gather)
{
	if (!gather->has_news ||
	    (gather->pace == TREE_ORDERED && tree->upward.sent < gather->behind))
		return false;
	return gather->overdue || gather->pace == TREE_URGENT ||
	       (gather->known.complete && gather->pace != TREE_LAZY);
}

static void on_linger(void *owner)
{
	struct tree *tree = owner;

	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item)
		gather->overdue = gather->has_news;
	tree_wake(tree);
}

static void send_news(struct tree *tree, struct gather *gather)
{
	size_t next = 0;

	if (tree->setup.handlers->reporting)
		tree->setup.handlers->reporting(tree->setup.owner, &gather->known);
	do
		send_report(tree, gather, &next);
	while (next < gather->known.fact_count);
	gather->has_news = gather->overdue = false;
}

static void report_to_parent(struct tree *tree)
{
	bool sending = false, holding = false;

	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item) {
		check_completion(tree, gather);
		sending |= is_due(tree, gather);
	}
	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item) {
		bool rides_along = sending && gather->has_news && gather->pace == TREE_LAZY;

		if (rides_along || (gather->pace != TREE_ORDERED && is_due(tree, gather)))
			send_news(tree, gather);
	}
	/* The ordered ones come behind the other reports too. */
	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item) {
		if (is_due(tree, gather))
			send_news(tree, gather);
		holding |= gather->has_news && !gather->overdue;
	}
	if (!holding)
		loop_timer_stop(tree->setup.loop, &tree->linger);
	else if (!loop_timer_is_active(&tree->linger))
		loop_timer_start(tree->setup.loop, &tree->linger, LINGER, on_linger, tree);
}

/* The lowest id first, so that the owner knows of losses when it sees a gather complete. */
static struct gather *next_to_tell(struct tree *tree)
{
	struct gather *lowest = NULL;

	LIST_FOR_EACH(struct gather, gather, &tree->gathers, item) {
		gather->has_news |= check_completion(tree, gather);
		if (gather->has_news && (!lowest || gather->known.id < lowest->known.id))
			lowest = gather;
	}
	return lowest;
}

void gather_catch_up(struct tree *tree)
{
	if (tree->parent)
		report_to_parent(tree);
	for (struct gather *gather; tree->is_root && (gather = next_to_tell(tree));) {
		gather->has_news = false;
		tree->setup.handlers->gathered(tree->setup.owner, &gather->known);
	}
}
