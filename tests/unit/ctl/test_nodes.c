/* Nodes that come, fall silent, go down and return. */
#include "tests/unit/ctl/cluster.h"

TEST(a_node_is_not_allocated_until_it_has_answered)
{
	AUTO(cluster) cluster = cluster_boot(FOUR_NODES);

	set_node(cluster, 0, SLOW);
	assert_granted(ask_job(cluster, ""), "cn1 tasks 1 cpus 1");
	struct asker *all = ask_job(cluster, "N=4");

	assert_waits(cluster, all, "Resources");
	set_node(cluster, 0, OBEYS);
	assert_int_equal(all->kind, NOTICE_GRANTED);
}

TEST(a_ping_from_before_a_registration_does_not_count_against_the_node)
{
	AUTO(cluster) cluster = cluster_boot(FOUR_NODES);

	set_node(cluster, 0, SLOW);
	register_node(cluster, 0, true);
	set_node(cluster, 0, DEAD);
	assert_false(cluster->core->nodes[0].silent);
}

TEST(an_idle_controller_wakes_only_for_its_rounds_of_pings)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	cluster_wait(cluster, 30 * SECOND);
	assert_int_equal(cluster->pings, 4);
	assert_int_equal(core_next_deadline(cluster->core), cluster->now.steady + 10 * SECOND);
}

TEST(a_silent_node_goes_down_fails_its_jobs_and_returns_by_itself)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	const struct node *node = &cluster->core->nodes[3];
	struct asker *job = ask_job(cluster, "N=4");
	struct asker *elsewhere = ask_job(cluster, "");

	set_node(cluster, 3, DEAD);
	cluster_wait(cluster, 29 * SECOND);
	assert_true(node->silent);
	assert_int_equal(job->state, RUNNING);
	assert_in_range(cluster->pings, 6, 12);
	cluster_wait(cluster, SECOND);
	assert_ended(job, NODE_FAIL, "lost node cn3: Not responding");
	assert_int_equal(elsewhere->state, RUNNING);
	assert_false(
		share_is_completing(cluster->core, claim_find(&job_of(cluster, job)->claim, 3)));
	assert_int_equal(node->completing.cpus, 1);

	set_node(cluster, 3, OBEYS);
	cluster_wait(cluster, 10 * SECOND);
	assert_true(node_is_expected(node));
	assert_int_equal(node->completing.cpus, 0);
}

TEST(with_no_timeout_a_silent_node_is_never_set_down)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "SlurmdTimeout=0");
	const struct node *node = &cluster->core->nodes[0];

	set_node(cluster, 0, DEAD);
	finish(cluster, ask_job(cluster, ""), 0);
	cluster_wait(cluster, 5000 * SECOND);
	assert_true(node->silent);
	assert_null(node->down);
	set_node(cluster, 0, OBEYS);
	cluster_wait(cluster, 101 * SECOND);
	assert_false(node->silent);
}

TEST(a_lost_release_is_repeated_when_the_node_registers)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "N=2");

	set_node(cluster, 1, DEAD);
	finish(cluster, job, 0);
	assert_true(cluster->core->nodes[1].silent);
	assert_int_equal(job_of(cluster, job)->claim.unreleased, 1);
	cluster->nodes[1] = OBEYS;
	register_node(cluster, 1, true);
	assert_int_equal(job_of(cluster, job)->claim.unreleased, 0);
	assert_int_equal(cluster->releases, 2);
}

TEST(a_job_that_waits_for_a_missing_node_says_so_and_blocks_nobody)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	set_node(cluster, 2, DEAD);
	set_node(cluster, 3, DEAD);
	cluster_wait(cluster, 10 * SECOND);
	struct asker *named = ask_job(cluster, "w=cn2");
	struct asker *wide = ask_job(cluster, "N=3");

	assert_waits(cluster, named, "ReqNodeNotAvail");
	assert_string_equal(named->why, "Required node not available: cn2 is not responding");
	assert_granted(ask_job(cluster, "N=2"), "cn[0-1] tasks 1(x2) cpus 1(x2)");
	cluster_wait(cluster, 20 * SECOND);
	assert_int_equal(named->notices, 2);
	assert_string_equal(wide->why, "Required node not available: cn2 is down: Not responding; "
				       "also unavailable: cn3");
	register_node(cluster, 2, true);
	assert_int_equal(named->kind, NOTICE_GRANTED);
	assert_int_equal(wide->kind, NOTICE_GRANTED);
}

TEST(a_refused_node_that_fails_a_ping_is_down_at_once_and_keeps_its_reason)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	const struct node *node = &cluster->core->nodes[2];

	set_node(cluster, 2, DEAD);
	core_suspect_node(cluster->core, "cn2", "Invalid credential");
	cluster_settle(cluster);
	assert_string_equal(ask_job(cluster, "w=cn2")->why,
			    "Required node not available: cn2 is down: Authentication failed: "
			    "Invalid credential");
	cluster_wait(cluster, 100 * SECOND);
	assert_string_equal(node->down, "Authentication failed: Invalid credential");
	register_node(cluster, 2, true);
	assert_null(node->down);
}

TEST(a_false_claim_to_be_a_node_costs_a_ping_a_second_and_nothing_else)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	uint32_t before = cluster->pings;

	for (int i = 0; i < 250; i++) {
		core_suspect_node(cluster->core, "cn2", "Invalid credential");
		core_suspect_node(cluster->core, "nobody", "Invalid credential");
		cluster_wait(cluster, 10 * MILLISECOND);
	}
	assert_int_equal(cluster->pings - before, 3);
	assert_true(node_is_expected(&cluster->core->nodes[2]));
}

TEST(a_node_that_the_configuration_sets_down_stays_down)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "NodeName=cn4 State=DOWN Reason=disk\n");

	assert_string_equal(ask_job(cluster, "w=cn4")->why,
			    "Required node not available: cn4 is down: disk");
}

TEST(a_node_may_keep_only_the_steps_that_are_running)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "step");
	Yh__StepId id = YH__STEP_ID__INIT;

	id.job = job->job;
	register_node(cluster, 0, true);
	assert_true(core_knows_step(cluster->core, &id));
	finish(cluster, job, 0);
	assert_false(core_knows_step(cluster->core, &id));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_node_is_not_allocated_until_it_has_answered),
		cmocka_unit_test(a_ping_from_before_a_registration_does_not_count_against_the_node),
		cmocka_unit_test(an_idle_controller_wakes_only_for_its_rounds_of_pings),
		cmocka_unit_test(a_silent_node_goes_down_fails_its_jobs_and_returns_by_itself),
		cmocka_unit_test(with_no_timeout_a_silent_node_is_never_set_down),
		cmocka_unit_test(a_lost_release_is_repeated_when_the_node_registers),
		cmocka_unit_test(a_job_that_waits_for_a_missing_node_says_so_and_blocks_nobody),
		cmocka_unit_test(
			a_refused_node_that_fails_a_ping_is_down_at_once_and_keeps_its_reason),
		cmocka_unit_test(a_false_claim_to_be_a_node_costs_a_ping_a_second_and_nothing_else),
		cmocka_unit_test(a_node_that_the_configuration_sets_down_stays_down),
		cmocka_unit_test(a_node_may_keep_only_the_steps_that_are_running),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
