/* Which nodes a job gets when it asks for features, disk, CPUs or neighbours. */
#include <stdio.h>
#include <string.h>

#include "tests/unit/ctl/cluster.h"

#define MIXED                                                  \
	"NodeName=cn[0-1] CPUs=1 Feature=old,ib\n"             \
	"NodeName=cn[2-4] CPUs=2 Feature=new,ib TmpDisk=100\n" \
	"NodeName=cn5 CPUs=4 Feature=new,gpu TmpDisk=500\n"    \
	"NodeName=cn[6-7] CPUs=1\n"                            \
	"PartitionName=work Nodes=ALL Default=YES\n"
#define TOO_FEW                                                                            \
	"Requested node configuration is not available: partition work has too few nodes " \
	"that meet "

/* The job's nodes on the idle cluster, or its refusal. */
static const char *nodes_for(const char *options)
{
	static char text[sizeof(struct error)];
	AUTO(cluster) cluster = cluster_create(MIXED);
	struct asker *asker = ask_job(cluster, options);

	snprintf(text, sizeof(text), "%s",
		 asker->result < 0 ? asker->error.text : job_of(cluster, asker)->claim.nodes);
	return text;
}

#define assert_gets(options, text) assert_string_equal(nodes_for(options), text)

TEST(every_node_has_what_is_asked_from_left_to_right)
{
	assert_gets("N=1-8 C=new", "cn[2-5]");
	assert_gets("N=1-8 C=new&ib", "cn[2-4]");
	assert_gets("N=1-8 C=new,gpu", "cn5");
	assert_gets("N=1-8 C=old|gpu", "cn[0-1,5]");
	assert_gets("N=1-8 C=gpu|old&ib", "cn[0-1]");
	assert_gets("N=1-8 C=gpu|(old&ib)", "cn[0-1,5]");
	assert_gets("N=1-8 C=(new)&(gpu|old)", "cn5");
	assert_gets("C=old&new", TOO_FEW "--constraint=old&new");
	assert_gets("w=cn0 C=new", TOO_FEW "--constraint=new --nodelist=cn0");
}

TEST(brackets_give_nodes_that_are_all_of_one_kind)
{
	assert_gets("N=2 C=[old|new]", "cn[0-1]");
	assert_gets("N=3 C=[old|new]", "cn[2-4]");
	assert_gets("N=1-8 w=cn3 C=ib&[old|new]", "cn[2-4]");
	assert_gets("N=5 C=[old|new]", TOO_FEW "--constraint=[old|new]");
}

TEST(counts_are_of_nodes_among_the_jobs)
{
	assert_gets("C=old*1&gpu*1", "cn[0,5]");
	assert_gets("N=4 C=[gpu*1&new*2]", "cn[0-2,5]");
	assert_gets("N=1 C=new*1&gpu*1", "cn5");
	assert_gets("N=2 C=ib&new*1", "cn[0,2]");
	assert_gets("N=2 w=cn7 C=(gpu|old)*1", "cn[0,7]");
	assert_gets("N=1 n=4 C=new*1", "cn5");
	assert_gets("N=2 C=new*3", TOO_FEW "--constraint=new*3");
}

TEST(a_bad_constraint_is_refused_with_its_fault)
{
	static const char *const cases[][2] = {
		{"C=nwe", "no node has the feature 'nwe'"},
		{"C=new&", "a feature is missing at the end"},
		{"C=new||old", "a feature is missing before '|old'"},
		{"C=(new", "')' is missing at the end"},
		{"C=new)", "'&' or '|' is missing before ')'"},
		{"C=new*0", "a count from 1 to 1048576 must follow '*'"},
		{"C=new*1|old", "'|' cannot join counts or brackets"},
		{"C=(new*1)", "a count cannot be inside parentheses"},
		{"C=[[new]]", "brackets cannot be nested in anything"},
		{"C=[new|old]&[ib|gpu]", "only one pair of brackets may hold a '|'"},
		{"C=[new|old&ib]", "in brackets, '&' beside '|' needs parentheses"},
	};
	char deep[300] = "C=";

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *text = xasprintf("Invalid feature specification: %s", cases[i][1]);

		assert_gets(cases[i][0], text);
	}
	memset(deep + 2, '(', 200);
	assert_gets(deep, "Invalid feature specification: it has more than 128 terms");
}

TEST(nodes_have_the_disk_and_give_the_cpus)
{
	AUTO(cluster) cluster = cluster_create(MIXED);

	assert_granted(ask_job(cluster, "min_cpus=3"), "cn5 tasks 1 cpus 3");
	assert_gets("N=1-8 temporary_disk=100", "cn[2-5]");
	assert_gets("temporary_disk=501", TOO_FEW "--tmp=501");
	assert_gets("N=2 min_cpus=3", TOO_FEW "--mincpus=3");
}

TEST(contiguous_nodes_are_neighbours)
{
	assert_gets("N=3 x=cn2 contiguous", "cn[3-5]");
	assert_gets("N=2-8 x=cn2 contiguous", "cn[3-7]");
	assert_gets("n=3 w=cn[2,4] contiguous", "cn[2-4]");
	assert_gets("N=2 n=6 contiguous", "cn[4-5]");
	assert_gets("N=2 C=old*1&new*1 contiguous", "cn[1-2]");
	assert_gets("N=2 w=cn[2,4] contiguous", TOO_FEW "--contiguous --nodelist=cn[2,4]");
}

TEST(a_contiguous_job_waits_for_the_gap_to_close)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *gap = ask_job(cluster, "X w=cn1");
	struct asker *job = ask_job(cluster, "N=3 contiguous");

	assert_waits(cluster, job, "Resources");
	finish(cluster, gap, 0);
	assert_granted(job, "cn[0-2] tasks 1(x3) cpus 1(x3)");
}

TEST(only_nodes_that_would_suit_are_blamed)
{
	AUTO(cluster) cluster = cluster_create(MIXED "SlurmdTimeout=10\n");

	set_node(cluster, 0, DEAD);
	set_node(cluster, 5, DEAD);
	cluster_wait(cluster, 60 * SECOND);
	assert_string_equal(ask_job(cluster, "C=gpu")->why,
			    "Required node not available: cn5 is down: Not responding");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_node_has_what_is_asked_from_left_to_right),
		cmocka_unit_test(brackets_give_nodes_that_are_all_of_one_kind),
		cmocka_unit_test(counts_are_of_nodes_among_the_jobs),
		cmocka_unit_test(a_bad_constraint_is_refused_with_its_fault),
		cmocka_unit_test(nodes_have_the_disk_and_give_the_cpus),
		cmocka_unit_test(contiguous_nodes_are_neighbours),
		cmocka_unit_test(a_contiguous_job_waits_for_the_gap_to_close),
		cmocka_unit_test(only_nodes_that_would_suit_are_blamed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
