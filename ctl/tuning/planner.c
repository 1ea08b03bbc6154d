/* Tells the tree's planner what the controller knows of some nodes. */
#include "ctl/tuning/planner.h"

#include <strings.h>

#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"
#include "fanout/plan.h"

int planner_choose_nodes(const struct core *core, const char *expression, struct bitmap **chosen,
			 struct error *error)
{
	AUTO(bitmap) nodes = NULL;

	if (text_check_length(expression, LIMIT_NODE_LIST, "The list of nodes", error) < 0)
		return -E2BIG;
	if (!expression || strcasecmp(expression, "ALL") == 0) {
		nodes = bitmap_create(core->conf->node_count);
		bitmap_set_range(nodes, 0, core->conf->node_count);
	} else if (conf_parse_nodes(core->conf, expression, &nodes, error) < 0) {
		error_prefix(error, "Invalid node name specified");
		return -EINVAL;
	}
	if (!bitmap_count(nodes))
		return FAIL(error, EINVAL, "A tree needs at least one node");
	*chosen = TAKE(nodes);
	return 0;
}

uint32_t *roster_list(const struct bitmap *nodes, struct roster *roster)
{
	uint32_t *indexes = xcalloc(bitmap_count(nodes), sizeof(*indexes));

	*roster = (struct roster){.nodes = indexes};
	BITMAP_FOR_EACH(node, nodes)
		indexes[roster->count++] = node;
	return indexes;
}

void planner_find_suspects(const struct core *core, struct roster roster, struct rangeset *places)
{
	for (uint32_t place = 0; core->suspects.count && place < roster.count; place++)
		if (rangeset_contains(&core->suspects, roster.nodes[place]))
			rangeset_add(places, place);
}

/* The nodes that no switch lists come last, as if they had one of their own. */
static uint32_t *list_switches(const struct conf *conf, struct roster roster)
{
	uint32_t *switches = xcalloc((size_t)roster.count * conf->switch_levels, sizeof(*switches));
	uint32_t *next = switches;

	for (uint32_t place = 0; place < roster.count; place++) {
		for (uint32_t level = 0; level < conf->switch_levels; level++) {
			const struct conf_switch *above =
				conf_switch_above(&conf->nodes[roster.nodes[place]], level);

			*next++ = above ? (uint32_t)(above - conf->switches) : conf->switch_count;
		}
	}
	return switches;
}

Yh__Shape *planner_shape(const struct core *core, struct roster roster, uint32_t width)
{
	const struct conf *conf = core->conf;
	AUTO_FREE uint32_t *switches =
		conf->trees_follow_switches ? list_switches(conf, roster) : NULL;
	AUTO_RANGESET struct rangeset suspects = {0};

	planner_find_suspects(core, roster, &suspects);
	return plan_shape(&(struct plan_request){
		.size = roster.count,
		.width = width ?: conf->tree_width,
		.switches = switches,
		.level_count = switches ? conf->switch_levels : 0,
		.suspects = &suspects,
	});
}
