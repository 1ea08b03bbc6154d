/* Setting and lifting marks. */
#include "ctl/core/node/marks.h"

#include "ctl/core/effects/journal.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"
#include "ctl/core/trigger/trigger.h"

void node_note_change(struct core *core)
{
	core->nodes_changed = core->triggers->have_news = true;
	core->journal.states_dirty = core->journal.urgent = true;
}

void mark_set(struct core *core, struct node *node, enum mark_kind kind, const char *reason,
	      const char *user)
{
	static const char *const verbs[][2] = {
		[MARK_DOWN] = {"is down", "is no longer down"},
		[MARK_DRAIN] = {"is drained", "is no longer drained"},
		[MARK_AILMENT] = {"is drained", "has recovered"},
		[MARK_NOTE] = {"needs attention", "no longer needs attention"},
		[MARK_FAIL] = {"is failing", "is no longer failing"},
		[MARK_REMARK] = {"has a remark", "no longer has a remark"},
	};
	struct mark *mark = &node->marks[kind];
	AUTO_FREE char *printable = xstrdup(reason);

	if (printable)
		text_make_printable(printable);
	if (text_equals(mark->reason, printable))
		return;
	journal_remark(core, "node %s %s: %s", node->conf->name, verbs[kind][!reason],
		       printable ?: mark->reason);
	text_replace(&mark->reason, printable);
	text_replace(&mark->user, reason ? user : NULL);
	mark->since = reason ? core->now.wall : 0;
	node_note_change(core);
}

bool marks_are_alike(const struct mark *a, const struct mark *b)
{
	return text_equals(a->reason, b->reason) && text_equals(a->user, b->user) &&
	       (!a->reason || a->since / SECOND == b->since / SECOND);
}

void marks_release(struct mark *marks)
{
	for (size_t kind = 0; kind < MARK_KINDS; kind++) {
		free(marks[kind].reason);
		free(marks[kind].user);
	}
}

/* Silence comes after what an administrator has said, which probably explains it. */
struct mark node_foremost_mark(const struct node *node)
{
	const struct mark candidates[] = {
		{node->barred, NULL, node->down_since},
		node->marks[MARK_DOWN],
		node->marks[MARK_FAIL],
		node->marks[MARK_DRAIN],
		{node->down, NULL, node->down_since},
		node->marks[MARK_AILMENT],
		node->marks[MARK_NOTE],
		node->marks[MARK_REMARK],
	};

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		if (candidates[i].reason)
			return candidates[i];
	return (struct mark){0};
}
