/* The slurm.conf that yhcluster writes, and what --set does to it. */
#include <string.h>

#include "cli/cluster/plan.h"
#include "cli/cluster/wiring.h"
#include "tests/unit/unit.h"

static char *compose_plan(struct plan plan, char **settings, uint32_t expected_ports)
{
	AUTO_STRINGS struct strings lines = {0};
	AUTO_BUFFER struct buffer text = {0};
	uint32_t ports;

	plan.settings.items = settings;
	while (settings[plan.settings.count])
		plan.settings.count++;
	plan_draft(&plan, "/d", "alice", &lines);
	assert_int_equal(plan_count_ports(&lines, &ports, NULL), 0);
	assert_int_equal(ports, expected_ports);
	plan_finish(&plan, &lines, 100, &text);
	return buffer_take_text(&text);
}

static char *compose(uint32_t nodes, char **settings, uint32_t expected_ports)
{
	return compose_plan((struct plan){.nodes = nodes}, settings, expected_ports);
}

#define WITH(...) ((char *[]){__VA_ARGS__, NULL})
#define assert_has(text, part) assert_non_null(strstr(text, part))

TEST(the_controller_and_each_node_get_a_port)
{
	AUTO_FREE char *text = compose(0, WITH(NULL), 5);

	assert_has(text, "\nSlurmctldPort=100\n");
	assert_has(text,
		   "\nNodeName=cn[0-3] CPUs=2 RealMemory=1024 NodeAddr=127.0.0.1 Port=[101-104]\n");
}

TEST(a_setting_replaces_the_line_with_its_key)
{
	AUTO_FREE char *text =
		compose(1, WITH("clustername=x", "TreeWidth=2", "TreeWidth=3", "Slurm=y"), 2);

	assert_has(text, "\nclustername=x\nSlurmctldHost=");
	assert_has(text, "\nSlurmUser=alice\n");
	assert_has(text, "Default=YES\nTreeWidth=3\nSlurm=y\n");
}

TEST(a_record_replaces_only_its_namesake)
{
	AUTO_FREE char *text =
		compose(1, WITH("PartitionName=wor Nodes=cn0", "PartitionName=work Nodes=cn0"), 2);

	assert_has(text, "\nPartitionName=work Nodes=cn0\nPartitionName=wor Nodes=cn0\n");
}

TEST(nodes_that_are_set_get_an_address_and_ports_unless_they_have_them)
{
	AUTO_FREE char *text = compose(2,
				       WITH("NodeName=cn[0-1] CPUs=8", "NodeName=fixed port=7",
					    "NodeName=big # note", "NodeName=DEFAULT Weight=2"),
				       4);

	assert_has(text, "\nNodeName=DEFAULT Weight=2\n"
			 "NodeName=cn[0-1] CPUs=8 NodeAddr=127.0.0.1 Port=[101-102]\n");
	assert_has(text, "\nNodeName=fixed port=7 NodeAddr=127.0.0.1\n"
			 "NodeName=big  NodeAddr=127.0.0.1 Port=103\n");
}

TEST(in_namespaces_every_node_has_its_own_address)
{
	AUTO_FREE char *text =
		compose_plan((struct plan){.nodes = 252, .netns = true}, WITH("NodeName=big"), 254);

	assert_has(text, "\nSlurmctldHost=localhost(198.18.0.1)\n");
	assert_has(text, " NodeAddr=198.18.1.[1-250],198.18.2.[1-2] ");
	assert_has(text, "\nNodeName=big NodeAddr=198.18.2.3 ");
}

TEST(a_rate_is_a_whole_number_with_a_unit)
{
	static const char *const bad[] = {
		"",	 "50",	    "mbit",   "50mbps",	 "1.5mbit",
		"0mbit", "999kbit", "-1mbit", "101gbit", "18446744073709552kbit"};
	uint64_t rate;

	assert_int_equal(wiring_parse_rate("1500kbit", &rate, NULL), 0);
	assert_int_equal(rate, 1500000);
	assert_int_equal(wiring_parse_rate("100Gbit", &rate, NULL), 0);
	assert_int_equal(rate, 100000000000);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(wiring_parse_rate(bad[i], &rate, NULL), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_controller_and_each_node_get_a_port),
		cmocka_unit_test(a_setting_replaces_the_line_with_its_key),
		cmocka_unit_test(a_record_replaces_only_its_namesake),
		cmocka_unit_test(nodes_that_are_set_get_an_address_and_ports_unless_they_have_them),
		cmocka_unit_test(in_namespaces_every_node_has_its_own_address),
		cmocka_unit_test(a_rate_is_a_whole_number_with_a_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
