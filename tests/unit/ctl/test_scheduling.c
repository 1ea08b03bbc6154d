/* Whose turn it is: between partitions, on shared CPUs, for licences, and under limits. */
#include <stdio.h>
#include <string.h>

#include "ctl/core/claim.h"
#include "tests/unit/ctl/cluster.h"

#define TWO_NODES "NodeName=cn[0-1] CPUs=1\n"
#define WORK "PartitionName=work Nodes=ALL Default=YES "
#define OVERLAPPING TWO_NODES WORK "\nPartitionName=other Nodes=ALL "

#define assert_runs(cluster, asker) assert_int_equal(job_of(cluster, asker)->state, RUNNING)

TEST(small_jobs_of_another_partition_do_not_starve_a_large_one)
{
	AUTO(cluster) cluster = cluster_create(OVERLAPPING);
	struct asker *first = ask_job(cluster, "p=other"), *large = ask_job(cluster, "N=2");
	struct asker *small = ask_job(cluster, "p=other");

	assert_waits(cluster, large, "Resources");
	assert_waits(cluster, small, "Priority");
	finish(cluster, first, 0);
	assert_runs(cluster, large);
	assert_waits(cluster, small, "Resources");
}

TEST(nodes_that_were_kept_for_a_job_are_let_go_with_it)
{
	AUTO(cluster) cluster = cluster_create(OVERLAPPING);

	ask_job(cluster, "");
	struct asker *large = ask_job(cluster, "N=2"), *small = ask_job(cluster, "p=other");

	cancel(cluster, large);
	assert_runs(cluster, small);
}

TEST(nodes_are_not_kept_for_a_job_that_has_no_use_for_them)
{
	AUTO(cluster) cluster = cluster_create(OVERLAPPING);

	ask_job(cluster, "w=cn0");
	assert_waits(cluster, ask_job(cluster, "w=cn0"), "Resources");
	assert_granted(ask_job(cluster, "p=other"), "cn1 tasks 1 cpus 1");
}

TEST(a_higher_tier_goes_first_however_young)
{
	AUTO(cluster) cluster = cluster_create(OVERLAPPING "PriorityTier=5");
	struct asker *first = ask_job(cluster, "N=2"), *old = ask_job(cluster, "N=2");
	struct asker *young = ask_job(cluster, "N=2 p=other nice=100");

	finish(cluster, first, 0);
	assert_runs(cluster, young);
	assert_waits(cluster, old, "Resources");
}

TEST(a_job_starts_in_whichever_of_its_partitions_has_room)
{
	AUTO(cluster)
	cluster = cluster_create(TWO_NODES "PartitionName=a Nodes=cn0\n"
					   "PartitionName=b Nodes=cn1\n"
					   "PartitionName=c Nodes=ALL State=DOWN");
	struct asker *first = ask_job(cluster, "p=c,b,a");

	assert_string_equal(job_partition(job_of(cluster, first)), "b");
	assert_granted(ask_job(cluster, "p=b,a"), "cn0 tasks 1 cpus 1");
	struct asker *third = ask_job(cluster, "p=c,a,b");

	assert_waits(cluster, third, "Resources");
	finish(cluster, first, 0);
	assert_granted(third, "cn1 tasks 1 cpus 1");
}

static const char *cpus_of(struct cluster *cluster, const char *options)
{
	static char text[TEXT_SIZE];
	const struct job *job = job_of(cluster, ask_job(cluster, options));

	if (job->state == PENDING)
		return reason_name(job->reason);
	AUTO_FREE char *cpus = rangeset_format(&job->claim.shares[0].holding->cpus);

	snprintf(text, sizeof(text), "%s", cpus);
	return text;
}

#define SHARED "NodeName=cn0 CPUs=2 RealMemory=100\n" WORK "Shared="

TEST(forced_sharing_spreads_jobs_up_to_its_count)
{
	AUTO(cluster) cluster = cluster_create(SHARED "FORCE:3");

	assert_string_equal(cpus_of(cluster, "X"), "0-1");
	for (int round = 0; round < 2; round++) {
		assert_string_equal(cpus_of(cluster, ""), "0");
		cluster_restart(cluster, NULL, false);
		assert_string_equal(cpus_of(cluster, ""), "1");
	}
	assert_string_equal(cpus_of(cluster, ""), "Resources");
	finish(cluster, &(struct asker){.job = 3}, 0);
	assert_int_equal(core_find_job(cluster->core, 6)->state, RUNNING);
}

TEST(under_yes_only_the_willing_share_and_never_memory)
{
	AUTO(cluster) cluster = cluster_create(SHARED "YES");

	assert_string_equal(cpus_of(cluster, "share mem=30"), "0");
	assert_string_equal(cpus_of(cluster, ""), "1");
	assert_string_equal(cpus_of(cluster, "share mem=30"), "0");
	assert_string_equal(cpus_of(cluster, "share mem=50"), "Resources");
}

TEST(no_and_exclusive_never_share)
{
	AUTO(cluster) no = cluster_create(SHARED "NO");
	AUTO(cluster) exclusive = cluster_create(SHARED "EXCLUSIVE");

	assert_string_equal(cpus_of(no, "share n=2"), "0-1");
	assert_string_equal(cpus_of(no, "share"), "Resources");
	assert_string_equal(cpus_of(exclusive, "share"), "0-1");
	assert_string_equal(cpus_of(exclusive, "share"), "Resources");
}

TEST(cpus_that_were_lifted_are_free_only_when_both_jobs_have_left)
{
	AUTO(cluster) cluster = cluster_create(SHARED "NO");
	struct asker *first = ask_job(cluster, "n=2"), *second = ask_job(cluster, "n=2");
	struct asker *third = ask_job(cluster, "");
	struct claim *claim = &core_find_job(cluster->core, first->job)->claim;

	claim_lift_cpus(cluster->core, claim);
	cluster_settle(cluster);
	assert_runs(cluster, second);
	claim_restore_cpus(cluster->core, claim);
	finish(cluster, second, 0);
	assert_waits(cluster, third, "Resources");
	finish(cluster, first, 0);
	assert_runs(cluster, third);
}

TEST(a_job_that_lacks_licenses_holds_back_only_those_that_want_them)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "Licenses=cfd*3,cad\n");
	struct asker *first = ask_job(cluster, "L=cfd*2"), *large = ask_job(cluster, "L=cfd:3,cad");
	struct asker *small = ask_job(cluster, "L=cfd");

	assert_runs(cluster, ask_job(cluster, ""));
	cluster_restart(cluster, NULL, false);
	assert_waits(cluster, large, "Licenses");
	assert_waits(cluster, small, "Licenses");
	finish(cluster, first, 0);
	assert_runs(cluster, large);
	assert_waits(cluster, small, "Licenses");
	finish(cluster, large, 0);
	assert_runs(cluster, small);
	assert_refused(ask_job(cluster, "L=cad:2"), "Invalid license specification: 2 of cad were "
						    "asked for, and the cluster has 1");
}

TEST(limits_that_are_not_enforced_at_submission_are_waited_out)
{
	AUTO(cluster)
	cluster = cluster_create("EnforcePartLimits=NO\n" TWO_NODES WORK "MaxNodes=1 MaxTime=1");
	struct asker *wide = ask_job(cluster, "N=2"), *slow = ask_job(cluster, "t=120");

	assert_waits(cluster, wide, "PartitionNodeLimit");
	assert_waits(cluster, slow, "PartitionTimeLimit");
	assert_string_equal(slow->why, "Requested time limit is invalid: 2:00 was asked for, and "
				       "partition work allows 1:00");
	assert_true(ask_job(cluster, "N=3")->result < 0);
	assert_runs(cluster, ask_job(cluster, ""));
	cluster_reconfigure(cluster, "EnforcePartLimits=NO\n" TWO_NODES WORK "MaxNodes=1");
	assert_runs(cluster, slow);
	assert_waits(cluster, wide, "PartitionNodeLimit");
}

TEST(a_job_must_be_within_the_limits_of_any_or_all_of_its_partitions)
{
	AUTO(cluster) any = cluster_create(OVERLAPPING "MaxNodes=1");
	AUTO(cluster) all = cluster_create("EnforcePartLimits=all\n" OVERLAPPING "MaxNodes=1");

	assert_runs(any, ask_job(any, "N=2 p=other,work"));
	assert_refused(ask_job(all, "N=2 p=other,work"),
		       "Node count specification invalid: 2 nodes were asked for, and partition "
		       "other allows at most 1");
}

TEST(a_least_time_lets_the_limit_be_cut)
{
	AUTO(cluster) cluster = cluster_create(TWO_NODES WORK "MaxTime=10");

	assert_int_equal(job_of(cluster, ask_job(cluster, "t=900 least_time=60"))->time_limit, 600);
	assert_int_equal(
		job_of(cluster, ask_job(cluster, "t=500 least_time=60 deadline=100"))->time_limit,
		100);
	assert_true(ask_job(cluster, "t=900 least_time=700")->result < 0);
	assert_true(ask_job(cluster, "t=60 least_time=70")->result < 0);
}

TEST(reasons_follow_a_node_out_of_service_and_back)
{
	AUTO(cluster) cluster = cluster_create("SlurmdTimeout=10\n" TWO_NODES WORK);

	ask_job(cluster, "");
	struct asker *first = ask_job(cluster, "N=2"), *second = ask_job(cluster, "N=2");
	struct asker *named = ask_job(cluster, "w=cn0");

	set_node(cluster, 1, DEAD);
	cluster_wait(cluster, 60 * SECOND);
	assert_waits(cluster, second, "ReqNodeNotAvail");
	assert_waits(cluster, named, "Resources");
	set_node(cluster, 1, OBEYS);
	register_node(cluster, 1, true);
	assert_waits(cluster, first, "Resources");
	assert_waits(cluster, second, "Priority");
	assert_waits(cluster, named, "Priority");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_jobs_of_another_partition_do_not_starve_a_large_one),
		cmocka_unit_test(nodes_that_were_kept_for_a_job_are_let_go_with_it),
		cmocka_unit_test(nodes_are_not_kept_for_a_job_that_has_no_use_for_them),
		cmocka_unit_test(a_higher_tier_goes_first_however_young),
		cmocka_unit_test(a_job_starts_in_whichever_of_its_partitions_has_room),
		cmocka_unit_test(forced_sharing_spreads_jobs_up_to_its_count),
		cmocka_unit_test(under_yes_only_the_willing_share_and_never_memory),
		cmocka_unit_test(no_and_exclusive_never_share),
		cmocka_unit_test(cpus_that_were_lifted_are_free_only_when_both_jobs_have_left),
		cmocka_unit_test(a_job_that_lacks_licenses_holds_back_only_those_that_want_them),
		cmocka_unit_test(limits_that_are_not_enforced_at_submission_are_waited_out),
		cmocka_unit_test(a_job_must_be_within_the_limits_of_any_or_all_of_its_partitions),
		cmocka_unit_test(a_least_time_lets_the_limit_be_cut),
		cmocka_unit_test(reasons_follow_a_node_out_of_service_and_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
