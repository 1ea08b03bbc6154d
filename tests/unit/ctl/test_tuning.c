/* Who becomes a suspect, and what a survey makes of its pings. */
#include "ctl/tuning/curve.h"
#include "ctl/tuning/survey.h"
#include "tests/unit/ctl/cluster.h"
#include "wire/message.h"

#define MINUTE (60 * SECOND)
#define FORTY_NODES "NodeName=cn[0-39]\nPartitionName=work Nodes=ALL Default=YES\n"

static void assert_set(const struct rangeset *set, const char *expected)
{
	AUTO_FREE char *text = rangeset_format(set);

	assert_string_equal(text, expected);
}

TEST(a_node_that_failed_is_a_suspect_until_ten_minutes_after_its_return)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	set_node(cluster, 1, DEAD);
	cluster_wait(cluster, 30 * MINUTE);
	assert_set(&cluster->core->suspects, "1");
	set_node(cluster, 1, OBEYS);
	cluster_wait(cluster, 9 * MINUTE);
	assert_set(&cluster->core->suspects, "1");
	cluster_wait(cluster, 2 * MINUTE);
	assert_set(&cluster->core->suspects, "");
}

TEST(a_node_that_starts_after_the_controller_is_no_suspect)
{
	AUTO(cluster) cluster = cluster_boot(FOUR_NODES);

	set_node(cluster, 0, DEAD);
	assert_set(&cluster->core->suspects, "0");
	struct order *order = core_order_reload(cluster->core); /* for cn[1-3] */

	cluster->nodes[0] = OBEYS;
	register_node(cluster, 0, true);
	register_node(cluster, 1, true);
	core_order_late(cluster->core, order, 0);
	assert_set(&cluster->core->suspects, "");
	core_order_late(cluster->core, order, 1);
	assert_set(&cluster->core->suspects, "2");
	order_destroy(order);
}

TEST(a_daemon_that_restarts_is_a_suspect_but_not_one_that_registers_again)
{
	AUTO(cluster) cluster = cluster_boot(FOUR_NODES);
	Yh__Register request = YH__REGISTER__INIT;

	request.node = "cn2";
	request.paths = "";
	MESSAGE_SET(&request, started, 1000);
	core_register(cluster->core, &request, NULL);
	core_register(cluster->core, &request, NULL);
	assert_set(&cluster->core->suspects, "");
	request.started++;
	core_register(cluster->core, &request, NULL);
	assert_set(&cluster->core->suspects, "2");
}

static void assert_widths(uint32_t node_count, uint32_t current, const char *expected)
{
	AUTO_RANGESET struct rangeset widths = {0};

	curve_choose_widths(node_count, current, &widths);
	assert_set(&widths, expected);
}

TEST(no_two_default_widths_give_the_same_flat_tree)
{
	assert_widths(1, 16, "");
	assert_widths(8, 16, "2,4");
	assert_widths(8, 2, "2,4,8");
	assert_widths(100, 16, "2,4,8,16,32,64,100");
	assert_widths(100000, 16, "2,4,8,16,32,64,128,256");
}

static uint32_t recommend(struct quartiles at_4, struct quartiles at_16, struct quartiles at_64)
{
	const struct curve_point points[] = {{4, at_4}, {16, at_16}, {64, at_64}};

	return curve_recommend(points, ARRAY_SIZE(points), 16);
}

static struct quartiles about(int64_t median, int64_t scatter)
{
	return (struct quartiles){median - scatter, median, median + scatter};
}

TEST(only_a_clear_gain_is_recommended)
{
	const struct quartiles current = about(20000, 100), worse = about(40000, 100);

	assert_int_equal(recommend(worse, current, about(15000, 100)), 64);
	assert_int_equal(recommend(worse, current, about(15000, 6000)), 16);
	assert_int_equal(recommend(worse, current, about(18500, 100)), 16);
	assert_int_equal(recommend(worse, about(900, 1), about(300, 1)), 16);
}

TEST(of_two_gains_the_narrower_wins_unless_it_is_clearly_smaller)
{
	assert_int_equal(recommend(about(10500, 100), about(20000, 100), about(10000, 100)), 4);
	assert_int_equal(recommend(about(14000, 5000), about(20000, 100), about(10000, 100)), 64);
}

/* Width 8 is the fastest; cn5 always lags, cn6 does in every fifth ping, and cn7 dies. */
static void play_ping(struct survey *survey, const struct order *order, uint32_t number)
{
	AUTO_FREE int64_t *delays = xcalloc(order->count, sizeof(*delays));

	if (number == 20) {
		survey_take_losses(survey, order, &(struct rangeset){&(struct range){7, 8}, 1, 0});
		return;
	}
	for (uint32_t place = 0; place < order->count; place++)
		delays[place] = place == 5 || (place == 6 && number % 5 == 0) ? 50000 : 300;
	survey_take_times(survey, order, (order->width == 8 ? 5000 : 9000) + number, delays);
}

TEST(a_survey_finds_the_best_width_and_the_slow_and_silent_nodes)
{
	AUTO(cluster) cluster = cluster_create(FORTY_NODES);
	AUTO(survey) survey = NULL;
	const Yh__TimeFanout request = YH__TIME_FANOUT__INIT;
	uint32_t pings = 0;

	assert_int_equal(survey_create(cluster->core, &request, &survey, NULL), 0);
	for (struct order *order; (order = survey_next_order(survey, cluster->core));) {
		play_ping(survey, order, pings++);
		order_destroy(order);
	}
	AUTO_MESSAGE Yh__FanoutTimes *times = survey_conclude(survey, cluster->core);

	assert_int_equal(times->n_points, 6);
	assert_int_equal(pings, 6 * (1 + 15) + 1);
	assert_int_equal(times->points[0]->depth, 5);
	assert_int_equal(times->recommended_width, 8);
	assert_int_equal(times->node_count, 39);
	assert_string_equal(times->silent, "cn7");
	assert_int_equal(times->usual_delay, 300);
	assert_int_equal(times->n_slow, 1);
	assert_string_equal(times->slow[0]->node, "cn5");
	assert_int_equal(times->slow[0]->delay, 50000);
	assert_set(&cluster->core->suspects, "5");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_node_that_failed_is_a_suspect_until_ten_minutes_after_its_return),
		cmocka_unit_test(a_node_that_starts_after_the_controller_is_no_suspect),
		cmocka_unit_test(
			a_daemon_that_restarts_is_a_suspect_but_not_one_that_registers_again),
		cmocka_unit_test(no_two_default_widths_give_the_same_flat_tree),
		cmocka_unit_test(only_a_clear_gain_is_recommended),
		cmocka_unit_test(of_two_gains_the_narrower_wins_unless_it_is_clearly_smaller),
		cmocka_unit_test(a_survey_finds_the_best_width_and_the_slow_and_silent_nodes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
