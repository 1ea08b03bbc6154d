/*
 * Nodes line up by switch, so that each switch is a range of positions, with one caller outside it.
 * Then each suspect that would relay trades places with a healthy leaf, of its own switch if it
 * can.
 */
#include "fanout/plan.h"

#include "base/set/runs.h"
#include "fanout/shape.h"

static void place_children(const Yh__Shape *shape, struct range below, uint32_t depth,
			   struct plan_place *places)
{
	uint32_t count = shape_child_count(shape, below);

	for (uint32_t i = 0; i < count; i++) {
		struct range subtree = shape_child(shape, below, i);

		places[subtree.first] = (struct plan_place){subtree.end, depth};
	}
}

/* A parent stands before its children, so one pass will do. */
struct plan_place *plan_places(const Yh__Shape *shape)
{
	struct plan_place *places = xcalloc(shape->size, sizeof(*places));

	place_children(shape, (struct range){0, shape->size}, 1, places);
	for (uint32_t head = 0; head < shape->size; head++)
		place_children(shape, (struct range){head + 1, places[head].end},
			       places[head].depth + 1, places);
	return places;
}

uint32_t plan_depth(const Yh__Shape *shape)
{
	AUTO_FREE struct plan_place *places = plan_places(shape);
	uint32_t depth = 0;

	for (uint32_t position = 0; position < shape->size; position++)
		depth = MAX(depth, places[position].depth);
	return depth;
}

static uint32_t switch_of(const struct plan_request *request, uint32_t node, uint32_t level)
{
	return request->switches[(size_t)node * request->level_count + level];
}

static int by_switch(const void *left, const void *right, void *plan_request)
{
	const struct plan_request *request = plan_request;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	for (uint32_t level = request->level_count; level-- > 0;)
		if (switch_of(request, a, level) != switch_of(request, b, level))
			return switch_of(request, a, level) < switch_of(request, b, level) ? -1 : 1;
	return (a > b) - (a < b);
}

/* The node at each position. Most sites number their nodes by rack, and need no sorting. */
static uint32_t *line_up(const struct plan_request *request)
{
	uint32_t *nodes = xcalloc(request->size, sizeof(*nodes));
	bool is_sorted = true;

	for (uint32_t i = 1; i < request->size; i++) {
		nodes[i] = i;
		is_sorted &= by_switch(&nodes[i - 1], &nodes[i], (void *)request) < 0;
	}
	if (!is_sorted)
		qsort_r(nodes, request->size, sizeof(*nodes), by_switch, (void *)request);
	return nodes;
}

static struct runs measure_level(const struct plan_request *request, const uint32_t *nodes,
				 uint32_t level)
{
	struct runs sizes = {0};

	for (uint32_t first = 0, end = 1; first < request->size; end++) {
		if (end < request->size && switch_of(request, nodes[end], level) ==
						   switch_of(request, nodes[first], level))
			continue;
		runs_append(&sizes, end - first);
		first = end;
	}
	return sizes;
}

/* A level that parts the nodes no differently from the one below it, or not at all, is left out. */
static void add_levels(const struct plan_request *request, const uint32_t *nodes, Yh__Shape *shape)
{
	uint32_t groups_below = UINT32_MAX;

	shape->levels = xcalloc(request->level_count, sizeof(Yh__Shape__Level *));
	for (uint32_t i = 0; i < request->level_count; i++) {
		struct runs sizes = measure_level(request, nodes, i);
		uint32_t groups = runs_length(&sizes);

		if (groups == 1 || groups == groups_below) {
			runs_release(&sizes);
			continue;
		}
		Yh__Shape__Level *level = shape->levels[shape->n_levels++] = NEW(Yh__Shape__Level);

		yh__shape__level__init(level);
		level->sizes = runs_words(&sizes, &level->n_sizes);
		groups_below = groups;
	}
}

/* The positions of the healthy leaves that are still free, on either side of a moving position. */
struct stand_ins {
	uint32_t *positions;
	uint32_t behind; /* the first so many */
	uint32_t ahead, count;
};

static bool share_a_switch(const struct plan_request *request, uint32_t a, uint32_t b)
{
	return !request->level_count || switch_of(request, a, 0) == switch_of(request, b, 0);
}

/* Returns `position` itself if none is left. */
static uint32_t take_stand_in(struct stand_ins *pool, const struct plan_request *request,
			      const uint32_t *nodes, uint32_t position)
{
	while (pool->ahead < pool->count && pool->positions[pool->ahead] < position)
		pool->positions[pool->behind++] = pool->positions[pool->ahead++];
	if (pool->ahead == pool->count)
		return pool->behind ? pool->positions[--pool->behind] : position;
	uint32_t own = nodes[position];
	bool looks_back = pool->behind &&
			  !share_a_switch(request, own, nodes[pool->positions[pool->ahead]]) &&
			  share_a_switch(request, own, nodes[pool->positions[pool->behind - 1]]);

	return pool->positions[looks_back ? --pool->behind : pool->ahead++];
}

static void demote_suspects(const struct plan_request *request, const Yh__Shape *shape,
			    uint32_t *nodes)
{
	AUTO_FREE struct plan_place *places = plan_places(shape);
	AUTO_FREE uint32_t *leaves = xcalloc(shape->size, sizeof(*leaves));
	struct stand_ins pool = {.positions = leaves};

	for (uint32_t i = 0; i < shape->size; i++)
		if (places[i].end == i + 1 && !rangeset_contains(request->suspects, nodes[i]))
			leaves[pool.count++] = i;
	for (uint32_t i = 0; i < shape->size; i++) {
		uint32_t node = nodes[i];

		if (places[i].end == i + 1 || !rangeset_contains(request->suspects, node))
			continue;
		uint32_t leaf = take_stand_in(&pool, request, nodes, i);

		nodes[i] = nodes[leaf];
		nodes[leaf] = node;
	}
}

static void add_order(const uint32_t *nodes, Yh__Shape *shape)
{
	size_t capacity = 0;

	for (uint32_t first = 0, end = 1; first < shape->size; end++) {
		if (end < shape->size && nodes[end] == nodes[end - 1] + 1)
			continue;
		if (end - first == shape->size) /* each is at its number */
			return;
		RESERVE(shape->order, capacity, shape->n_order + 2);
		shape->order[shape->n_order++] = nodes[first];
		shape->order[shape->n_order++] = nodes[end - 1] + 1;
		first = end;
	}
}

/* Each part is allocated by itself, as message_free expects. */
Yh__Shape *plan_shape(const struct plan_request *request)
{
	Yh__Shape *shape = NEW(Yh__Shape);

	*shape = shape_plain(request->size, request->width);
	if (!request->level_count && !request->suspects->count)
		return shape;
	AUTO_FREE uint32_t *nodes = line_up(request);

	add_levels(request, nodes, shape);
	if (request->suspects->count)
		demote_suspects(request, shape, nodes);
	add_order(nodes, shape);
	return shape;
}
