/* Numbering a step's tasks. Every layout but block is worked out once, into a table by rank. */
#include "base/set/layout.h"

struct layout {
	struct layout_plan plan;
	uint32_t node_count, rank_count;
	uint32_t *node_of_rank; /* NULL for block */
};

static uint32_t *expand(const struct runs *runs)
{
	uint32_t *values = xcalloc(runs_length(runs), sizeof(*values)), *next = values;

	for (size_t i = 0; i < runs->count; i++) {
		for (uint32_t repeat = 0; repeat < runs->items[i].length; repeat++)
			*next++ = runs->items[i].value;
	}
	return values;
}

/* Goes round the nodes, `size` ranks at a time, until each has had what it is `due`. */
static uint32_t deal(struct layout *layout, uint32_t rank, uint32_t *due, uint32_t size)
{
	for (uint32_t before = UINT32_MAX; before != rank;) {
		before = rank;
		for (uint32_t node = 0; node < layout->node_count; node++) {
			for (uint32_t given = 0; given < size && due[node]; given++, due[node]--)
				layout->node_of_rank[rank++] = node;
		}
	}
	return rank;
}

static void number_cyclically(struct layout *layout, uint32_t *tasks)
{
	AUTO_FREE uint32_t *first = expand(&layout->plan.cpus);

	for (uint32_t node = 0; node < layout->node_count; node++) {
		first[node] = MIN(tasks[node], MAX(first[node] / layout->plan.cpus_per_task, 1));
		tasks[node] -= first[node];
	}
	deal(layout, deal(layout, 0, first, 1), tasks, 1);
}

static bool copy_placement(struct layout *layout, uint32_t *tasks)
{
	if (layout->plan.rank_count != layout->rank_count)
		return false;
	for (uint32_t rank = 0; rank < layout->rank_count; rank++) {
		uint32_t node = layout->node_of_rank[rank] = layout->plan.node_of_rank[rank];

		if (node >= layout->node_count || !tasks[node]--)
			return false;
	}
	return true;
}

static bool number_ranks(struct layout *layout)
{
	const struct layout_plan *plan = &layout->plan;
	AUTO_FREE uint32_t *tasks = expand(&plan->tasks);

	layout->node_of_rank = xcalloc(layout->rank_count, sizeof(uint32_t));
	if (plan->distribution == DISTRIBUTION_CYCLIC && plan->cpus_per_task &&
	    runs_length(&plan->cpus) == layout->node_count)
		number_cyclically(layout, tasks);
	else if (plan->distribution == DISTRIBUTION_PLANE && plan->plane_size)
		deal(layout, 0, tasks, plan->plane_size);
	else
		return plan->distribution == DISTRIBUTION_ARBITRARY &&
		       copy_placement(layout, tasks);
	return true;
}

struct layout *layout_create(const struct layout_plan *plan)
{
	AUTO(layout) layout = NEW(struct layout);

	layout->plan = *plan;
	layout->node_count = runs_length(&plan->tasks);
	layout->rank_count = runs_sum(&plan->tasks);
	return plan->distribution == DISTRIBUTION_BLOCK || number_ranks(layout) ? TAKE(layout)
										: NULL;
}

void layout_destroy(struct layout *layout)
{
	if (layout)
		free(layout->node_of_rank);
	free(layout);
}

const struct layout_plan *layout_plan(const struct layout *layout)
{
	return &layout->plan;
}

uint32_t layout_node_of(const struct layout *layout, uint32_t rank)
{
	return layout->node_of_rank ? layout->node_of_rank[rank]
				    : runs_index_of(&layout->plan.tasks, rank);
}

void layout_ranks_on(const struct layout *layout, const struct rangeset *nodes,
		     struct rangeset *into)
{
	const struct runs *tasks = &layout->plan.tasks;

	for (uint32_t rank = 0; layout->node_of_rank && rank < layout->rank_count; rank++) {
		if (rangeset_contains(nodes, layout->node_of_rank[rank]))
			rangeset_add(into, rank);
	}
	for (size_t i = 0; !layout->node_of_rank && i < nodes->count; i++)
		rangeset_add_range(into,
				   (struct range){runs_sum_before(tasks, nodes->ranges[i].first),
						  runs_sum_before(tasks, nodes->ranges[i].end)});
}

void layout_nodes_of(const struct layout *layout, const struct rangeset *ranks,
		     struct rangeset *into)
{
	for (size_t i = 0; i < ranks->count && ranks->ranges[i].first < layout->rank_count; i++) {
		uint32_t first = ranks->ranges[i].first;
		uint32_t last = MIN(ranks->ranges[i].end, layout->rank_count) - 1;

		if (!layout->node_of_rank)
			rangeset_add_range(into, (struct range){layout_node_of(layout, first),
								layout_node_of(layout, last) + 1});
		for (uint32_t rank = first; layout->node_of_rank && rank <= last; rank++)
			rangeset_add(into, layout->node_of_rank[rank]);
	}
}

uint32_t *layout_list_ranks(const struct layout *layout, uint32_t node)
{
	uint32_t *list = xcalloc(runs_value(&layout->plan.tasks, node), sizeof(*list)),
		 *next = list;
	struct range one = {node, node + 1};
	AUTO_RANGESET struct rangeset ranks = {0};

	layout_ranks_on(layout, &(struct rangeset){.ranges = &one, .count = 1}, &ranks);
	RANGESET_FOR_EACH(rank, &ranks)
		*next++ = rank;
	return list;
}
