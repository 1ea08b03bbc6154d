/* Which nodes a job gets, when, and what it is told if it can never have them. */
#include <string.h>

#include "ctl/core/limits.h"
#include "tests/unit/ctl/cluster.h"

#define UNAVAILABLE "Requested node configuration is not available: "

static void assert_alone(const char *conf, const char *options, const char *expected)
{
	AUTO(cluster) cluster = cluster_create(conf);

	assert_string_equal(grant_of(ask_job(cluster, options)), expected);
}

TEST(sizes_mean_what_the_manual_says)
{
	assert_alone(FOUR_NODES, "", "cn0 tasks 1 cpus 1");
	assert_alone(FOUR_NODES, "N=3", "cn[0-2] tasks 1(x3) cpus 1(x3)");
	assert_alone(FOUR_NODES, "n=10", "cn[0-2] tasks 4(x2),2 cpus 4(x2),2");
	assert_alone(FOUR_NODES, "N=4 n=10", "cn[0-3] tasks 3(x2),2(x2) cpus 3(x2),2(x2)");
	assert_alone(FOUR_NODES, "n=3 c=2", "cn[0-1] tasks 2,1 cpus 4,2");
	assert_alone(FOUR_NODES, "n=6 per=2", "cn[0-2] tasks 2(x3) cpus 2(x3)");
	assert_alone(FOUR_NODES, "N=2 per=3", "cn[0-1] tasks 3(x2) cpus 3(x2)");
	assert_alone(FOUR_NODES, "N=2 n=128 O", "cn[0-1] tasks 64(x2) cpus 4(x2)");
	assert_alone(FOUR_NODES, "N=2 X", "cn[0-1] tasks 1(x2) cpus 4(x2)");
	assert_alone(FOUR_NODES, "N=4 n=2", "cn[0-1] tasks 1(x2) cpus 1(x2)");
	assert_alone(FOUR_NODES "SelectType=select/linear", "n=5", "cn[0-1] tasks 3,2 cpus 4(x2)");
}

TEST(named_nodes_are_included_or_avoided)
{
	assert_alone(FOUR_NODES, "w=cn[2-3]", "cn[2-3] tasks 1(x2) cpus 1(x2)");
	assert_alone(FOUR_NODES, "N=1 w=cn[2-3]", "cn[2-3] tasks 1(x2) cpus 1(x2)");
	assert_alone(FOUR_NODES, "N=2 w=cn3", "cn[0,3] tasks 1(x2) cpus 1(x2)");
	assert_alone(FOUR_NODES, "n=6 w=cn3 x=cn0", "cn[1,3] tasks 3(x2) cpus 3(x2)");
}

TEST(lighter_nodes_go_first)
{
	assert_alone("NodeName=cn0 Weight=9\nNodeName=cn[1-2] Weight=2\n"
		     "PartitionName=work Nodes=ALL Default=YES",
		     "N=2", "cn[1-2] tasks 1(x2) cpus 1(x2)");
}

TEST(what_can_never_run_is_refused_with_the_numbers)
{
	static const char *const cases[][2] = {
		{"N=9", UNAVAILABLE "9 nodes were asked for, and partition work has 4"},
		{"N=4 x=cn1", UNAVAILABLE "4 nodes were asked for, and partition work has 3 "
					  "besides those excluded"},
		{"n=17", UNAVAILABLE "17 CPUs were asked for, and partition work has 16"},
		{"c=5", UNAVAILABLE "5 CPUs per node were asked for, and the largest node of "
				    "partition work has 4"},
		{"mem=1001 w=cn2",
		 UNAVAILABLE "1001 MB of memory per node were asked for, and cn2 has 1000"},
		{"N=1 n=5", UNAVAILABLE "5 tasks of 1 CPU each do not fit on 1 node of partition "
					"work, whose largest has 4 CPUs"},
		{"N=1 n=513 O",
		 UNAVAILABLE "513 tasks were asked for on 1 node, and a node may run "
			     "512 (MaxTasksPerNode)"},
		{"w=cn1 x=cn[0-1]", UNAVAILABLE "cn1 is both required and excluded"},
		{"n=0", "The task count is 0, and must be from 1 to 16777216"},
		{"N=3-2", "Node count specification invalid: 3-2 is no range"},
		{"p=big", "Invalid partition name specified: big; yhinfo lists the partitions"},
	};
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(ask_job(cluster, cases[i][0]), cases[i][1]);
	assert_non_null(strstr(refusal_of(ask_job(cluster, "w=cn7")), "cn7"));
	assert_int_equal(ask_job(cluster, "")->job, 1);
}

TEST(names_are_bounded_and_made_safe_to_show)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	AUTO_FREE char *long_name = xasprintf("J=%0*d", LIMIT_NAME + 1, 0);

	assert_refused(ask_job(cluster, long_name),
		       "The name is 1025 bytes long, and the limit is 1024");
	assert_string_equal(job_of(cluster, ask_job(cluster, "J=a\033b"))->request->demand->name,
			    "a?b");
}

TEST(partitions_enforce_their_limits)
{
	AUTO(cluster)
	cluster = cluster_create(FOUR_NODES
				 "PartitionName=mid Nodes=cn[1-3] MinNodes=2 MaxNodes=2 MaxTime=10 "
				 "DefaultTime=5 OverSubscribe=EXCLUSIVE");

	assert_refused(
		ask_job(cluster, "p=mid N=3"),
		"Node count specification invalid: 3 nodes were asked for, and partition mid "
		"allows at most 2");
	assert_refused(ask_job(cluster, "p=mid N=1"),
		       "Node count specification invalid: 1 node was asked for, and partition mid "
		       "requires at least 2");
	assert_refused(ask_job(cluster, "p=mid t=601"),
		       "Requested time limit is invalid: 10:01 was asked for, and partition mid "
		       "allows 10:00");
	assert_refused(ask_job(cluster, "p=mid w=cn0"), UNAVAILABLE "cn0 is not in partition mid");
	struct asker *job = ask_job(cluster, "p=mid");

	assert_granted(job, "cn[1-2] tasks 1(x2) cpus 4(x2)");
	assert_int_equal(job_of(cluster, job)->time_limit, 300);
}

TEST(partitions_decide_who_may_submit)
{
	AUTO(cluster)
	cluster = cluster_create(FOUR_NODES "PartitionName=admin Nodes=ALL RootOnly=YES\n"
					    "PartitionName=safe Nodes=ALL DisableRootJobs=YES\n"
					    "PartitionName=open Nodes=ALL AllowGroups=staff,users\n"
					    "PartitionName=club Nodes=ALL AllowGroups=users2,user\n"
					    "PartitionName=drain Nodes=ALL State=DRAIN\n"
					    "PartitionName=down Nodes=ALL State=DOWN\n");

	assert_int_equal(ask_job(cluster, "p=admin")->result, -EACCES);
	assert_int_equal(ask_job(cluster, "p=club")->result, -EACCES);
	assert_int_equal(ask_job(cluster, "p=drain")->result, -EPERM);
	assert_int_equal(ask_job(cluster, "p=open")->state, RUNNING);
	assert_int_equal(ask_job(cluster, "p=safe")->state, RUNNING);
	struct asker *waiting = ask_job(cluster, "p=down");

	assert_waits(cluster, waiting, "PartitionDown");
	assert_string_equal(waiting->why, "Partition down is down");
	cluster->uid = 0;
	assert_int_equal(ask_job(cluster, "p=admin")->state, RUNNING);
	assert_int_equal(ask_job(cluster, "p=safe")->result, -EACCES);
}

TEST(jobs_start_in_the_order_that_they_came)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *first = ask_job(cluster, "n=12");
	struct asker *large = ask_job(cluster, "n=16");
	struct asker *small = ask_job(cluster, "n=1");

	assert_int_equal(first->notices, 1);
	assert_waits(cluster, large, "Resources");
	assert_waits(cluster, small, "Priority");
	finish(cluster, first, 0);
	assert_granted(large, "cn[0-3] tasks 4(x4) cpus 4(x4)");
	assert_waits(cluster, small, "Resources");
	assert_int_equal(small->notices, 1);
}

TEST(cancelling_the_head_of_the_queue_lets_the_next_start)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	ask_job(cluster, "n=12");
	struct asker *large = ask_job(cluster, "n=16");
	struct asker *small = ask_job(cluster, "n=1");

	cancel(cluster, large);
	assert_ended(large, CANCELLED, "was cancelled by alice");
	assert_granted(small, "cn3 tasks 1 cpus 1");
}

TEST(a_range_takes_as_many_nodes_as_are_free)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	ask_job(cluster, "w=cn1");
	assert_granted(ask_job(cluster, "N=2-9 X"), "cn[0,2-3] tasks 1(x3) cpus 4(x3)");
}

TEST(memory_is_shared_out_only_where_it_is_consumable)
{
	AUTO(cluster) counted = cluster_create(FOUR_NODES);
	AUTO(cluster) uncounted = cluster_create(FOUR_NODES "SelectTypeParameters=CR_CPU");

	ask_job(counted, "mem=600");
	assert_granted(ask_job(counted, "mem=600"), "cn1 tasks 1 cpus 1");
	assert_granted(ask_job(counted, "mem=400"), "cn0 tasks 1 cpus 1");
	assert_granted(ask_job(counted, "mem=0"), "cn2 tasks 1 cpus 1");
	ask_job(uncounted, "mem=600");
	assert_granted(ask_job(uncounted, "mem=600"), "cn0 tasks 1 cpus 1");
}

TEST(a_job_that_waits_only_for_a_brief_release_is_never_called_queued)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	set_node(cluster, 0, SLOW);
	finish(cluster, ask_job(cluster, "N=4 X"), 0);
	struct asker *quick = ask_job(cluster, "N=4 X");

	set_node(cluster, 0, OBEYS);
	assert_int_equal(quick->kind, NOTICE_GRANTED);
	assert_int_equal(quick->notices, 1);

	set_node(cluster, 0, SLOW);
	finish(cluster, quick, 0);
	struct asker *patient = ask_job(cluster, "N=4 X");

	cluster_wait(cluster, SECOND / 2);
	assert_waits(cluster, patient, "Resources");
}

TEST(only_live_jobs_count_against_max_job_count)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "MaxJobCount=2");
	struct asker *first = ask_job(cluster, "");

	ask_job(cluster, "");
	assert_refused(ask_job(cluster, ""),
		       "The queue is full: MaxJobCount is 2. Try again later");
	finish(cluster, first, 0);
	assert_int_equal(ask_job(cluster, "")->job, 3);
	assert_null(job_of(cluster, first));
}

TEST(a_long_pass_is_done_in_slices)
{
	AUTO(cluster)
	cluster = cluster_boot("NodeName=cn0 CPUs=1000\n"
			       "PartitionName=work Nodes=ALL Default=YES");
	Yh__Register request = YH__REGISTER__INIT;

	set_node(cluster, 0, SLOW);
	for (int i = 0; i < 1000; i++)
		ask_job(cluster, "");
	request.node = "cn0";
	request.paths = "";
	core_register(cluster->core, &request, NULL);
	core_advance(cluster->core);
	assert_in_range(cluster->core->nodes[0].running.cpus, 1, 999);
	assert_true(core_next_deadline(cluster->core) <= cluster->now.steady);
	cluster_settle(cluster);
	assert_int_equal(cluster->core->nodes[0].running.cpus, 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_mean_what_the_manual_says),
		cmocka_unit_test(named_nodes_are_included_or_avoided),
		cmocka_unit_test(lighter_nodes_go_first),
		cmocka_unit_test(what_can_never_run_is_refused_with_the_numbers),
		cmocka_unit_test(names_are_bounded_and_made_safe_to_show),
		cmocka_unit_test(partitions_enforce_their_limits),
		cmocka_unit_test(partitions_decide_who_may_submit),
		cmocka_unit_test(jobs_start_in_the_order_that_they_came),
		cmocka_unit_test(cancelling_the_head_of_the_queue_lets_the_next_start),
		cmocka_unit_test(a_range_takes_as_many_nodes_as_are_free),
		cmocka_unit_test(memory_is_shared_out_only_where_it_is_consumable),
		cmocka_unit_test(a_job_that_waits_only_for_a_brief_release_is_never_called_queued),
		cmocka_unit_test(only_live_jobs_count_against_max_job_count),
		cmocka_unit_test(a_long_pass_is_done_in_slices),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
