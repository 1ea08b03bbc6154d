/* How jobs end, how their leases hold them, and how their nodes come free. */
#include <signal.h>
#include <sys/wait.h>

#include "tests/unit/ctl/cluster.h"

#define LAPSED "lost contact with the command that asked for it"

TEST(a_launch_costs_two_commits_and_one_release)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "N=4 step");

	assert_int_equal(finish(cluster, job, 0), 0);
	assert_ended(job, COMPLETED, "has completed");
	assert_int_equal(cluster->commits, 2);
	assert_int_equal(cluster->releases, 1);
	assert_int_equal(core_changes(cluster->core), CHANGES_LAZY);
}

TEST(the_first_end_stands)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "");

	finish(cluster, job, W_EXITCODE(3, 0));
	assert_ended(job, FAILED, "failed with exit code 3");
	assert_int_equal(finish(cluster, job, W_EXITCODE(0, SIGKILL)), 0);
	assert_int_equal(cancel(cluster, job), 0);
	assert_int_equal(job_of(cluster, job)->state, FAILED);
	assert_int_equal(job_of(cluster, job)->wait_status, W_EXITCODE(3, 0));
	assert_string_equal(reason_name(job_of(cluster, job)->reason), "NonZeroExitCode");
}

TEST(an_ended_job_is_remembered_for_min_job_age)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "");

	finish(cluster, job, 0);
	cluster_wait(cluster, 299 * SECOND);
	assert_non_null(job_of(cluster, job));
	cluster_wait(cluster, 2 * SECOND);
	assert_int_equal(cancel(cluster, job), -ENOENT);
}

TEST(the_time_limit_runs_from_the_start)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *first = ask_job(cluster, "n=16 t=60");
	struct asker *second = ask_job(cluster, "t=60");

	cluster_wait(cluster, 119 * SECOND);
	assert_ended(first, TIMEOUT, "reached its time limit of 1:00");
	assert_int_equal(second->state, RUNNING);
	cluster_wait(cluster, SECOND);
	assert_int_equal(second->state, TIMEOUT);
}

TEST(each_node_comes_free_when_it_confirms)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "N=4 X");
	struct asker *healthy = ask_job(cluster, "N=3");
	struct asker *last = ask_job(cluster, "w=cn1");

	set_node(cluster, 1, SLOW);
	cancel(cluster, job);
	assert_granted(healthy, "cn[0,2-3] tasks 1(x3) cpus 1(x3)");
	assert_waits(cluster, last, "Resources");
	set_node(cluster, 1, OBEYS);
	assert_granted(last, "cn1 tasks 1 cpus 1");
}

TEST(a_lease_lapses_a_second_after_its_connection_closes)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *running = ask_job(cluster, "n=16");
	struct asker *pending = ask_job(cluster, "");

	hang_up(cluster, pending);
	hang_up(cluster, running);
	cluster_wait(cluster, SECOND - 1);
	assert_int_equal(job_of(cluster, running)->state, RUNNING);
	cluster_wait(cluster, 1);
	assert_string_equal(reason_name(job_of(cluster, running)->reason), "InactiveLimit");
	running = ask_again(cluster, running, true);
	pending = ask_again(cluster, pending, true);
	assert_ended(running, TIMEOUT, LAPSED);
	assert_ended(pending, CANCELLED, LAPSED);
}

TEST(a_request_sent_again_takes_up_the_same_job)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *first = ask_job(cluster, "N=2 step");

	hang_up(cluster, first);
	struct asker *second = ask_again(cluster, first, false);

	cluster_wait(cluster, 10 * SECOND);
	assert_granted(second, first->grant);
	assert_int_equal(second->job, first->job);
}

TEST(a_late_copy_of_a_request_does_not_take_the_lease_with_it)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "");

	hang_up(cluster, ask_again(cluster, job, false));
	cluster_wait(cluster, 10 * SECOND);
	assert_int_equal(job_of(cluster, job)->state, RUNNING);
	cancel(cluster, job);
	assert_int_equal(job->kind, NOTICE_ENDED);
}

TEST(a_token_is_good_only_for_its_own_user)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "");

	cluster->uid++;
	assert_refused(ask_again(cluster, job, false), "a new request");
	assert_int_equal(ask_again(cluster, job, true)->kind, NOTICE_ENDED);
	assert_int_equal(job_of(cluster, job)->state, RUNNING);
}

TEST(a_detached_job_needs_a_holder_only_until_it_is_told_of_its_start)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *told = ask_job(cluster, "n=16 detached");
	struct asker *gone = ask_job(cluster, "detached");

	cluster_wait(cluster, 1000 * SECOND);
	assert_int_equal(job_of(cluster, told)->state, RUNNING);
	hang_up(cluster, gone);
	cancel(cluster, told);
	assert_int_equal(job_of(cluster, gone)->state, RUNNING);
	cluster_wait(cluster, SECOND);
	assert_int_equal(job_of(cluster, gone)->state, TIMEOUT);
}

TEST(cancelling_the_step_that_came_with_a_job_ends_the_job)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "step");

	assert_int_equal(cancel(cluster, &(struct asker){.job = 1, .for_step = true, .step = 1}),
			 -ENOENT);
	assert_int_equal(cancel(cluster, &(struct asker){.job = 1, .for_step = true}), 0);
	assert_ended(job, CANCELLED, "was cancelled by alice");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_launch_costs_two_commits_and_one_release),
		cmocka_unit_test(the_first_end_stands),
		cmocka_unit_test(an_ended_job_is_remembered_for_min_job_age),
		cmocka_unit_test(the_time_limit_runs_from_the_start),
		cmocka_unit_test(each_node_comes_free_when_it_confirms),
		cmocka_unit_test(a_lease_lapses_a_second_after_its_connection_closes),
		cmocka_unit_test(a_request_sent_again_takes_up_the_same_job),
		cmocka_unit_test(a_late_copy_of_a_request_does_not_take_the_lease_with_it),
		cmocka_unit_test(a_token_is_good_only_for_its_own_user),
		cmocka_unit_test(a_detached_job_needs_a_holder_only_until_it_is_told_of_its_start),
		cmocka_unit_test(cancelling_the_step_that_came_with_a_job_ends_the_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
