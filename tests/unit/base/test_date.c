/* Moments, read and written in a zone whose clocks go forward on the night after NOW. */
#include "base/text/date.h"

#include "tests/unit/unit.h"

#define NOW ((time_t)1711801800) /* 2024-03-30T13:30:00 */

static int set_up(void **state UNUSED)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
	tzset();
	return unsetenv("SLURM_TIME_FORMAT");
}

static void assert_means(const char *text, const char *expected)
{
	char written[DATE_TEXT_SIZE];
	struct error error;
	time_t moment;

	if (date_parse(text, NOW, &moment, &error) < 0)
		fail_msg("%s", error.text);
	assert_string_equal(date_format(moment, written), expected);
}

TEST(days_are_written_in_several_ways)
{
	assert_means("2010-01-20T12:34:56", "2010-01-20T12:34:56");
	assert_means("2010-01-20 12:34", "2010-01-20T12:34:00");
	assert_means("2024-02-29", "2024-02-29T00:00:00");
	assert_means("2/14/17", "2017-02-14T00:00:00");
	assert_means("02/14/2017-9:05", "2017-02-14T09:05:00");
	assert_means("02.14.17", "2017-02-14T00:00:00");
	assert_means("021417", "2017-02-14T00:00:00");
	assert_means("today", "2024-03-30T00:00:00");
	assert_means("Tomorrow", "2024-03-31T00:00:00");
	assert_means("noon today", "2024-03-30T12:00:00");
	assert_means("tomorrowT08:00", "2024-03-31T08:00:00");
}

TEST(what_is_left_out_is_the_next_to_come)
{
	assert_means("teatime", "2024-03-30T16:00:00");
	assert_means("noon", "2024-03-31T12:00:00");
	assert_means("midnight", "2024-03-31T00:00:00");
	assert_means("13:29:59", "2024-03-31T13:29:59");
	assert_means("10pm", "2024-03-30T22:00:00");
	assert_means("12:15 AM", "2024-03-31T00:15:00");
	assert_means("12/25", "2024-12-25T00:00:00");
	assert_means("0214", "2025-02-14T00:00:00");
}

TEST(offsets_count_from_now)
{
	assert_means("now", "2024-03-30T13:30:00");
	assert_means("now+60", "2024-03-30T13:31:00");
	assert_means("NOW+1hour", "2024-03-30T14:30:00");
	assert_means("now+5min", "2024-03-30T13:35:00");
	assert_means("now-2weeks", "2024-03-16T13:30:00");
	assert_means("now+1days", "2024-03-31T14:30:00");
}

TEST(other_texts_are_refused)
{
	static const char *const malformed[] = {"",
						"soon",
						"12",
						"now+",
						"now+1month",
						"nowish",
						"13pm",
						"1:2",
						"noon noon",
						"2024-01-01T",
						"now+99999999999999999999"};
	static const char *const impossible[] = {"2023-02-29", "14/2/17", "24:00", "10:60",
						 "1900-01-01"};
	time_t moment;

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		assert_int_equal(date_parse(malformed[i], NOW, &moment, NULL), -EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(impossible); i++)
		assert_int_equal(date_parse(impossible[i], NOW, &moment, NULL), -ERANGE);
}

TEST(the_environment_chooses_the_format)
{
	char text[DATE_TEXT_SIZE];

	setenv("SLURM_TIME_FORMAT", "%s", true);
	assert_string_equal(date_format(NOW, text), "1711801800");
	setenv("SLURM_TIME_FORMAT", "relative", true);
	assert_string_equal(date_format(NOW, text), "30 Mar 2024");
	setenv("SLURM_TIME_FORMAT", "standard", true);
	assert_string_equal(date_format(NOW, text), "2024-03-30T13:30:00");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(days_are_written_in_several_ways),
		cmocka_unit_test(what_is_left_out_is_the_next_to_come),
		cmocka_unit_test(offsets_count_from_now),
		cmocka_unit_test(other_texts_are_refused),
		cmocka_unit_test(the_environment_chooses_the_format),
	};

	return cmocka_run_group_tests(tests, set_up, NULL);
}
