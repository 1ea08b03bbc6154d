/* What a controller that was killed knows when it starts again. */
#include "tests/unit/ctl/cluster.h"

TEST(jobs_and_steps_go_on_where_they_were)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "n=16");
	struct asker *step = ask_step(cluster, job->job, "n=14 X");
	struct asker *waiting = ask_step(cluster, job->job, "n=4 X");
	struct asker *first = ask_job(cluster, "n=16"), *second = ask_job(cluster, "");

	cluster_restart(cluster, NULL, false);
	assert_granted(ask_again(cluster, job, true), job->grant);
	assert_granted(ask_again(cluster, step, true), step->grant);
	waiting = ask_again(cluster, waiting, true);
	first = ask_again(cluster, first, true);
	second = ask_again(cluster, second, true);
	assert_waits(cluster, waiting, "Requested resources are in use by step 1.0");
	assert_waits(cluster, second, "Priority");

	finish(cluster, step, 0);
	assert_granted(waiting, "cn0 tasks 4 cpus 4");
	assert_true(waiting->uses_aes);
	finish(cluster, job, 0);
	assert_int_equal(first->kind, NOTICE_GRANTED);
	assert_waits(cluster, second, "Resources");
}

TEST(leases_are_renewed_but_time_limits_are_not)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *leased = ask_job(cluster, ""), *detached = ask_job(cluster, "detached");
	struct asker *timed = ask_job(cluster, "t=60");

	cluster_wait(cluster, 50 * SECOND);
	cluster_restart(cluster, NULL, false);
	cluster_wait(cluster, 10 * SECOND);
	assert_string_equal(reason_name(job_of(cluster, timed)->reason), "TimeLimit");
	cluster_wait(cluster, 109 * SECOND);
	assert_int_equal(job_of(cluster, leased)->state, RUNNING);
	cluster_wait(cluster, SECOND);
	assert_int_equal(job_of(cluster, leased)->state, TIMEOUT);
	assert_int_equal(job_of(cluster, detached)->state, RUNNING);
}

TEST(releases_are_sent_again_but_not_to_nodes_that_have_been_given_away)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "N=2 X");

	set_node(cluster, 1, SLOW);
	finish(cluster, job, 0);
	assert_granted(ask_job(cluster, "X"), "cn0 tasks 1 cpus 4");
	cluster->nodes[0] = SLOW;
	cluster_restart(cluster, NULL, false);
	assert_int_equal(cluster->core->nodes[0].completing.cpus, 0);
	assert_int_equal(cluster->core->nodes[1].completing.cpus, 4);
	set_node(cluster, 1, OBEYS);
	assert_int_equal(job_of(cluster, job)->claim.unreleased, 0);
}

TEST(ids_are_not_used_again)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "detached");
	struct asker *step = ask_step(cluster, job->job, "");

	finish(cluster, step, 0);
	finish(cluster, ask_job(cluster, ""), 0);
	cluster_wait(cluster, 400 * SECOND);
	assert_null(core_find_job(cluster->core, 2));
	ask_step(cluster, job->job, "");
	cluster_restart(cluster, NULL, false);
	assert_int_equal(ask_step(cluster, job->job, "")->step, 2);
	assert_int_equal(ask_job(cluster, "")->job, 3);
}

TEST(forgetting_drops_the_jobs_but_not_the_count)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "n=16 step");

	cluster_restart(cluster, NULL, true);
	cluster_restart(cluster, NULL, false);
	assert_int_equal(ask_again(cluster, job, true)->kind, NOTICE_ENDED);
	job = ask_job(cluster, "n=16");
	assert_int_equal(job->job, 2);
	assert_int_equal(job->state, RUNNING);
}

TEST(a_changed_configuration_ends_only_the_jobs_that_it_rules_out)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "PartitionName=old Nodes=ALL\n");
	struct asker *removed = ask_job(cluster, "w=cn[0-1] X step");
	struct asker *kept = ask_job(cluster, "p=old w=cn[2-3] X step");
	struct asker *homeless = ask_job(cluster, "p=old"), *wide = ask_job(cluster, "w=cn0");

	cluster_restart(cluster,
			"NodeName=a[0-1],cn[1-3] CPUs=4\nPartitionName=work Nodes=ALL Default=YES",
			false);
	removed = ask_again(cluster, removed, true);
	homeless = ask_again(cluster, homeless, true);
	assert_ended(removed, NODE_FAIL, "lost node cn0: Removed from the configuration");
	assert_ended(homeless, CANCELLED, "was cancelled because partition old no longer exists");
	assert_int_equal(ask_again(cluster, wide, true)->state, FAILED);
	assert_granted(ask_again(cluster, kept, true), kept->grant);
	assert_granted(ask_job(cluster, "N=1-9"), "a[0-1],cn1 tasks 1(x3) cpus 1(x3)");
	cluster_restart(cluster, NULL, false);
	assert_int_equal(finish(cluster, kept, 0), 0);
}

TEST(a_record_that_makes_no_sense_is_refused)
{
	AUTO(cluster) cluster = cluster_boot(FOUR_NODES);
	struct error error;

	assert_int_equal(
		core_restore(cluster->core, 1024, (struct bytes){(void *)"\x1a\x09x", 3}, &error),
		-EBADMSG);
	assert_string_equal(error.text, "record 1024 is damaged");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jobs_and_steps_go_on_where_they_were),
		cmocka_unit_test(leases_are_renewed_but_time_limits_are_not),
		cmocka_unit_test(
			releases_are_sent_again_but_not_to_nodes_that_have_been_given_away),
		cmocka_unit_test(ids_are_not_used_again),
		cmocka_unit_test(forgetting_drops_the_jobs_but_not_the_count),
		cmocka_unit_test(a_changed_configuration_ends_only_the_jobs_that_it_rules_out),
		cmocka_unit_test(a_record_that_makes_no_sense_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
