/* Partitions and the sets of nodes that they draw on. */
#include "tests/unit/conf/site.h"

static void partitions_take_the_defaults_before_them(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		REST "PartitionName=DEFAULT MaxTime=1-0 AllowGroups=staff Shared=EXCLUSIVE\n"
		     "PartitionName=a State=drain DefaultTime=0:30 MaxNodes=4\n"
		     "PartitionName=b AllowGroups=ALL OverSubscribe=force:3 DisableRootJobs=NO\n"
		     "DisableRootJobs=YES\n",
		"");
	const struct conf_partition *plain = &conf->partitions[0], *a = plain + 1, *b = plain + 2;

	assert_true(plain->max_time == CONF_UNLIMITED && plain->max_nodes == CONF_UNLIMITED);
	assert_true(a->max_time == 86400 && a->default_time == 60 && a->max_nodes == 4);
	assert_int_equal(a->state, PARTITION_DRAIN);
	assert_string_equal(a->allow_groups, "staff");
	assert_true(a->exclusive && a->disable_root_jobs);
	assert_true(!a->sharing && b->sharing == 3 && b->forces_sharing);
	assert_true(!b->exclusive && !b->disable_root_jobs && !b->allow_groups);
	assert_int_equal(conf_find_partition(conf, "b"), 2);
	assert_int_equal(conf_find_partition(conf, "B"), -ENOENT);
}

static void sets_join_listed_nodes_and_those_with_a_feature(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		"PartitionName=p Nodes=cn9,fast,cn[10-12]\n"
		"NodeSet=fast Feature=ib Nodes=cn5\n"
		"NodeName=cn[1-2] Feature=gpu,ib\n"
		"NodeName=cn[3-10] Features=ib2\n" REST,
		"warning: slurm.conf:1: nodes that are not defined are left out: cn[11-12]\n");

	assert_nodes(conf, conf->partitions[0].nodes, "cn[1-2,5,9-10]");
	assert_nodes(conf, conf->partitions[1].nodes, "cn[1-10],zz");
}

static void the_last_default_partition_wins(void **state)
{
	const struct conf *conf = site_accepts(
		*state, REST "PartitionName=late Default=YES\n",
		"warning: slurm.conf:5: late replaces everything as the default partition\n");

	assert_int_equal(conf_find_partition(conf, NULL), 1);
}

static void a_bare_cluster_loads_with_warnings(void **state)
{
	site_accepts(*state, "SlurmctldHost=head",
		     "warning: slurm.conf: there is no ClusterName, so it is \"cluster\"\n"
		     "warning: slurm.conf: no nodes are defined, so no job can run: add a NodeName "
		     "line\n"
		     "warning: slurm.conf: no partitions are defined, so no job can run\n");
}

static void mistakes_are_errors_at_their_line(void **state)
{
	site_refuses(*state, "PartitionName=p\nPartitionName=p\n" REST,
		     "error: slurm.conf:2: partition p is already defined at slurm.conf:1\n");
	site_refuses(
		*state, "PartitionName=p State=OPEN\n" REST,
		"error: slurm.conf:1: State: \"OPEN\" is not one of UP, DOWN, DRAIN, INACTIVE\n");
	site_refuses(*state, "PartitionName=p Nodes=cn1]\n" REST,
		     "error: slurm.conf:1: invalid host list \"cn1]\": a ] has no [\n");
	site_refuses(*state, "NodeSet=zz\n" REST,
		     "error: slurm.conf:1: node set zz has the name of a node\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(partitions_take_the_defaults_before_them),
		SITE_TEST(sets_join_listed_nodes_and_those_with_a_feature),
		SITE_TEST(the_last_default_partition_wins),
		SITE_TEST(a_bare_cluster_loads_with_warnings),
		SITE_TEST(mistakes_are_errors_at_their_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
