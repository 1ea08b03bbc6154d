/* Lists of generic resources. */
#include "conf/cluster/generics.h"
#include "tests/unit/unit.h"

static void assert_reads_as(const char *text, const char *expected)
{
	AUTO_FREE struct generics *list = NULL;
	struct error error;
	int result = generics_parse(text, &list, &error);
	AUTO_FREE char *written = generics_format(list);

	assert_string_equal(result < 0 ? error.text : written ?: "", expected);
}

TEST(type_and_count_may_each_be_left_out)
{
	assert_reads_as("gpu,gpu:2,gpu:a100,gpu:1g.5gb:3", "gpu:1,gpu:2,gpu:a100:1,gpu:1g.5gb:3");
	assert_reads_as("disk:2K,tape:1g,gpu:0", "disk:2048,tape:1073741824,gpu:0");
	assert_reads_as("NONE", "");
}

TEST(a_faulty_item_is_quoted)
{
	assert_reads_as("gpu,", "'' is not NAME[:TYPE][:COUNT]");
	assert_reads_as("gpu:a:b:1", "'gpu:a:b:1' is not NAME[:TYPE][:COUNT]");
	assert_reads_as("gpu::1", "'gpu::1' is not NAME[:TYPE][:COUNT]");
	assert_reads_as("disk:1G,disk:1G", "'disk:1G' makes more than 2147483647");
	assert_reads_as("disk:99999999999999999999P",
			"'disk:99999999999999999999P' makes more than 2147483647");
}

TEST(units_of_one_name_are_numbered_through_the_list)
{
	AUTO_FREE struct generics *list = NULL;

	assert_int_equal(generics_parse("gpu:a:2,fpga:5,gpu:b:3", &list, NULL), 0);
	assert_int_equal(list->items[1].units.first, 0);
	assert_int_equal(list->items[2].units.first, 2);
	assert_int_equal(generics_total(list, "gpu", ""), 5);
	assert_int_equal(generics_total(list, "gpu", "B"), 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(type_and_count_may_each_be_left_out),
		cmocka_unit_test(a_faulty_item_is_quoted),
		cmocka_unit_test(units_of_one_name_are_numbered_through_the_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
