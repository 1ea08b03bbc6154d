/* Planning a shape from switches and suspects. */
#include "fanout/plan.h"
#include "fanout/shape.h"
#include "tests/unit/unit.h"
#include "wire/message.h"

static void describe(const Yh__Shape *shape, struct range below, struct buffer *text)
{
	for (uint32_t i = 0; i < shape_child_count(shape, below); i++) {
		struct range subtree = shape_child(shape, below, i);

		buffer_printf(text, "%s%u", i ? " " : "", shape_node_at(shape, subtree.first));
		if (++subtree.first == subtree.end)
			continue;
		buffer_append_text(text, "(");
		describe(shape, subtree, text);
		buffer_append_text(text, ")");
	}
}

/* Of width 2. `nodes` has a letter for each node's switch, which is a capital for a suspect. */
static void assert_plan(const char *nodes, const char *expected)
{
	uint32_t switches[32];
	AUTO_RANGESET struct rangeset suspects = {0};
	AUTO_BUFFER struct buffer text = {0};
	struct plan_request request = {0, 2, switches, 1, &suspects};

	for (; nodes[request.size]; request.size++) {
		switches[request.size] = nodes[request.size] | ('a' - 'A');
		if (nodes[request.size] < 'a')
			rangeset_add(&suspects, request.size);
	}
	AUTO_MESSAGE Yh__Shape *shape = plan_shape(&request);

	describe(shape, (struct range){0, shape->size}, &text);
	assert_string_equal(buffer_text(&text), expected);
}

TEST(subtrees_follow_the_switches)
{
	assert_plan("a", "0");
	assert_plan("aaaaaaaa", "0(1 2(3)) 4(5 6(7))");
	assert_plan("aabbbbbb", "0(1) 2(3(4) 5(6 7))");
	assert_plan("abababab", "0(2 4(6)) 1(3 5(7))");
}

TEST(a_suspect_trades_places_with_a_leaf_of_its_own_switch)
{
	assert_plan("Aaaabbbb", "1(0 2(3)) 4(5 6(7))");
	assert_plan("aAaabbbb", "0(1 2(3)) 4(5 6(7))");
	assert_plan("aaAAbbbb", "0(2 1(3)) 4(5 6(7))");
	assert_plan("aaaaBBbb", "0(1 2(3)) 7(5 6(4))");
}

TEST(a_switch_of_suspects_is_served_from_another)
{
	assert_plan("AAbbbbbb", "4(1) 2(3(0) 5(6 7))");
	assert_plan("AAAAAAAA", "0(1 2(3)) 4(5 6(7))");
}

TEST(a_regular_cluster_of_any_size_takes_a_few_bytes)
{
	enum { SIZE = 100000 };
	AUTO_FREE uint32_t *switches = xcalloc(SIZE, 3 * sizeof(*switches));
	AUTO_RANGESET struct rangeset suspects = {0};

	for (size_t node = 0; node < SIZE; node++) {
		switches[3 * node] = node / 32;
		switches[3 * node + 1] = node / 1024;
	}
	rangeset_add(&suspects, 0);
	AUTO_MESSAGE Yh__Shape *shape =
		plan_shape(&(struct plan_request){SIZE, 16, switches, 3, &suspects});
	AUTO_MESSAGE Yh__Shape *plain =
		plan_shape(&(struct plan_request){SIZE, 16, NULL, 0, &(struct rangeset){0}});

	assert_int_equal(shape->n_levels, 2);
	assert_in_range(yh__shape__get_packed_size(shape), 0, 64);
	assert_int_equal(plain->n_levels + plain->n_order, 0);
	assert_int_equal(plan_depth(plain), 5);
}

enum { MOST_NODES = 200, LEAF_SWITCHES = 12 };

static void assert_each_switch_has_one_caller(const struct plan_request *request,
					      const Yh__Shape *shape)
{
	enum { NOBODY, ROOT, FIRST_POSITION };
	AUTO_FREE struct plan_place *places = plan_places(shape);
	uint32_t switch_at_depth[MOST_NODES + 1] = {UINT32_MAX};
	uint32_t head_at_depth[MOST_NODES + 1] = {ROOT}, callers[LEAF_SWITCHES] = {NOBODY};

	for (uint32_t i = 0; i < shape->size; i++) {
		uint32_t own = request->switches[2 * (size_t)shape_node_at(shape, i)];
		uint32_t depth = places[i].depth;

		switch_at_depth[depth] = own;
		head_at_depth[depth] = FIRST_POSITION + i;
		if (own == switch_at_depth[depth - 1])
			continue;
		callers[own] = callers[own] ?: head_at_depth[depth - 1];
		assert_int_equal(callers[own], head_at_depth[depth - 1]);
	}
}

static void assert_suspects_relay_only_if_they_must(const struct plan_request *request,
						    const Yh__Shape *shape)
{
	AUTO_FREE struct plan_place *places = plan_places(shape);
	bool has_healthy_leaf = false, has_suspect_relay = false;

	for (uint32_t i = 0; i < shape->size; i++) {
		bool is_suspect = rangeset_contains(request->suspects, shape_node_at(shape, i));

		has_healthy_leaf |= places[i].end == i + 1 && !is_suspect;
		has_suspect_relay |= places[i].end > i + 1 && is_suspect;
	}
	assert_false(has_healthy_leaf && has_suspect_relay);
}

TEST(any_plan_is_valid_and_keeps_its_promises)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 2000; trial++) {
		uint32_t switches[2 * MOST_NODES],
			percent = trial % 2 ? test_random(&seed, 100) : 0;
		AUTO_RANGESET struct rangeset suspects = {0};
		struct plan_request request = {1 + test_random(&seed, MOST_NODES),
					       1 + test_random(&seed, 9), switches, 2, &suspects};

		for (size_t node = 0; node < request.size; node++) {
			switches[2 * node] = test_random(&seed, LEAF_SWITCHES);
			switches[2 * node + 1] = switches[2 * node] % 3;
			if (test_random(&seed, 100) < percent)
				rangeset_add(&suspects, node);
		}
		AUTO_MESSAGE Yh__Shape *shape = plan_shape(&request);

		assert_true(shape_is_valid(shape, request.size));
		assert_suspects_relay_only_if_they_must(&request, shape);
		if (!suspects.count)
			assert_each_switch_has_one_caller(&request, shape);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(subtrees_follow_the_switches),
		cmocka_unit_test(a_suspect_trades_places_with_a_leaf_of_its_own_switch),
		cmocka_unit_test(a_switch_of_suspects_is_served_from_another),
		cmocka_unit_test(a_regular_cluster_of_any_size_takes_a_few_bytes),
		cmocka_unit_test(any_plan_is_valid_and_keeps_its_promises),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
