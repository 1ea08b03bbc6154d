/* Whole numbers and amounts of memory. */
#include "base/text/number.h"

#include "tests/unit/unit.h"

static uint64_t megabytes(const char *text)
{
	uint64_t amount;

	assert_int_equal(number_parse_megabytes(text, &amount, NULL), 0);
	return amount;
}

TEST(bounds_are_inclusive)
{
	struct error error;
	uint64_t number;

	assert_int_equal(number_parse("010", 10, 10, &number, NULL), 0);
	assert_int_equal(number, 10);
	assert_int_equal(number_parse("18446744073709551615", 0, UINT64_MAX, &number, NULL), 0);
	assert_int_equal(number_parse("18446744073709551616", 0, UINT64_MAX, &number, NULL),
			 -ERANGE);
	assert_int_equal(number_parse("0", 1, 9, &number, &error), -ERANGE);
	assert_string_equal(error.text, "\"0\" is not a whole number from 1 to 9");
}

TEST(only_digits_make_a_number)
{
	static const char *const texts[] = {"", "-1", "+1", " 1", "1 ", "0x10", "1.0", "1,000"};
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_int_equal(number_parse(texts[i], 0, UINT64_MAX, &number, NULL), -EINVAL);
		assert_int_equal(number_parse_megabytes(texts[i], &number, NULL), -EINVAL);
	}
}

TEST(memory_takes_a_unit_and_rounds_up)
{
	uint64_t amount;

	assert_int_equal(megabytes("0"), 0);
	assert_int_equal(megabytes("500"), 500);
	assert_int_equal(megabytes("1025K"), 2);
	assert_int_equal(megabytes("4gb"), 4096);
	assert_int_equal(megabytes("2T"), 2 << 20);
	assert_int_equal(number_parse_megabytes("4B", &amount, NULL), -EINVAL);
	assert_int_equal(number_parse_megabytes("4GBs", &amount, NULL), -EINVAL);
	assert_int_equal(number_parse_megabytes("99999999999T", &amount, NULL), -ERANGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bounds_are_inclusive),
		cmocka_unit_test(only_digits_make_a_number),
		cmocka_unit_test(memory_takes_a_unit_and_rounds_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
