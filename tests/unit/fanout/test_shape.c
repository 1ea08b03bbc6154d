/* Shapes: even splits, switches, orders, and the pair of trees. */
#include "fanout/shape.h"
#include "tests/unit/fanout/model.h"
#include "tests/unit/unit.h"

static void assert_child(const Yh__Shape *shape, struct range below, uint32_t child,
			 struct range expected)
{
	struct range subtree = shape_child(shape, below, child);

	assert_int_equal(subtree.first, expected.first);
	assert_int_equal(subtree.end, expected.end);
}

/* Adds each node's count of children to `load`, and returns the depth. */
static uint32_t walk(const Yh__Shape *shape, struct range below, uint32_t *load)
{
	uint32_t depth = 0, next = below.first;

	for (uint32_t i = 0; i < shape_child_count(shape, below); i++) {
		struct range subtree = shape_child(shape, below, i);
		struct range rest = {subtree.first + 1, subtree.end};
		uint32_t deeper = 1 + walk(shape, rest, load);

		assert_int_equal(subtree.first, next);
		next = subtree.end;
		load[shape_node_at(shape, subtree.first)] += shape_child_count(shape, rest);
		depth = MAX(depth, deeper);
	}
	assert_int_equal(next, below.end);
	return depth;
}

TEST(subtrees_share_out_the_nodes_evenly)
{
	Yh__Shape shape = shape_plain(100, 8);

	for (uint32_t size = 1; size < 70; size++) {
		struct range below = {5, 5 + size};
		uint32_t next = below.first, count = shape_child_count(&shape, below);

		assert_int_equal(count, MIN(size, 8));
		for (uint32_t child = 0; child < count; child++) {
			struct range subtree = shape_child(&shape, below, child);

			assert_int_equal(subtree.first, next);
			assert_in_range(subtree.end - subtree.first, size / count,
					size / count + 1);
			next = subtree.end;
		}
		assert_int_equal(next, below.end);
	}
}

TEST(subtrees_are_whole_switches_of_the_highest_level_that_parts_them)
{
	Yh__Shape__Level leaves = YH__SHAPE__LEVEL__INIT, spines = YH__SHAPE__LEVEL__INIT;
	Yh__Shape shape = shape_plain(22, 3);

	leaves.sizes = (uint32_t[]){4, 5, 2, 1};
	spines.sizes = (uint32_t[]){16, 1, 6, 1};
	leaves.n_sizes = spines.n_sizes = 4;
	shape.levels = (Yh__Shape__Level *[]){&leaves, &spines};
	shape.n_levels = 2;
	assert_true(shape_is_valid(&shape, 22));
	assert_int_equal(shape_child_count(&shape, (struct range){0, 22}), 2);
	assert_child(&shape, (struct range){0, 22}, 1, (struct range){16, 22});
	assert_child(&shape, (struct range){1, 16}, 0, (struct range){1, 4});
	assert_child(&shape, (struct range){1, 16}, 2, (struct range){8, 16});
	assert_int_equal(shape_child_count(&shape, (struct range){5, 8}), 3);
}

TEST(a_shape_that_leaves_out_or_repeats_a_node_is_invalid)
{
	Yh__Shape shape = shape_plain(6, 2);

	shape.n_order = 4;
	shape.order = (uint32_t[]){3, 6, 0, 3};
	assert_true(shape_is_valid(&shape, 6));
	assert_false(shape_is_valid(&shape, 7));
	shape.order = (uint32_t[]){2, 5, 0, 3};
	assert_false(shape_is_valid(&shape, 6));
	shape.order = (uint32_t[]){3, 6, 0, 4};
	assert_false(shape_is_valid(&shape, 6));
}

TEST(in_a_pair_of_trees_nobody_sends_more_than_two_halves)
{
	for (uint32_t size = 1; size < 300; size++) {
		AUTO_FREE uint32_t *load = xcalloc(size, sizeof(*load));
		AUTO_RANGESET struct rangeset nodes = {0};
		Yh__Shape shape = shape_plain(size, 2);
		struct range all = {0, size};

		shape.kind = YH__SHAPE__KIND__FIRST_OF_PAIR;
		assert_in_range(walk(&shape, all, load), 1, 10);
		shape.kind = YH__SHAPE__KIND__SECOND_OF_PAIR;
		assert_in_range(walk(&shape, all, load), 1, 10);
		assert_int_equal(shape_child_count(&shape, all), 1);
		shape_nodes_at(&shape, all, &nodes);
		assert_true(rangeset_covers(&nodes, all));
		for (uint32_t node = 0; node < size; node++)
			assert_in_range(load[node], 0, 2);
	}
}

TEST(owners_hear_of_nodes_and_not_of_positions)
{
	struct model *model = model_create(12);
	Yh__Shape shape = shape_plain(12, 2);

	shape.n_order = 6;
	shape.order = (uint32_t[]){8, 12, 0, 3, 3, 8};
	model->shape = &shape;
	model->records_each = 2;
	model_kill(model, 8); /* which would head the first subtree */
	model_start(model, 0);
	model_run(model, MODEL_PATIENCE);
	AUTO_FREE char *lost = model_lost(model);
	AUTO_FREE char *finished = rangeset_format(&tree_gather(model->root, MODEL_DONE)->finished);

	assert_true(model_is_done(model));
	assert_string_equal(lost, "8");
	assert_string_equal(finished, "0-7,9-11");
	model_destroy(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(subtrees_share_out_the_nodes_evenly),
		cmocka_unit_test(subtrees_are_whole_switches_of_the_highest_level_that_parts_them),
		cmocka_unit_test(a_shape_that_leaves_out_or_repeats_a_node_is_invalid),
		cmocka_unit_test(in_a_pair_of_trees_nobody_sends_more_than_two_halves),
		cmocka_unit_test(owners_hear_of_nodes_and_not_of_positions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
