/* Who makes way for whom, and how. */
#include "tests/unit/ctl/cluster.h"

#define TIERS(mode)                                                                 \
	"PreemptType=preempt/partition_prio\nPreemptMode=" mode "\n"                \
	"NodeName=cn[0-3] CPUs=1 RealMemory=100\nPartitionName=DEFAULT Nodes=ALL\n" \
	"PartitionName=high PriorityTier=9\nPartitionName=middle PriorityTier=5\n"  \
	"PartitionName=safe PreemptMode=OFF\nPartitionName=low Default=YES "

TEST(the_lowest_go_first_and_of_those_the_largest)
{
	AUTO(cluster) cluster = cluster_create(TIERS("CANCEL"));
	struct asker *middle = ask_job(cluster, "p=middle"), *small = ask_job(cluster, "");
	struct asker *large = ask_job(cluster, "N=2");

	assert_state(cluster, ask_job(cluster, "p=high"), RUNNING);
	assert_ended(large, YH__JOB_STATE__JOB_PREEMPTED, "was preempted by job 4");
	assert_state(cluster, small, RUNNING);
	assert_state(cluster, ask_job(cluster, "p=high N=2"), RUNNING);
	assert_state(cluster, small, PREEMPTED);
	assert_state(cluster, middle, RUNNING);
}

TEST(nobody_is_preempted_in_vain)
{
	AUTO(cluster) cluster = cluster_create(TIERS("CANCEL"));
	struct asker *large = ask_job(cluster, "N=2"), *small = ask_job(cluster, "");

	ask_job(cluster, "p=safe");
	struct asker *too_wide = ask_job(cluster, "p=high N=4");

	assert_waits(cluster, too_wide, "Resources");
	cancel(cluster, too_wide);
	assert_state(cluster, ask_job(cluster, "p=high w=cn2"), RUNNING);
	assert_state(cluster, small, PREEMPTED);
	assert_state(cluster, large, RUNNING);
}

TEST(a_batch_job_is_requeued_and_any_other_ended)
{
	AUTO(cluster) cluster = cluster_create(TIERS("REQUEUE"));
	struct asker *batch = ask_job(cluster, "batch N=2"), *other = ask_job(cluster, "N=2");
	struct asker *high = ask_job(cluster, "p=high N=4");

	assert_state(cluster, other, PREEMPTED);
	assert_state(cluster, batch, PENDING);
	cluster_wait(cluster, 20 * SECOND);
	finish(cluster, high, 0);
	assert_state(cluster, batch, RUNNING);
}

TEST(grace_is_given_once_and_outlasts_a_restart)
{
	AUTO(cluster) cluster = cluster_create(TIERS("CANCEL") "GraceTime=20");
	struct asker *spared = ask_job(cluster, "batch N=2"),
		     *victim = ask_job(cluster, "batch N=2");
	struct asker *high = ask_job(cluster, "batch p=high");

	assert_int_equal(planned_start_of(cluster, high), 20);
	cluster_wait(cluster, 10 * SECOND);
	cluster_restart(cluster, NULL, false);
	cluster_wait(cluster, 9 * SECOND);
	assert_state(cluster, victim, RUNNING);
	cluster_wait(cluster, 30 * SECOND);
	assert_state(cluster, victim, PREEMPTED);
	assert_state(cluster, spared, RUNNING);
	assert_int_equal(job_of(cluster, high)->started, CLUSTER_EPOCH + 20 * SECOND);
}

TEST(a_suspended_job_keeps_its_cpus_from_its_equals_and_resumes_by_itself)
{
	AUTO(cluster) cluster = cluster_create(TIERS("SUSPEND,GANG"));
	struct asker *victim = ask_job(cluster, "batch N=4 mem=10"),
		     *high = ask_job(cluster, "batch p=high");

	assert_state(cluster, victim, SUSPENDED);
	assert_state(cluster, ask_job(cluster, "batch t=60"), PENDING);
	cluster_restart(cluster, NULL, false);
	assert_state(cluster, victim, SUSPENDED);
	finish(cluster, high, 0);
	assert_state(cluster, victim, RUNNING);
}

TEST(suspending_frees_no_memory)
{
	AUTO(cluster) cluster = cluster_create(TIERS("SUSPEND"));
	struct asker *victim = ask_job(cluster, "N=4 mem=60");

	assert_waits(cluster, ask_job(cluster, "p=high mem=60"), "Resources");
	assert_state(cluster, victim, RUNNING);
}

TEST(a_job_is_exempt_at_first)
{
	AUTO(cluster) cluster = cluster_create(TIERS("CANCEL") "\nPreemptExemptTime=0:20");
	struct asker *victim = ask_job(cluster, "N=4"), *high = ask_job(cluster, "p=high");

	assert_state(cluster, victim, RUNNING);
	cluster_wait(cluster, 20 * SECOND);
	assert_state(cluster, high, RUNNING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_lowest_go_first_and_of_those_the_largest),
		cmocka_unit_test(nobody_is_preempted_in_vain),
		cmocka_unit_test(a_batch_job_is_requeued_and_any_other_ended),
		cmocka_unit_test(grace_is_given_once_and_outlasts_a_restart),
		cmocka_unit_test(
			a_suspended_job_keeps_its_cpus_from_its_equals_and_resumes_by_itself),
		cmocka_unit_test(suspending_frees_no_memory),
		cmocka_unit_test(a_job_is_exempt_at_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
