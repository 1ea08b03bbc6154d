/* The table of nodes. */
#include "tests/unit/conf/site.h"

static void nodes_are_sorted_and_take_the_defaults_before_them(void **state)
{
	const struct conf *conf = site_accepts(*state,
					       "NodeName=cn10\n"
					       "NodeName=DEFAULT Procs=4 RealMemory=2G\n"
					       "NodeName=default Weight=7\n"
					       "NodeName=cn[9,2] CPUs=8\n"
					       "SlurmdPort=7000\n" REST,
					       "");
	const struct conf_node *nodes = conf->nodes;

	assert_int_equal(conf->node_count, 4);
	assert_string_equal(nodes[0].name, "cn2");
	assert_string_equal(nodes[0].address, "cn2");
	assert_true(nodes[1].cpus == 8 && nodes[1].memory == 2048 && nodes[1].weight == 7);
	assert_true(nodes[2].cpus == 1 && nodes[2].memory == 1 && nodes[2].port == 7000);
	assert_int_equal(conf_find_node(conf, "cn10"), 2);
}

static void addresses_and_ports_pair_with_names_as_written(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		"NodeName=a[2,1] NodeHostname=host NodeAddr=10.0.0.[9-10] Port=[7001-7002]\n"
		"NodeName=b[1-2] NodeHostname=h[1-2] Port=8001-8002\n" REST,
		"");
	AUTO_FREE char *path = conf_node_path(&conf->nodes[0], "/%h/%n.%x%");

	assert_string_equal(conf->nodes[0].address, "10.0.0.10");
	assert_int_equal(conf->nodes[0].port, 7002);
	assert_string_equal(conf->nodes[3].address, "h2");
	assert_int_equal(conf->nodes[3].port, 8002);
	assert_string_equal(path, "/host/a1.%x%");
}

static void processor_counts_follow_from_each_other(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		"NodeName=a Boards=2 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=2\n"
		"NodeName=b CPUs=16 CoresPerSocket=8\n"
		"NodeName=c CPUs=8 Procs=1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2\n"
		"NodeName=d CPUs=7 Sockets=2 CoresPerSocket=4\n" REST,
		"warning: slurm.conf:3: Procs is ignored, since CPUs is given too\n"
		"warning: slurm.conf:4: CPUs=7 is not the count of sockets, cores or threads; "
		"using 8\n");

	assert_true(conf->nodes[0].cpus == 32 && conf->nodes[0].sockets == 4);
	assert_int_equal(conf->nodes[1].sockets, 2);
	assert_int_equal(conf->nodes[2].cpus, 8);
	assert_int_equal(conf->nodes[3].cpus, 8);
}

static void down_nodes_may_come_before_their_definition(void **state)
{
	const struct conf *conf = site_accepts(
		*state, "DownNodes=cn2 Reason=\"bad fan\"\nNodeName=cn[1-2]\n" REST, "");

	assert_true(!conf->nodes[0].down && conf->nodes[1].down);
	assert_string_equal(conf->nodes[1].reason, "bad fan");
}

static void mistakes_are_errors_at_their_line(void **state)
{
	site_refuses(*state, "NodeName=cn[1-5]\nNodeName=cn[4-9]\n" REST,
		     "error: slurm.conf:2: node cn4 is already defined at slurm.conf:1\n");
	site_refuses(*state, "NodeName=cn[1-\n" REST,
		     "error: slurm.conf:1: NodeName: invalid host list \"cn[1-\": a [ has no ]\n");
	site_refuses(*state, "NodeName=a,CPUs=4\n" REST,
		     "error: slurm.conf:1: NodeName: \"a,CPUs=4\" has more than letters, digits, "
		     "'-', '_' and '.'\n");
	site_refuses(*state, "NodeName=cn[1-3] NodeAddr=e[1-2]\n" REST,
		     "error: slurm.conf:1: NodeAddr has 2 entries for the 3 of NodeName\n");
	site_refuses(
		*state, "NodeName=cn1 Port=70000\n" REST,
		"error: slurm.conf:1: Port: \"70000\" is not a whole number from 1 to 65535\n");
	site_refuses(*state, "NodeName=cn1 Sockets=300 CoresPerSocket=300\n" REST,
		     "error: slurm.conf:1: sockets, cores and threads make 90000 CPUs; the limit "
		     "is 65535\n");
	site_refuses(*state, REST "NodeName=cn[1-1048576]\n",
		     "error: slurm.conf:5: NodeName: there are more than 1048576 nodes\n");
}

static void expressions_turn_into_sets_and_back(void **state)
{
	const struct conf *conf = site_accepts(*state, "NodeName=cn[0-99,200-299]\n" REST, "");
	AUTO(bitmap) nodes = NULL;
	struct error error;

	assert_int_equal(conf_parse_nodes(conf, "cn[98-201]", &nodes, &error), -ENOENT);
	assert_string_equal(error.text, "there is no node named cn100");
	assert_int_equal(conf_parse_nodes(conf, "zz,cn200,cn[8-99],cn9", &nodes, NULL), 0);
	assert_nodes(conf, nodes, "cn[8-99,200],zz");
}

static void a_large_table_is_warned_of_once(void **state)
{
	enum { COUNT = 100000 };
	AUTO_BUFFER struct buffer text = {0};

	for (int i = COUNT; i > 0; i--)
		buffer_printf(&text, "NodeName=cn%d Topology=t Weight=%d\n", i, i);
	buffer_append_text(&text, CLUSTER PARTITION);
	const struct conf *conf = site_accepts(
		*state, buffer_text(&text), "warning: slurm.conf:1: Topology is not implemented\n");

	assert_nodes(conf, conf->partitions[0].nodes, "cn[1-100000]");
	for (uint32_t i = 0; i < COUNT; i++)
		assert_int_equal(conf->nodes[i].weight, i + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(nodes_are_sorted_and_take_the_defaults_before_them),
		SITE_TEST(addresses_and_ports_pair_with_names_as_written),
		SITE_TEST(processor_counts_follow_from_each_other),
		SITE_TEST(down_nodes_may_come_before_their_definition),
		SITE_TEST(mistakes_are_errors_at_their_line),
		SITE_TEST(expressions_turn_into_sets_and_back),
		SITE_TEST(a_large_table_is_warned_of_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
