/* The arithmetic of cgroup.conf's memory limits. */
#include "conf/cgroup.h"
#include "tests/unit/unit.h"

static const struct conf_cgroup usual = {
	.constrains_memory = true,
	.constrains_swap = true,
	.allowed_memory = 10000,
	.most_memory = 10000,
	.most_swap = 10000,
	.least_memory = 30,
};

static void assert_limit(struct conf_cgroup rules, uint32_t allocated, uint64_t memory,
			 uint64_t swap)
{
	struct memory_limit limit = conf_cgroup_memory(&rules, allocated, 1000);

	assert_int_equal(limit.memory, memory == UINT64_MAX ? memory : memory * MIB);
	assert_int_equal(limit.swap, swap == UINT64_MAX ? swap : swap * MIB);
}

TEST(a_job_gets_what_it_asked_for_and_no_limit_if_it_did_not_ask)
{
	assert_limit(usual, 200, 200, 0);
	assert_limit(usual, 1, 30, 0);
	assert_limit(usual, 0, UINT64_MAX, UINT64_MAX);
}

TEST(percentages_widen_and_cap_it)
{
	struct conf_cgroup rules = usual;

	rules.allowed_memory = 15050;
	rules.allowed_swap = 5000;
	assert_limit(rules, 200, 301, 100);
	rules.most_memory = 4000;
	rules.most_swap = 1000;
	assert_limit(rules, 400, 400, 100);
	assert_limit(rules, 0, 400, 100);
}

TEST(each_switch_governs_its_own_part)
{
	struct conf_cgroup rules = usual;

	rules.allowed_swap = 5000;
	rules.constrains_memory = false;
	assert_limit(rules, 200, 300, 0);
	rules.constrains_swap = false;
	assert_limit(rules, 200, UINT64_MAX, UINT64_MAX);
	rules.constrains_memory = true;
	assert_limit(rules, 200, 200, UINT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_gets_what_it_asked_for_and_no_limit_if_it_did_not_ask),
		cmocka_unit_test(percentages_widen_and_cap_it),
		cmocka_unit_test(each_switch_governs_its_own_part),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
