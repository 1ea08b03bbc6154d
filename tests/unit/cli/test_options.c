/* The option engine, on a table of its own and on the real job options. */
#include <stdio.h>
#include <string.h>

#include "cli/job/request.h"
#include "cli/lacking.h"
#include "cli/options/help.h"
#include "cli/options/values.h"
#include "tests/unit/unit.h"

struct settings {
	bool label, quiet;
	uint32_t tasks, tasks_per_node;
	const char *directory, *wait;
	struct strings users;
};

static int set_wait(void *field, const char *value, struct error *error UNUSED)
{
	*(const char **)field = value ?: "default";
	return 0;
}

static const struct option_spec options[] = {
	{"label", 'l', NULL, "label lines", SETS(option_set_flag, struct settings, label)},
	{"ntasks", 'n', "N", "tasks", SETS(option_set_count, struct settings, tasks)},
	{"ntasks-per-node", 0, "N", "tasks per node",
	 SETS(option_set_count, struct settings, tasks_per_node)},
	{"chdir", 'D', "DIR", "directory", SETS(option_set_text, struct settings, directory),
	 .aliases = {"workdir", "work-dir"}},
	{"wait", 'W', "[TIME]", "wait", SETS(set_wait, struct settings, wait)},
	{"user", 'u', "USERS", "users", SETS(option_add_list, struct settings, users)},
	{"quiet", 'l', NULL, "hush", SETS(option_set_flag, struct settings, quiet)},
	{0},
};
static const struct option_spec ignored[] = {{"comment", .value = "X"}, {0}};
static const struct option_spec refused[] = {{"licenses", .letter = 'L'}, {0}};
static const struct option_group groups[] = {
	{"Main", options, OPTIONS_OBEYED},
	{NULL, ignored, OPTIONS_IGNORED},
	{NULL, refused, OPTIONS_REFUSED},
};

static struct settings settings;
static struct error error;
static char operands[256];
static const struct option_binding bindings[] = {
	{&groups[0], &settings}, {&groups[1], NULL}, {&groups[2], NULL}, {0}};

/* Parses words that spaces part. They stay valid until the next call. */
static int parse_with(const struct option_binding *table, enum option_order order, const char *line)
{
	static char copy[256];
	char *words[32] = {0}, *rest = copy, *end = operands;

	snprintf(copy, sizeof(copy), "%s", line);
	for (size_t i = 0; rest; i++)
		words[i] = strsep(&rest, " ");
	strings_release(&settings.users);
	settings = (struct settings){0};

	int result = options_parse(table, order, words, &error);

	*end = '\0';
	for (char **word = words; *word; word++)
		end = stpcpy(stpcpy(end, word == words ? "" : " "), *word);
	return result;
}

static void allow(const char *line)
{
	if (parse_with(bindings, OPTIONS_ANYWHERE, line) < 0)
		fail_msg("%s: %s", line, error.text);
}

static void refuse_with(const struct option_binding *table, const char *line, const char *words)
{
	assert_true(parse_with(table, OPTIONS_ANYWHERE, line) < 0);
	if (!strstr(error.text, words))
		fail_msg("%s: \"%s\" lacks \"%s\"", line, error.text, words);
}

static void refuse(const char *line, const char *words)
{
	refuse_with(bindings, line, words);
}

TEST(a_value_may_be_glued_or_apart)
{
	const char *lines[] = {"-n4",  "-n 4",	"--ntasks=4", "--ntasks 4",
			       "-ln4", "-ln 4", "-n2 -n4"};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		allow(lines[i]);
		assert_int_equal(settings.tasks, 4);
		assert_int_equal(settings.label, lines[i][1] == 'l');
		assert_string_equal(operands, "");
	}
}

TEST(prefixes_aliases_and_underscores_name_an_option)
{
	const char *lines[] = {"--ch=a_b", "--workdir=a_b", "--work_dir=a_b", "--work a_b"};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		allow(lines[i]);
		assert_string_equal(settings.directory, "a_b");
	}
	allow("--ntasks_per=3");
	assert_int_equal(settings.tasks_per_node, 3);
}

TEST(an_option_that_is_declared_with_an_underscore_can_be_given)
{
	static const struct option_spec added[] = {
		{"use_label", 0, NULL, "label", SETS(option_set_flag, struct settings, label)},
		{0}};
	const struct option_group group = {NULL, added, OPTIONS_OBEYED};
	const struct option_binding table[] = {{&group, &settings}, {0}};
	const char *lines[] = {"--use_label", "--use-label", "--use_l"};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_int_equal(parse_with(table, OPTIONS_ANYWHERE, lines[i]), 0);
		assert_true(settings.label);
	}
}

TEST(an_optional_value_never_takes_the_next_word)
{
	allow("--wait 5");
	assert_string_equal(settings.wait, "default");
	assert_string_equal(operands, "5");
	allow("-W5");
	assert_string_equal(settings.wait, "5");
}

TEST(operands_keep_their_order_among_options)
{
	allow("7 -l - 8 -- -n 9");
	assert_true(settings.label);
	assert_string_equal(operands, "7 - 8 -n 9");
}

TEST(a_program_keeps_its_own_options)
{
	assert_int_equal(parse_with(bindings, OPTIONS_FIRST, "-n2 ls -l -- x"), 0);
	assert_false(settings.label);
	assert_string_equal(operands, "ls -l -- x");
}

TEST(repeated_lists_add_up)
{
	allow("-u a,b --user=c,");
	assert_int_equal(settings.users.count, 3);
	assert_string_equal(settings.users.items[2], "c");
	refuse("--user=", "--user: the list is empty");
}

TEST(mistakes_are_explained)
{
	refuse("--lable", "did you mean --label?");
	refuse("--zebra", "unrecognized option '--zebra'");
	refuse("--=1", "unrecognized option");
	refuse("-lz", "unrecognized option '-z'");
	refuse("--ntask=1", "ambiguous: --ntasks, --ntasks-per-node");
	refuse("-n", "--ntasks needs a value");
	refuse("--label=yes", "takes no value");
	refuse("-n0", "--ntasks: \"0\"");
}

TEST(options_that_we_lack_get_a_plain_answer)
{
	refuse("-L x", "--licenses is not supported");
	refuse("--l", "ambiguous: --label, --licenses");
	allow("--comment words program");
	assert_string_equal(operands, "program");
}

TEST(help_shows_what_is_obeyed)
{
	AUTO_BUFFER struct buffer help = {0};
	AUTO_BUFFER struct buffer usage = {0};

	help_describe(bindings, &help);
	assert_string_equal(buffer_text(&help), "\nMain:\n"
						"  -l, --label                 label lines\n"
						"  -n, --ntasks=N              tasks\n"
						"      --ntasks-per-node=N     tasks per node\n"
						"  -D, --chdir=DIR             directory\n"
						"  -W, --wait[=TIME]           wait\n"
						"  -u, --user=USERS            users\n"
						"      --quiet                 hush\n");
	help_summarize(bindings, "run", "PROGRAM", &usage);
	assert_string_equal(buffer_text(&usage),
			    "Usage: run [-l] [-n N] [--ntasks-per-node=N] [-D DIR] [-W[TIME]] "
			    "[-u USERS]\n       [--quiet] PROGRAM\n");
}

TEST(job_options_fill_the_demand)
{
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	const struct option_binding table[] = {{&job_group, &request.launch}, {0}};
	const Yh__Demand *demand = &request.launch.demand;

	assert_int_equal(parse_with(table, OPTIONS_FIRST, "-N2-4 --mem=2G -t0 -w cn1,cn2 -x a -x "),
			 0);
	assert_true(demand->has_max_nodes && demand->has_time_limit && !demand->has_tasks);
	assert_int_equal(demand->min_nodes, 2);
	assert_int_equal(demand->max_nodes, 4);
	assert_int_equal(demand->memory_per_node, 2048);
	assert_int_equal(demand->time_limit, UINT32_MAX);
	assert_string_equal(demand->include_nodes, "cn[1-2]");
	assert_null(demand->exclude_nodes);

	assert_int_equal(parse_with(table, OPTIONS_FIRST, "-N3"), 0);
	assert_int_equal(demand->max_nodes, 3);
	refuse_with(table, "-N4-2", "the most is below the least");
	refuse_with(table, "-N-1", "\"-1\"");
	refuse_with(table, "-w ./no/such/file", "cannot read ./no/such/file");
}

TEST(no_option_of_yhrun_hides_another)
{
	const struct option_group *all[] = {&job_group, &job_ignored, &job_refused, &run_ignored,
					    &run_refused};
	AUTO_STRINGS struct strings names = {0};
	bool letters[128] = {0};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		for (const struct option_spec *each = all[i]->options; each->name; each++) {
			assert_false(words_contain(&names, each->name));
			assert_false(each->letter && letters[(int)each->letter]);
			strings_add(&names, xstrdup(each->name));
			letters[(int)each->letter] = true;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_may_be_glued_or_apart),
		cmocka_unit_test(prefixes_aliases_and_underscores_name_an_option),
		cmocka_unit_test(an_option_that_is_declared_with_an_underscore_can_be_given),
		cmocka_unit_test(an_optional_value_never_takes_the_next_word),
		cmocka_unit_test(operands_keep_their_order_among_options),
		cmocka_unit_test(a_program_keeps_its_own_options),
		cmocka_unit_test(repeated_lists_add_up),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(options_that_we_lack_get_a_plain_answer),
		cmocka_unit_test(help_shows_what_is_obeyed),
		cmocka_unit_test(job_options_fill_the_demand),
		cmocka_unit_test(no_option_of_yhrun_hides_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
