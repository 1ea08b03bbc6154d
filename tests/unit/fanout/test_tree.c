/* The tree: merging, flow control, and routing round the dead and the slow. */
#include "tests/unit/fanout/model.h"
#include "tests/unit/unit.h"
#include <inttypes.h>

static void assert_lost(const struct model *model, const char *expected)
{
	AUTO_FREE char *lost = model_lost(model);

	assert_string_equal(lost, expected);
}

static void assert_served(const struct model *model, uint32_t number, uint32_t broadcasts)
{
	const struct model_node *node = &model->nodes[number];

	assert_int_equal(node->starts, 1);
	assert_false(node->ended);
	assert_int_equal(node->arrived, model->records_each);
	for (int lane = 0; lane < TREE_LANES; lane++)
		assert_int_equal(node->received[lane], broadcasts);
}

static void broadcast_on_every_lane(struct model *model, uint32_t number)
{
	for (int lane = 0; lane < TREE_LANES; lane++)
		model_broadcast(model, lane, number);
}

TEST(the_root_calls_only_its_width_and_hears_one_merged_fact)
{
	struct model *model = model_create(4096);

	model_start(model, 16);
	model_run(model, 10 * MODEL_LATENCY);
	const struct tree_gather *done = tree_gather(model->root, MODEL_DONE);

	assert_true(done->complete);
	assert_int_equal(model->root_calls, 16);
	assert_in_range(model->root_reports, 1, 16);
	assert_int_equal(done->fact_count, 1);
	assert_int_equal(done->facts[0].members.count, 1);
	assert_int_equal(rangeset_size(&done->facts[0].members), 4096);
	model_destroy(model);
}

TEST(a_launch_takes_no_round_trip_on_its_way_down)
{
	struct model *model = model_create(10);

	model_start(model, 1);
	model_run(model, 10 * MODEL_LATENCY + 1);
	assert_int_equal(model->nodes[9].starts, 1);
	model_destroy(model);
}

TEST(closing_the_root_ends_every_member)
{
	struct model *model = model_create(50);

	model_start(model, 3);
	model_run(model, SECOND);
	tree_destroy(TAKE(model->root));
	model_run(model, 10 * MODEL_LATENCY);
	for (uint32_t node = 0; node < 50; node++)
		assert_true(model->nodes[node].ended);
	model_destroy(model);
}

TEST(a_stalled_root_holds_back_the_senders_but_not_the_control_lane)
{
	struct model *model = model_create(7);

	model->records_each = 100;
	model->record_size = 64 * KIB;
	model->root_stalls = true;
	model_start(model, 2);
	model_run(model, SECOND);
	assert_in_range(model->unconsumed * model->record_size, 1, MIB); /* two links' windows */
	for (uint32_t node = 0; node < 7; node++)
		assert_in_range(model->nodes[node].sent, 1, 8);
	model_broadcast(model, TREE_CONTROL, 0);
	model_run(model, 5 * MODEL_LATENCY);
	assert_int_equal(model->nodes[6].received[TREE_CONTROL], 1);
	assert_false(model_is_done(model));

	model->root_stalls = false;
	tree_consume(model->root, model->unconsumed);
	model_run(model, 5 * SECOND);
	assert_true(model_is_done(model));
	for (uint32_t node = 0; node < 7; node++)
		assert_int_equal(model->nodes[node].arrived, 100);
	model_destroy(model);
}

TEST(the_bulk_lane_waits_for_its_slowest_reader)
{
	struct model *model = model_create(7);
	uint32_t sent = 0;

	model->record_size = 64 * KIB;
	model->nodes_stall = true;
	model_start(model, 2);
	for (; sent < 100 && tree_has_room(model->root); sent++) {
		model_broadcast(model, TREE_BULK, sent);
		model_run(model, 10 * MODEL_LATENCY);
	}
	assert_int_equal(sent, 8);
	for (uint32_t node = 0; node < 7; node++) {
		assert_false(tree_has_room(model->root));
		tree_consume(model->nodes[node].tree, sent);
		model_run(model, 10 * MODEL_LATENCY);
	}
	assert_true(tree_has_room(model->root));
	model_destroy(model);
}

TEST(nodes_below_dead_ones_are_launched_and_only_the_dead_are_named)
{
	struct model *model = model_create(40);

	model_kill(model, 0);
	model_kill(model, 1);
	model_start(model, 2);
	model_run(model, 20 * MODEL_LATENCY);
	for (uint32_t node = 2; node < 40; node++)
		assert_served(model, node, 0);
	model_run(model, 2 * SECOND);
	assert_true(model_is_done(model));
	assert_lost(model, "0-1");
	model_destroy(model);
}

TEST(a_slow_node_is_bypassed_and_still_takes_part)
{
	struct model *model = model_create(20);

	model->records_each = 3;
	model_pause(model, 0, true);
	model_start(model, 2);
	broadcast_on_every_lane(model, 0);
	model_run(model, MODEL_PATIENCE / 4);
	for (uint32_t node = 1; node < 20; node++)
		assert_served(model, node, 1);
	model_pause(model, 0, false);
	model_run(model, SECOND);
	assert_served(model, 0, 1);
	assert_true(model_is_done(model));
	assert_lost(model, "");
	model_destroy(model);
}

TEST(a_silent_node_is_lost_within_the_patience_and_its_children_go_on)
{
	struct model *model = model_create(20);

	model_start(model, 2);
	model_run(model, SECOND);
	model_pause(model, 10, true);
	broadcast_on_every_lane(model, 0);
	model_run(model, MODEL_PATIENCE / 2);
	assert_lost(model, "");
	model_run(model, MODEL_PATIENCE / 2 + 10 * MODEL_LATENCY);
	assert_lost(model, "10");
	model_pause(model, 10, false);
	model_run(model, 3 * MODEL_PATIENCE);
	assert_true(model->nodes[10].ended);
	for (uint32_t node = 11; node < 20; node++)
		assert_served(model, node, 1);
	model_destroy(model);
}

TEST(orphans_whom_nobody_adopts_end_within_a_bound)
{
	struct model *model = model_create(4);

	model_start(model, 1);
	model_run(model, SECOND);
	model_pause(model, 0, true);
	tree_destroy(TAKE(model->root));
	model_kill(model, 1);
	model_run(model, MODEL_PATIENCE);
	assert_false(model->nodes[2].ended);
	model_run(model, MODEL_PATIENCE + 10 * MODEL_LATENCY);
	assert_true(model->nodes[2].ended);
	assert_true(model->nodes[3].ended);
	model_destroy(model);
}

enum { ROUNDS = 12 };

/* Kills and briefly pauses nodes, while records flow both ways. */
static void run_with_faults(uint64_t seed)
{
	const uint64_t first_seed = seed;
	struct model *model = model_create(2 + test_random(&seed, 40));

	model->records_each = test_random(&seed, 60);
	model->record_size = test_random(&seed, 16) ? 100 : 20 * KIB;
	uint32_t slow = test_random(&seed, model->node_count);

	model_pause(model, slow, true);
	model_start(model, 1 + test_random(&seed, 4));
	for (uint32_t round = 0; round < ROUNDS; round++) {
		broadcast_on_every_lane(model, round);
		if (!test_random(&seed, 3))
			model_kill(model, test_random(&seed, model->node_count));
		model_run(model, round == 3 ? MODEL_PATIENCE / 5 - 2 * MODEL_LATENCY
					    : test_random(&seed, 4 * MODEL_LATENCY));
		if (round == 7)
			model_pause(model, slow, false);
	}
	model_run(model, MODEL_PATIENCE);
	assert_true(model_is_done(model));
	for (uint32_t node = 0; node < model->node_count; node++) {
		if (model_has_lost(model, node) != model->nodes[node].dead)
			fail_msg("with YH_FIRST_SEED=%" PRIu64 ", the root is wrong about node %u",
				 first_seed, node);
		if (!model->nodes[node].dead)
			assert_served(model, node, ROUNDS);
	}
	model_destroy(model);
}

TEST(under_random_faults_the_living_miss_and_repeat_nothing)
{
	uint64_t first = strtoull(getenv("YH_FIRST_SEED") ?: "0", NULL, 10);
	uint64_t count = strtoull(getenv("YH_SEEDS") ?: "200", NULL, 10);

	for (uint64_t seed = first; seed < first + count; seed++)
		run_with_faults(seed);
}

/* In these, a slow node is bypassed, and the ancestor that took its child dies at once. */
TEST(a_node_that_loses_its_adopter_is_still_brought_up_to_date)
{
	run_with_faults(10925);
	run_with_faults(11811);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_root_calls_only_its_width_and_hears_one_merged_fact),
		cmocka_unit_test(a_launch_takes_no_round_trip_on_its_way_down),
		cmocka_unit_test(closing_the_root_ends_every_member),
		cmocka_unit_test(a_stalled_root_holds_back_the_senders_but_not_the_control_lane),
		cmocka_unit_test(the_bulk_lane_waits_for_its_slowest_reader),
		cmocka_unit_test(nodes_below_dead_ones_are_launched_and_only_the_dead_are_named),
		cmocka_unit_test(a_slow_node_is_bypassed_and_still_takes_part),
		cmocka_unit_test(a_silent_node_is_lost_within_the_patience_and_its_children_go_on),
		cmocka_unit_test(orphans_whom_nobody_adopts_end_within_a_bound),
		cmocka_unit_test(under_random_faults_the_living_miss_and_repeat_nothing),
		cmocka_unit_test(a_node_that_loses_its_adopter_is_still_brought_up_to_date),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
