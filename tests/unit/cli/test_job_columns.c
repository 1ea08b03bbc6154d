/* The fields of yhqueue that are worked out rather than copied. */
#include "base/text/duration.h"
#include "cli/queue/job_columns.h"
#include "cli/table/print.h"
#include "cli/view/jobs.h"
#include "tests/unit/unit.h"

#define START (1700000000 * SECOND)

static Yh__JobList__Figures figures;
static Yh__JobList__Tasks tasks;
static Yh__Demand demand;
static Yh__JobList__Job job;
static struct job_row row;

/* A job that has run for a minute and a half of its ten. */
static void start_job(void)
{
	yh__job_list__figures__init(&figures);
	yh__job_list__tasks__init(&tasks);
	yh__demand__init(&demand);
	yh__job_list__job__init(&job);
	figures.started = START;
	figures.time_limit = 600;
	job.id = 12;
	job.state = YH__JOB_STATE__JOB_RUNNING;
	job.reason = "None";
	job.nodes = "cn[3-4]";
	job.node_count = 2;
	job.seconds_used = 90;
	job.figures = &figures;
	job.demand = &demand;
	row = (struct job_row){&job, .now = START + 90 * SECOND};
}

static void queue_job(void)
{
	start_job();
	job.state = YH__JOB_STATE__JOB_PENDING;
	job.reason = "Resources";
	job.nodes = "";
	job.seconds_used = 0;
	figures.started = 0;
}

/* `text` is in the language of -o if it has a letter, and else in that of -O. */
static void expect(const char *text, const char *expected)
{
	AUTO_FORMAT struct format format = {0};
	AUTO_FREE char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	assert_int_equal((*text == '%' ? format_parse_letters
				       : format_parse_names)(&format, &job_columns, text, NULL),
			 0);
	print_table(&format, ROWS(&row, 1), false, out);
	fclose(out);
	printed[size - 1] = '\0';
	assert_string_equal(printed, expected);
}

TEST(times_follow_the_controllers_clock)
{
	start_job();
	expect("%M %L %S %e", "1:30 8:30 2023-11-14T22:13:20 2023-11-14T22:23:20");
	figures.time_limit = 60;
	expect("%L", "0:00");
	figures.time_limit = DURATION_UNLIMITED;
	expect("%l %L %e", "UNLIMITED UNLIMITED NONE");
	figures.ended = START + 5 * SECOND;
	expect("%e", "2023-11-14T22:13:25");
}

TEST(a_suspension_puts_off_the_end)
{
	start_job();
	figures.suspended = START + 80 * SECOND;
	figures.seconds_before_suspension = 20;
	expect("%e", "2023-11-14T22:24:20");
	job.state = YH__JOB_STATE__JOB_SUSPENDED;
	expect("%t %e", "S N/A");
}

TEST(a_job_that_waits_for_a_time_is_expected_then)
{
	queue_job();
	figures.begin = START;
	expect("%S", "N/A");
	figures.begin = START + 100 * SECOND;
	expect("%S %e", "2023-11-14T22:15:00 2023-11-14T22:25:00");
}

TEST(a_job_shows_its_nodes_or_why_it_has_none)
{
	start_job();
	expect("%t %R %B", "R cn[3-4] cn3");
	job.state = YH__JOB_STATE__JOB_FAILED;
	job.has_flag = true;
	job.flag = YH__JOB_FLAG__JOB_COMPLETING;
	expect("%t %T %R", "CG COMPLETING cn[3-4]");
	queue_job();
	expect("%t %R %B %M %S", "PD (Resources) n/a 0:00 N/A");
	job.state = (Yh__JobState)99;
	expect("%T", "UNKNOWN");
}

static void give_tasks(uint32_t *words, size_t count)
{
	tasks.array = 12;
	tasks.tasks = words;
	tasks.n_tasks = count;
	job.tasks = &tasks;
}

TEST(an_array_is_named_for_its_tasks)
{
	queue_job();
	give_tasks((uint32_t[]){3, 8, 9, 10}, 4);
	tasks.throttle = 4;
	expect("%.4i %A %F %K", "12_[3-7,9%4] 12 12 3-7,9%4");
	tasks.n_tasks = 2;
	tasks.tasks[1] = 4;
	expect("%i", "12_[3%4]");
	job.id = 15;
	job.state = YH__JOB_STATE__JOB_RUNNING;
	expect("%i %A %F %K", "12_3 15 12 3");
}

TEST(a_long_list_of_tasks_is_cut_at_a_comma)
{
	queue_job();
	give_tasks((uint32_t[]){1, 2, 10, 13, 100, 101, 200, 201}, 8);
	tasks.throttle = 2;
	setenv("SLURM_BITSTR_LEN", "9", true);
	expect("%i", "12_[1,10-12,...%2]");
	expect("ArrayTasks:", "1,10-12,100,200%2");
	setenv("SLURM_BITSTR_LEN", "0", true);
	expect("%i", "12_[1,10-12,100,200%2]");
	unsetenv("SLURM_BITSTR_LEN");
}

TEST(memory_takes_the_largest_unit_that_is_exact)
{
	start_job();
	expect("%m", "0");
	demand.memory_per_node = 1536;
	expect("%m", "1536M");
	demand.memory_per_node = 2048;
	expect("%m", "2G");
	row.in_megabytes = true;
	expect("%m", "2048M");
}

TEST(totals_count_all_nodes)
{
	queue_job();
	figures.cpu_count = 8;
	expect("tres-alloc:", "cpu=8,node=2");
	demand.memory_per_cpu = 512;
	demand.generics = "gpu:a100:2,fpga";
	expect("tres-alloc:", "cpu=8,mem=4G,node=2,gres/fpga=2,gres/gpu=4");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_follow_the_controllers_clock),
		cmocka_unit_test(a_suspension_puts_off_the_end),
		cmocka_unit_test(a_job_that_waits_for_a_time_is_expected_then),
		cmocka_unit_test(a_job_shows_its_nodes_or_why_it_has_none),
		cmocka_unit_test(an_array_is_named_for_its_tasks),
		cmocka_unit_test(a_long_list_of_tasks_is_cut_at_a_comma),
		cmocka_unit_test(memory_takes_the_largest_unit_that_is_exact),
		cmocka_unit_test(totals_count_all_nodes),
	};

	setenv("TZ", "UTC", true);
	unsetenv("SLURM_TIME_FORMAT");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
