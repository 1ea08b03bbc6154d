/* The fields of yhqueue that are worked out rather than copied. */
#include "base/text/duration.h"
#include "cli/table/print.h"
#include "cli/view/job_columns.h"
#include "cli/view/jobs.h"
#include "tests/unit/unit.h"

#define START (1700000000 * SECOND)

static Yh__JobList__Job running_job(void)
{
	Yh__JobList__Job job = YH__JOB_LIST__JOB__INIT;

	job.state = YH__JOB_STATE__JOB_RUNNING;
	job.reason = "None";
	job.nodes = "cn[3-4]";
	job.started = START;
	job.time_limit = 600;
	return job;
}

static void expect(const Yh__JobList__Job *job, const char *text, const char *expected)
{
	const struct job_row row = {job, .now = START + 90 * SECOND};
	AUTO_FORMAT struct format format = {0};
	AUTO_FREE char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	assert_int_equal(format_parse_letters(&format, &job_columns, text, NULL), 0);
	print_table(&format, ROWS(&row, 1), false, out);
	fclose(out);
	assert_string_equal(printed, expected);
}

TEST(times_follow_the_controllers_clock)
{
	Yh__JobList__Job job = running_job();

	expect(&job, "%M %L %S %e", "1:30 8:30 2023-11-14T22:13:20 2023-11-14T22:23:20\n");
	job.time_limit = 60;
	expect(&job, "%L", "0:00\n");
	job.time_limit = DURATION_UNLIMITED;
	expect(&job, "%l %L %e", "UNLIMITED UNLIMITED NONE\n");
	job.ended = START + 5 * SECOND;
	expect(&job, "%M %e", "0:05 2023-11-14T22:13:25\n");
}

TEST(a_job_shows_its_nodes_or_why_it_has_none)
{
	Yh__JobList__Job job = running_job();

	expect(&job, "%t %R %B", "R cn[3-4] cn3\n");
	job.state = YH__JOB_STATE__JOB_FAILED;
	job.completing = true;
	expect(&job, "%t %T %R", "CG COMPLETING cn[3-4]\n");
	job = (Yh__JobList__Job){.reason = "Resources", .nodes = ""};
	expect(&job, "%t %R %B %M %S", "PD (Resources) n/a 0:00 N/A\n");
}

TEST(memory_takes_the_largest_unit_that_is_exact)
{
	Yh__JobList__Job job = running_job();

	expect(&job, "%m", "0\n");
	job.memory_per_node = 1536;
	expect(&job, "%m", "1536M\n");
	job.memory_per_node = 2048;
	expect(&job, "%m", "2G\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_follow_the_controllers_clock),
		cmocka_unit_test(a_job_shows_its_nodes_or_why_it_has_none),
		cmocka_unit_test(memory_takes_the_largest_unit_that_is_exact),
	};

	setenv("TZ", "UTC", true);
	unsetenv("SLURM_TIME_FORMAT");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
