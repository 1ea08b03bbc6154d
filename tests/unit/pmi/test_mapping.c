/* PMI_process_mapping. */
#include <string.h>

#include "pmi/limits.h"
#include "pmi/mapping.h"
#include "tests/unit/unit.h"

TEST(an_even_layout_is_one_block_at_any_size)
{
	AUTO_RUNS struct runs layout = {0};

	for (int node = 0; node < 16000; node++)
		runs_append(&layout, 24);
	AUTO_FREE char *mapping = pmi_mapping_format(&layout);

	assert_string_equal(mapping, "(vector,(0,16000,24))");
}

TEST(nodes_without_tasks_get_no_number)
{
	AUTO_RUNS struct runs layout = {0};

	runs_append(&layout, 4);
	runs_append(&layout, 0);
	runs_append(&layout, 1);
	AUTO_FREE char *mapping = pmi_mapping_format(&layout);

	assert_string_equal(mapping, "(vector,(0,1,4),(1,1,1))");
}

TEST(a_mapping_that_would_be_cut_short_is_withheld)
{
	AUTO_RUNS struct runs layout = {0};
	size_t longest = 0;

	for (uint32_t node = 0; node < 200; node++) {
		runs_append(&layout, 1 + node % 2);
		AUTO_FREE char *mapping = pmi_mapping_format(&layout);

		if (mapping)
			longest = strlen(mapping);
	}
	assert_in_range(longest, PMI_MAPPING_LIMIT - strlen(",(99,1,2)"), PMI_MAPPING_LIMIT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_even_layout_is_one_block_at_any_size),
		cmocka_unit_test(nodes_without_tasks_get_no_number),
		cmocka_unit_test(a_mapping_that_would_be_cut_short_is_withheld),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
