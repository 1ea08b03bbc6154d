/* A new configuration under running and waiting jobs. */
#include "tests/unit/ctl/cluster.h"

#define NODES "NodeName=cn[0-3] CPUs=4 RealMemory=1000\n"
#define WORK "PartitionName=work Nodes=ALL Default=YES"

TEST(a_running_job_keeps_its_nodes_and_its_limit)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *asker = ask_job(cluster, "N=4 X t=600");
	unsigned notices = asker->notices;

	assert_string_equal(cluster_reconfigure(cluster,
						"NodeName=cn[0-3] CPUs=1 State=DRAIN\n"
						"PartitionName=first Nodes=cn0\n"
						"PartitionName=work Nodes=cn3 MaxTime=1\n"),
			    "");
	cluster_wait(cluster, 599 * SECOND);
	assert_int_equal(asker->notices, notices);
	assert_string_equal(job_of(cluster, asker)->queue->partition->name, "work");
	assert_int_equal(finish(cluster, asker, 0), 0);
	assert_int_equal(cluster->core->nodes[0].running.cpus, 0);
}

TEST(waiting_jobs_start_in_order_once_they_may)
{
	AUTO(cluster) cluster = cluster_create(NODES WORK " State=DOWN");
	struct asker *first = ask_job(cluster, "N=3 X w=cn1"), *second = ask_job(cluster, "N=3 X");

	cluster_reconfigure(cluster, NODES "PartitionName=other Nodes=cn0\n" WORK);
	assert_int_equal(job_of(cluster, first)->state, RUNNING);
	assert_waits(cluster, second, "Resources");
	finish(cluster, first, 0);
	assert_int_equal(job_of(cluster, second)->state, RUNNING);
}

TEST(a_waiting_job_that_can_no_longer_run_fails)
{
	AUTO(cluster) cluster = cluster_create(NODES WORK " State=DOWN");
	struct asker *large = ask_job(cluster, "N=4"), *small = ask_job(cluster, "N=1");

	assert_string_equal(cluster_reconfigure(cluster, NODES WORK " MaxNodes=2"), "1");
	assert_ended(large, FAILED,
		     "can no longer run: Node count specification invalid: 4 nodes were asked "
		     "for, and partition work allows at most 2");
	assert_int_equal(job_of(cluster, small)->state, RUNNING);
}

TEST(a_partition_is_removed_only_when_it_is_empty)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *asker = ask_job(cluster, "");

	assert_string_equal(cluster_reconfigure(cluster, NODES),
			    "partition work cannot be removed while job 1 is in it: give it "
			    "State=DRAIN until it is empty");
	finish(cluster, asker, 0);
	assert_string_equal(cluster_reconfigure(cluster, NODES), "");
	assert_null(job_of(cluster, asker)->queue);
}

TEST(weights_and_states_of_nodes_change)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "DownNodes=cn3 Reason=fan");
	struct asker *wants_cn3 = ask_job(cluster, "w=cn3");

	assert_int_equal(job_of(cluster, wants_cn3)->state, PENDING);
	cluster_reconfigure(cluster, "NodeName=cn[0,3] Weight=9\nNodeName=cn[1-2]\n"
				     "DownNodes=cn1\n" WORK);
	assert_granted(wants_cn3, "cn3 tasks 1 cpus 1");
	assert_granted(ask_job(cluster, ""), "cn2 tasks 1 cpus 1");
}

TEST(new_times_hold_at_once)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *asker = ask_job(cluster, "");

	finish(cluster, asker, 0);
	cluster_reconfigure(cluster, FOUR_NODES "SlurmdTimeout=3\nMinJobAge=2\nFirstJobId=70");
	set_node(cluster, 3, DEAD);
	cluster_wait(cluster, 4 * SECOND);
	assert_non_null(cluster->core->nodes[3].down);
	assert_null(core_find_job(cluster->core, asker->job));
	assert_int_equal(ask_job(cluster, "")->job, 70);
}

TEST(a_node_that_missed_a_reload_is_pinged_when_it_is_heard)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct order *order = core_order_reload(cluster->core);
	uint32_t pings = cluster->pings;

	core_order_lost(cluster->core, order, 2);
	order_destroy(order);
	register_node(cluster, 2, true);
	cluster_wait(cluster, SECOND);
	assert_int_equal(cluster->pings, pings + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_running_job_keeps_its_nodes_and_its_limit),
		cmocka_unit_test(waiting_jobs_start_in_order_once_they_may),
		cmocka_unit_test(a_waiting_job_that_can_no_longer_run_fails),
		cmocka_unit_test(a_partition_is_removed_only_when_it_is_empty),
		cmocka_unit_test(weights_and_states_of_nodes_change),
		cmocka_unit_test(new_times_hold_at_once),
		cmocka_unit_test(a_node_that_missed_a_reload_is_pinged_when_it_is_heard),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
