/* Choosing nodes and dealing tasks to them. */
#include <string.h>

#include "ctl/sched/fit/selection.h"
#include "tests/unit/unit.h"

static struct need on_nodes(uint32_t nodes, uint32_t tasks, bool overcommit)
{
	return (struct need){.min_nodes = nodes,
			     .max_nodes = nodes,
			     .tasks = tasks,
			     .tasks_per_node = 512,
			     .cpus_per_task = 1,
			     .overcommit = overcommit,
			     .wide = true};
}

/* Both strings have a digit for each node: its CPUs, and its tasks or "-". "" if it cannot fit. */
static void assert_layout(struct need need, const char *cpus, const char *expected)
{
	AUTO_SELECTION struct selection selection = {.need = need};
	char tasks[16] = "";

	for (uint32_t node = 0; cpus[node] && !selection_is_settled(&selection); node++)
		selection_offer(&selection, (struct offer){.node = node, .cpus = cpus[node] - '0'});
	if (selection_finish(&selection)) {
		selection_lay_out(&selection);
		memset(tasks, '-', strlen(cpus));
		for (size_t i = 0; i < selection.chosen; i++)
			tasks[selection.offers[i].node] = (char)('0' + selection.offers[i].tasks);
	}
	assert_string_equal(tasks, expected);
}

TEST(uneven_nodes_follow_the_manuals_tables)
{
	assert_layout(on_nodes(4, 8, false), "4224", "2222");
	assert_layout(on_nodes(4, 10, false), "4224", "3223");
	assert_layout(on_nodes(4, 12, false), "4224", "4224");
	assert_layout(on_nodes(4, 16, true), "4224", "5335");
}

TEST(more_tasks_than_cpus_need_overcommit)
{
	assert_layout(on_nodes(4, 13, false), "4224", "");
	assert_layout(on_nodes(4, 13, true), "4224", "5224");
}

TEST(overcommit_stops_at_the_limit_per_node)
{
	struct need need = on_nodes(2, 12, true);

	need.tasks_per_node = 6;
	assert_layout(need, "51", "66");
	need.tasks++;
	assert_layout(need, "51", "");
}

TEST(small_nodes_are_traded_for_large_only_as_far_as_needed)
{
	assert_layout(on_nodes(2, 3, false), "2188", "21--");
	assert_layout(on_nodes(2, 9, false), "2188", "2-7-");
	assert_layout(on_nodes(2, 16, false), "2188", "--88");
}

TEST(a_task_is_never_split_between_nodes)
{
	struct need need = on_nodes(2, 3, false);

	need.cpus_per_task = 3;
	assert_layout(need, "255", "");
	assert_layout(need, "256", "-12");
}

/* The manual's rule, a task at a time. */
static void deal_slowly(const struct need *need, const struct offer *offers, size_t count,
			uint32_t *tasks)
{
	uint32_t left = need->tasks;

	for (uint32_t round = 0; round < need->tasks_per_node; round++)
		for (size_t i = 0; i < count && left; i++)
			if (round == 0 || round < offers[i].cpus / need->cpus_per_task)
				tasks[i]++, left--;
	for (size_t i = 0; left; i = i + 1 < count ? i + 1 : 0)
		if (tasks[i] < need->tasks_per_node)
			tasks[i]++, left--;
}

TEST(balancing_agrees_with_dealing_one_task_at_a_time)
{
	enum { MOST_NODES = 9 };
	uint64_t seed = 1;

	for (int trial = 0; trial < 5000; trial++) {
		uint32_t count = 1 + test_random(&seed, MOST_NODES), expected[MOST_NODES] = {0};
		struct need need = on_nodes(count, 0, true);
		struct offer offers[MOST_NODES];

		need.cpus_per_task = 1 + test_random(&seed, 3);
		need.tasks_per_node = 1 + test_random(&seed, 20);
		need.tasks = count + test_random(&seed, count * (need.tasks_per_node - 1) + 1);
		for (uint32_t i = 0; i < count; i++)
			offers[i] = (struct offer){.node = i, .cpus = 1 + test_random(&seed, 16)};
		deal_slowly(&need, offers, count, expected);
		layout_balance(&need, offers, count);
		for (uint32_t i = 0; i < count; i++)
			assert_int_equal(offers[i].tasks, expected[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(uneven_nodes_follow_the_manuals_tables),
		cmocka_unit_test(more_tasks_than_cpus_need_overcommit),
		cmocka_unit_test(overcommit_stops_at_the_limit_per_node),
		cmocka_unit_test(small_nodes_are_traded_for_large_only_as_far_as_needed),
		cmocka_unit_test(a_task_is_never_split_between_nodes),
		cmocka_unit_test(balancing_agrees_with_dealing_one_task_at_a_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
