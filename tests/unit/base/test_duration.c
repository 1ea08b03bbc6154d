/* Lengths of time, read and written. */
#include "base/text/duration.h"

#include "tests/unit/unit.h"

static uint32_t parse(const char *text)
{
	uint32_t seconds;

	assert_int_equal(duration_parse(text, &seconds, NULL), 0);
	return seconds;
}

TEST(each_form_has_its_own_units)
{
	assert_int_equal(parse("90"), 90 * 60);
	assert_int_equal(parse("90:05"), 90 * 60 + 5);
	assert_int_equal(parse("48:02:03"), 48 * 3600 + 123);
	assert_int_equal(parse("2-3"), 51 * 3600);
	assert_int_equal(parse("2-3:4"), 51 * 3600 + 240);
	assert_int_equal(parse("00-00:10:01"), 601);
	assert_int_equal(parse("infinite"), DURATION_UNLIMITED);
	assert_int_equal(parse("-1"), DURATION_UNLIMITED);
}

TEST(other_texts_are_refused)
{
	static const char *const texts[] = {"",	       "1h",	"1.5",	 "-5",	      "1:", ":1",
					    "1:2:3:4", "1-2-3", "1:2-3", "1-2:3:4:5", " 1"};
	uint32_t seconds;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_int_equal(duration_parse(texts[i], &seconds, NULL), -EINVAL);
	assert_int_equal(duration_parse("49711-0", &seconds, NULL), -ERANGE);
	assert_int_equal(duration_parse("18446744073709551617", &seconds, NULL), -ERANGE);
}

TEST(leading_zero_fields_are_left_out)
{
	char text[DURATION_TEXT_SIZE];

	assert_string_equal(duration_format(42, text), "0:42");
	assert_string_equal(duration_format(6844, text), "1:54:04");
	assert_string_equal(duration_format(86400, text), "1-00:00:00");
	assert_string_equal(duration_format(6000000, text), "69-10:40:00");
	assert_string_equal(duration_format(DURATION_UNLIMITED, text), "UNLIMITED");
}

TEST(what_is_written_reads_back)
{
	char text[DURATION_TEXT_SIZE];

	for (uint32_t seconds = UINT32_MAX; seconds; seconds -= seconds / 9 + 1)
		assert_int_equal(parse(duration_format(seconds, text)), seconds);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_has_its_own_units),
		cmocka_unit_test(other_texts_are_refused),
		cmocka_unit_test(leading_zero_fields_are_left_out),
		cmocka_unit_test(what_is_written_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
