/* The tree's shape. */
#include "fanout/shape.h"

#include "base/set/runs.h"

static uint32_t length_of(struct range range)
{
	return range.end - range.first;
}

static bool is_of_pair(const Yh__Shape *shape)
{
	return shape->kind != YH__SHAPE__KIND__PLAIN;
}

Yh__Shape shape_plain(uint32_t size, uint32_t width)
{
	Yh__Shape shape = YH__SHAPE__INIT;

	shape.size = size;
	shape.width = width;
	return shape;
}

static bool has_each_node_once(const Yh__Shape *shape)
{
	AUTO_RANGESET struct rangeset seen = {0};
	uint64_t total = 0;

	for (size_t i = 0; i + 1 < shape->n_order; i += 2) {
		struct range nodes = {shape->order[i], shape->order[i + 1]};

		if (nodes.first >= nodes.end)
			return false;
		rangeset_add_range(&seen, nodes);
		total += length_of(nodes);
	}
	return shape->n_order % 2 == 0 && total == shape->size &&
	       rangeset_covers(&seen, (struct range){0, shape->size});
}

static bool has_each_position_once(const Yh__Shape__Level *level, uint32_t size)
{
	uint64_t total = 0;

	for (size_t i = 0; i + 1 < level->n_sizes && total <= size; i += 2) {
		if (!level->sizes[i])
			return false;
		total += (uint64_t)level->sizes[i] * level->sizes[i + 1];
	}
	return level->n_sizes % 2 == 0 && total == size;
}

bool shape_is_valid(const Yh__Shape *shape, uint32_t node_count)
{
	for (size_t i = 0; i < shape->n_levels; i++) {
		if (!has_each_position_once(shape->levels[i], shape->size))
			return false;
	}
	return node_count && shape->size == node_count && shape->width &&
	       (!shape->n_order || has_each_node_once(shape));
}

/* What some positions are divided by: switches, or where there are no `sizes`, single positions. */
struct groups {
	struct runs sizes;
	struct range span;
};

static struct groups groups_of(const Yh__Shape *shape, struct range below)
{
	for (size_t i = shape->n_levels; length_of(below) && i--;) {
		struct runs sizes = runs_borrow(shape->levels[i]->sizes, shape->levels[i]->n_sizes);
		struct range span = {runs_index_of(&sizes, below.first),
				     runs_index_of(&sizes, below.end - 1) + 1};

		if (length_of(span) > 1)
			return (struct groups){sizes, span};
	}
	return (struct groups){.span = below};
}

static uint32_t start_of(const struct groups *groups, uint32_t group)
{
	return groups->sizes.count ? runs_sum_before(&groups->sizes, group) : group;
}

/* Where a tree of a pair splits. Odd subtrees are full, so no more than half of all forward. */
static uint32_t middle_of(struct range below)
{
	return below.first == 0 ? below.end : below.first + (length_of(below) / 2 | 1);
}

uint32_t shape_child_count(const Yh__Shape *shape, struct range below)
{
	if (is_of_pair(shape))
		return MIN(length_of(below), below.first == 0 ? 1U : 2U);
	return MIN(length_of(groups_of(shape, below).span), shape->width);
}

struct range shape_child(const Yh__Shape *shape, struct range below, uint32_t child)
{
	if (is_of_pair(shape))
		return child ? (struct range){middle_of(below), below.end}
			     : (struct range){below.first, middle_of(below)};
	struct groups groups = groups_of(shape, below);
	uint64_t length = length_of(groups.span), count = MIN(length, shape->width);
	uint32_t first = start_of(&groups, groups.span.first + length * child / count);
	uint32_t end = start_of(&groups, groups.span.first + length * (child + 1) / count);

	return (struct range){MAX(first, below.first), MIN(end, below.end)};
}

/* A position in a tree of a pair, as the so-manyth of the leaves or of those that forward. */
struct role {
	bool is_leaf;
	uint32_t rank;
};

static uint32_t count_in_role(struct range subtree, bool is_leaf)
{
	return (length_of(subtree) + is_leaf) / 2;
}

static struct role role_at(uint32_t size, uint32_t position)
{
	struct range subtree = {0, size};
	uint32_t leaves_before = 0;

	while (subtree.first != position) {
		struct range left = {subtree.first + 1, subtree.end};

		left.end = middle_of(left);
		if (position >= left.end)
			leaves_before += count_in_role(left, true);
		subtree = position < left.end ? left : (struct range){left.end, subtree.end};
	}
	bool is_leaf = length_of(subtree) == 1;

	return (struct role){is_leaf, is_leaf ? leaves_before : position - leaves_before};
}

static uint32_t position_of(uint32_t size, struct role role)
{
	struct range subtree = {0, size};

	while (role.is_leaf ? length_of(subtree) > 1 : role.rank-- > 0) {
		struct range left = {subtree.first + 1, subtree.end};

		left.end = middle_of(left);
		uint32_t on_left = count_in_role(left, role.is_leaf);

		subtree = role.rank < on_left ? left : (struct range){left.end, subtree.end};
		role.rank -= role.rank < on_left ? 0 : on_left;
	}
	return subtree.first;
}

/* The n-th leaf trades places with the n-th that forwards, which is never far from it. */
static uint32_t counterpart_of(uint32_t size, uint32_t position)
{
	struct role role = role_at(size, position);

	role.is_leaf = !role.is_leaf;
	return role.rank < size / 2 ? position_of(size, role) : position;
}

uint32_t shape_node_at(const Yh__Shape *shape, uint32_t position)
{
	if (shape->kind == YH__SHAPE__KIND__SECOND_OF_PAIR)
		position = counterpart_of(shape->size, position);
	for (size_t i = 0; i < shape->n_order; i += 2) {
		uint32_t length = shape->order[i + 1] - shape->order[i];

		if (position < length)
			return shape->order[i] + position;
		position -= length;
	}
	return position;
}

void shape_nodes_at(const Yh__Shape *shape, struct range positions, struct rangeset *nodes)
{
	if (shape->kind == YH__SHAPE__KIND__SECOND_OF_PAIR) {
		for (uint32_t position = positions.first; position < positions.end; position++)
			rangeset_add(nodes, shape_node_at(shape, position));
		return;
	}
	if (!shape->n_order)
		rangeset_add_range(nodes, positions);
	for (uint32_t i = 0, start = 0; i < shape->n_order && start < positions.end; i += 2) {
		uint32_t node = shape->order[i], end = start + shape->order[i + 1] - node;

		if (end > positions.first)
			rangeset_add_range(nodes,
					   (struct range){
						   node + MAX(positions.first, start) - start,
						   node + MIN(positions.end, end) - start,
					   });
		start = end;
	}
}
