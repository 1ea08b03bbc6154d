/* The words of a command of yhacctmgr. */
#include "cli/acct/sentence.h"
#include "tests/unit/unit.h"

TEST(a_second_bare_name_is_left_for_the_command_to_refuse)
{
	AUTO_SENTENCE struct sentence sentence = {0};

	sentence_read(&sentence, (char *[]){"Cluster=x", "first", "second", NULL}, true);

	AUTO_FREE char *name = words_take_name(&sentence.where);

	assert_string_equal(name, "first");
	assert_int_equal(sentence.where.count, 2);
	assert_string_equal(sentence.where.items[1]->value, "second");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_second_bare_name_is_left_for_the_command_to_refuse),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
