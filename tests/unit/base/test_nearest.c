/* Suggestions for mistyped words. */
#include "base/text/nearest.h"

#include "base/util.h"
#include "tests/unit/unit.h"

static const char *suggest(const char *typed)
{
	static const char *const known[] = {"ntasks", "nodes",	   "nodelist",
					    "mem",    "SlurmUser", "SlurmdUser"};
	struct nearest nearest = {.typed = typed};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		nearest_offer(&nearest, known[i]);
	return nearest.best;
}

TEST(slips_of_the_finger_are_recognised)
{
	assert_string_equal(suggest("ntask"), "ntasks");
	assert_string_equal(suggest("ndoes"), "nodes");
	assert_string_equal(suggest("node-list"), "nodelist");
	assert_string_equal(suggest("MEN"), "mem");
}

TEST(the_nearest_of_several_wins)
{
	assert_string_equal(suggest("slurmdusr"), "SlurmdUser");
	assert_string_equal(suggest("slurmusr"), "SlurmUser");
}

TEST(unlike_words_get_no_suggestion)
{
	AUTO_FREE char *long_word = xasprintf("%01000d", 0);

	assert_null(suggest(""));
	assert_null(suggest("image"));
	assert_null(suggest(long_word));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slips_of_the_finger_are_recognised),
		cmocka_unit_test(the_nearest_of_several_wins),
		cmocka_unit_test(unlike_words_get_no_suggestion),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
