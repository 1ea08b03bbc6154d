/* The request to see the tree that a step on some nodes would get. */
#include "ctl/core/limits.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/tuning/planner.h"
#include "wire/message.h"

/* Sets of places in the roster, each with a text. */
struct labels {
	struct rangeset *sets;
	Yh__PlannedTree__Label *items, **used;
	size_t count, used_count;
};

static struct labels labels_create(size_t count)
{
	return (struct labels){
		.sets = xcalloc(count, sizeof(struct rangeset)),
		.items = xcalloc(count, sizeof(Yh__PlannedTree__Label)),
		.used = xcalloc(count, sizeof(Yh__PlannedTree__Label *)),
		.count = count,
	};
}

static void labels_release(struct labels *labels)
{
	for (size_t i = 0; i < labels->count; i++)
		rangeset_release(&labels->sets[i]);
	free(labels->sets);
	free(labels->items);
	free(labels->used);
}
#define AUTO_LABELS __attribute__((cleanup(labels_release)))

static void labels_add(struct labels *labels, size_t which, const char *text, uint32_t place)
{
	Yh__PlannedTree__Label *label = &labels->items[which];

	if (!labels->sets[which].count) {
		yh__planned_tree__label__init(label);
		label->text = (char *)text;
		labels->used[labels->used_count++] = label;
	}
	rangeset_add(&labels->sets[which], place);
	label->nodes = rangeset_words(&labels->sets[which], &label->n_nodes);
}

/* A suspect that is silent still is shown as that, whatever first made it one. */
enum { STILL_SILENT = DOUBT_NONE };
static const char *const doubts[] = {
	[STILL_SILENT] = "silent",
	[DOUBT_FAILED] = "failed",
	[DOUBT_RESTARTED] = "restarted",
	[DOUBT_SLOW] = "slow",
};

static void label_nodes(const struct core *core, struct roster roster, struct labels *switches,
			struct labels *suspects)
{
	for (uint32_t place = 0; place < roster.count; place++) {
		const struct node *node = &core->nodes[roster.nodes[place]];
		const struct conf_switch *leaf = node->conf->leaf_switch;
		size_t doubt = node->silent ? STILL_SILENT : (size_t)node->doubt;

		if (leaf && core->conf->trees_follow_switches)
			labels_add(switches, leaf - core->conf->switches, leaf->name, place);
		if (node->doubt != DOUBT_NONE)
			labels_add(suspects, doubt, doubts[doubt], place);
	}
}

static void describe(struct call *call, const struct bitmap *wanted, uint32_t width)
{
	const struct core *core = call->client->controller->core;
	struct roster roster;
	AUTO_FREE uint32_t *nodes = roster_list(wanted, &roster);
	AUTO_FREE char *names = conf_format_nodes(core->conf, wanted);
	AUTO_MESSAGE Yh__Shape *shape = planner_shape(core, roster, width);
	AUTO_LABELS struct labels switches = labels_create(core->conf->switch_count);
	AUTO_LABELS struct labels suspects = labels_create(ARRAY_SIZE(doubts));
	Yh__PlannedTree tree = YH__PLANNED_TREE__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	label_nodes(core, roster, &switches, &suspects);
	tree.nodes = names;
	tree.shape = shape;
	tree.switches = switches.used;
	tree.n_switches = switches.used_count;
	tree.suspects = suspects.used;
	tree.n_suspects = suspects.used_count;
	reply.body_case = YH__REPLY__BODY_PLANNED_TREE;
	reply.planned_tree = &tree;
	call_reply(call, &reply);
}

int handle_plan_tree(struct call *call, const Yh__Request *request, struct error *error)
{
	const Yh__PlanTree *plan = request->plan_tree;
	AUTO(bitmap) wanted = NULL;

	if (plan->width > LIMIT_TREE_WIDTH)
		return FAIL(error, EINVAL, "The tree's width is %u, and must be from 1 to %d",
			    plan->width, LIMIT_TREE_WIDTH);
	int result =
		planner_choose_nodes(call->client->controller->core, plan->nodes, &wanted, error);

	if (result == 0)
		describe(call, wanted, plan->width);
	return result;
}
