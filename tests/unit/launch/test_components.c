/* Where the output of a heterogeneous step's later components goes. */
#include "launch/step/components.h"
#include "tests/unit/unit.h"

static Yh__Launch__Route__Kind kind_for(const char *output)
{
	Yh__Launch launch = YH__LAUNCH__INIT;
	Yh__Launch__Route routes[2];

	component_route_output(&launch, routes, &(struct step_options){.output = output},
			       &(struct step_options){0});
	assert_ptr_equal(launch.error, launch.output);
	return launch.output->kind;
}

TEST(all_and_none_are_not_the_names_of_files)
{
	assert_int_equal(kind_for("all"), YH__LAUNCH__ROUTE__KIND__ALL);
	assert_int_equal(kind_for("-"), YH__LAUNCH__ROUTE__KIND__ALL);
	assert_int_equal(kind_for("none"), YH__LAUNCH__ROUTE__KIND__NONE);
	assert_int_equal(kind_for("out.%t"), YH__LAUNCH__ROUTE__KIND__FILES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_and_none_are_not_the_names_of_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
