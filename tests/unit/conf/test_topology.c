/* topology.conf, and the keys of slurm.conf that decide whether it is used. */
#include "tests/unit/conf/site.h"

#define SIX_NODES CLUSTER "NodeName=cn[0-5]\n" PARTITION
#define TWO_RACKS "SwitchName=a Nodes=cn[0-2]\nSwitchName=b Nodes=cn[3-5]\n"

static int load(struct site *site, const char *conf, const char *topology, const char *heard)
{
	if (topology)
		site_write("topology.conf", topology);
	int result = site_load(site, CONF_WITH_TOPOLOGY, conf);

	assert_string_equal(buffer_text(&site->heard), heard);
	return result;
}

static const struct conf *accepts(struct site *site, const char *topology, const char *heard)
{
	assert_int_equal(load(site, SIX_NODES, topology, heard), 0);
	return site->conf;
}

static void refuses(struct site *site, const char *topology, const char *heard)
{
	assert_true(load(site, SIX_NODES, topology, heard) < 0);
}

static void assert_set(const struct rangeset *set, const char *expected)
{
	AUTO_FREE char *text = rangeset_format(set);

	assert_string_equal(text, expected);
}

static void switches_form_a_tree_in_any_order_and_case(void **state)
{
	const struct conf *conf = accepts(*state,
					  "switchname=top SWITCHES=s[0-1] LinkSpeed=400\r\n"
					  "Nodes=cn[0,2,4] SwitchName=s1 # even\n"
					  "SwitchName = s0\tNodes=cn1,cn3,\\\n   cn5",
					  "");
	const struct conf_switch *top = &conf->switches[0];

	assert_true(conf->trees_follow_switches);
	assert_int_equal(conf->switch_count, 3);
	assert_int_equal(conf->switch_levels, 2);
	assert_int_equal(top->level, 1);
	assert_int_equal(top->link_speed, 400);
	assert_null(top->parent);
	assert_set(&top->children, "1-2");
	assert_set(&top->nodes, "0-5");
	assert_set(&conf->switches[1].nodes, "0,2,4");
	assert_string_equal(conf->nodes[5].leaf_switch->name, "s0");
	assert_ptr_equal(conf->nodes[5].leaf_switch->parent, top);
}

static void what_is_under_several_switches_belongs_to_the_first(void **state)
{
	const struct conf *conf = accepts(*state,
					  "SwitchName=a Nodes=cn[0-3]\nSwitchName=b Nodes=cn[2-5]\n"
					  "SwitchName=x Switches=a,b\nSwitchName=y Switches=a,b\n",
					  "");

	assert_string_equal(conf->nodes[2].leaf_switch->name, "a");
	assert_string_equal(conf->switches[1].parent->name, "x");
	assert_set(&conf->switches[1].nodes, "2-5");
	assert_set(&conf->switches[3].nodes, "0-5");
}

static void a_short_branch_stands_for_itself_up_to_its_parents_level(void **state)
{
	const struct conf *conf = accepts(
		*state, TWO_RACKS "SwitchName=row Switches=a\nSwitchName=top Switches=row,b", "");

	assert_string_equal(conf_switch_above(&conf->nodes[0], 1)->name, "row");
	assert_string_equal(conf_switch_above(&conf->nodes[3], 1)->name, "b");
	assert_string_equal(conf_switch_above(&conf->nodes[3], 2)->name, "top");
}

static void unknown_and_omitted_nodes_are_warned_of(void **state)
{
	const struct conf *conf = accepts(
		*state, "SwitchName=a Nodes=login,cn[2-7]\n",
		"warning: topology.conf:1: nodes that are not defined are left out: login,cn[6-7]\n"
		"warning: topology.conf: nodes that no switch lists are taken to share one of "
		"their "
		"own: cn[0-1]\n");

	assert_null(conf_switch_above(&conf->nodes[0], 0));
	assert_set(&conf->switches[0].nodes, "2-5");
}

static void a_bad_line_is_refused_with_its_place(void **state)
{
	refuses(*state,
		"SwitchName=a\nSwitchName=b Nodes=cn0 Switches=a\nNodes=cn1\n"
		"SwitchName=s[0-1] Nodes=cn2\n",
		"error: topology.conf:1: switch a needs either Nodes or Switches\n"
		"error: topology.conf:2: switch b needs either Nodes or Switches, not both\n"
		"error: topology.conf:3: the line names no switch: it needs SwitchName=NAME\n"
		"error: topology.conf:4: \"s[0-1]\" is not one name of at most 127 characters\n");
	refuses(*state, TWO_RACKS "SwitchName=a Switches=b,c\n",
		"error: topology.conf:3: switch a is already defined at topology.conf:1\n"
		"error: topology.conf:3: Switches: no line defines c\n");
}

static void a_circle_of_switches_is_refused(void **state)
{
	refuses(*state, TWO_RACKS "SwitchName=x Switches=a,y\nSwitchName=y Switches=b,x\n",
		"error: topology.conf:3: switch x is beneath itself\n");
}

static void the_levels_are_bounded(void **state)
{
	AUTO_BUFFER struct buffer text = {0};

	buffer_append_text(&text, "SwitchName=s0 Nodes=cn[0-5]\n");
	for (int level = 1; level < CONF_MAX_SWITCH_LEVELS; level++)
		buffer_printf(&text, "SwitchName=s%d Switches=s%d\n", level, level - 1);
	assert_int_equal(accepts(*state, buffer_text(&text), "")->switch_levels, 16);
	buffer_append_text(&text, "SwitchName=s16 Switches=s15\n");
	refuses(*state, buffer_text(&text),
		"error: topology.conf:17: there are more than 16 levels of switches\n");
}

static void a_missing_file_matters_only_if_a_plugin_asks_for_it(void **state)
{
	assert_false(accepts(*state, NULL, "")->trees_follow_switches);
	load(*state, SIX_NODES "TopologyPlugin=topology/tree", NULL,
	     "warning: topology.conf: TopologyPlugin asks for this file, but it does not exist\n");
}

static void either_plugin_can_keep_trees_from_following_the_switches(void **state)
{
	struct site *site = *state;

	load(site, SIX_NODES "RoutePlugin=route/default", TWO_RACKS, "");
	assert_int_equal(site->conf->switch_count, 2);
	assert_false(site->conf->trees_follow_switches);
	load(site, SIX_NODES "TopologyPlugin=topology/none", "nonsense",
	     "note: topology.conf: it is not read, since TopologyPlugin is not topology/tree\n");
	assert_false(site->conf->trees_follow_switches);
}

static void node_daemons_do_not_read_it(void **state)
{
	site_write("topology.conf", "nonsense");
	assert_int_equal(site_accepts(*state, SIX_NODES, "")->switch_count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(switches_form_a_tree_in_any_order_and_case),
		SITE_TEST(what_is_under_several_switches_belongs_to_the_first),
		SITE_TEST(a_short_branch_stands_for_itself_up_to_its_parents_level),
		SITE_TEST(unknown_and_omitted_nodes_are_warned_of),
		SITE_TEST(a_bad_line_is_refused_with_its_place),
		SITE_TEST(a_circle_of_switches_is_refused),
		SITE_TEST(the_levels_are_bounded),
		SITE_TEST(a_missing_file_matters_only_if_a_plugin_asks_for_it),
		SITE_TEST(either_plugin_can_keep_trees_from_following_the_switches),
		SITE_TEST(node_daemons_do_not_read_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
