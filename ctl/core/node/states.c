/* The record of the nodes' marks, by which they outlast the controller. */
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

typedef Yh__Store__NodeStates__Entry Entry;

_Static_assert((int)MARK_DOWN == YH__STORE__NODE_STATES__KIND__DOWN &&
		       (int)MARK_DRAIN == YH__STORE__NODE_STATES__KIND__DRAIN &&
		       (int)MARK_AILMENT == YH__STORE__NODE_STATES__KIND__AILMENT &&
		       (int)MARK_NOTE == YH__STORE__NODE_STATES__KIND__NOTE &&
		       (int)MARK_FAIL == YH__STORE__NODE_STATES__KIND__FAIL,
	       "these marks are stored under their own numbers");

#define SILENCE YH__STORE__NODE_STATES__KIND__SILENCE
#define LAST_KIND YH__STORE__NODE_STATES__KIND__REMARK

static enum mark_kind mark_kind_of(Yh__Store__NodeStates__Kind kind)
{
	return kind == YH__STORE__NODE_STATES__KIND__REMARK ? MARK_REMARK : (enum mark_kind)kind;
}

static struct mark mark_of(const struct node *node, Yh__Store__NodeStates__Kind kind)
{
	return kind == SILENCE ? (struct mark){node->down, NULL, node->down_since}
			       : node->marks[mark_kind_of(kind)];
}

static bool are_alike(const struct node *a, const struct node *b)
{
	for (int kind = 0; kind <= LAST_KIND; kind++) {
		struct mark first = mark_of(a, kind), second = mark_of(b, kind);

		if (!marks_are_alike(&first, &second))
			return false;
	}
	return a->stuck == b->stuck;
}

static Entry *describe(const struct node *node, Yh__Store__NodeStates__Kind kind, const char *names)
{
	struct mark mark = mark_of(node, kind);
	Entry *entry = NEW(Entry);

	yh__store__node_states__entry__init(entry);
	entry->nodes = xstrdup(names);
	entry->kind = kind;
	entry->reason = mark.reason;
	entry->user = mark.user;
	entry->since = mark.since;
	entry->stuck = node->stuck;
	return entry;
}

void node_save_states(const struct core *core, record_sink *sink, void *owner)
{
	Yh__Store__NodeStates message = YH__STORE__NODE_STATES__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;
	size_t capacity = 0;

	for (uint32_t first = 0; first < core->conf->node_count;) {
		const struct node *node = &core->nodes[first];
		AUTO_FREE char *names = NULL;

		first = core_group_nodes(core, first, are_alike, &names);
		RESERVE(message.entries, capacity, message.n_entries + LAST_KIND + 1);
		for (int kind = 0; kind <= LAST_KIND; kind++)
			if (mark_of(node, kind).reason)
				message.entries[message.n_entries++] = describe(node, kind, names);
	}
	record.body_case = YH__STORE__RECORD__BODY_NODE_STATES;
	record.node_states = &message;
	sink(owner, YH__STORE__KEY__KEY_NODE_STATES, &record);

	for (size_t i = 0; i < message.n_entries; i++) {
		free(message.entries[i]->nodes);
		free(message.entries[i]);
	}
	free(message.entries);
}

static void restore_mark(struct node *node, const Entry *entry)
{
	node->stuck = entry->stuck;
	if (entry->kind == SILENCE) {
		text_replace(&node->down, entry->reason);
		node->down_since = entry->since;
		node->silent = true;
	} else if ((size_t)entry->kind <= LAST_KIND) {
		struct mark *mark = &node->marks[mark_kind_of(entry->kind)];

		text_replace(&mark->reason, entry->reason);
		text_replace(&mark->user, entry->user);
		mark->since = entry->since;
	}
}

int node_restore_states(struct core *core, const Yh__Store__NodeStates *stored)
{
	for (size_t i = 0; i < stored->n_entries; i++) {
		AUTO_RANGESET struct rangeset nodes = {0};

		if (core_find_nodes(core, stored->entries[i]->nodes, &nodes) < 0)
			return -EBADMSG;
		RANGESET_FOR_EACH(node, &nodes)
			restore_mark(&core->nodes[node], stored->entries[i]);
	}
	return 0;
}
