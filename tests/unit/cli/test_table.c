/* The column engine: formats, alignment, hostile text and JSON. */
#include <jansson.h>
#include <string.h>

#include "base/text/duration.h"
#include "cli/table/record.h"
#include "tests/unit/unit.h"

struct job {
	uint32_t id;
	const char *name;
	uint32_t limit;
};

static void get_id(const void *row, struct cell *cell)
{
	cell_number(cell, ((const struct job *)row)->id);
}

static void get_name(const void *row, struct cell *cell)
{
	cell_text(cell, ((const struct job *)row)->name);
}

static void get_limit(const void *row, struct cell *cell)
{
	cell_duration(cell, ((const struct job *)row)->limit, "UNLIMITED");
}

static const struct column columns[] = {
	{"JobID", 'i', "JOBID", .get = get_id, .key = "id"},
	{"Name", 'j', "NAME", .get = get_name, .key = "name", .traits = RECORD_NEW_LINE},
	{"TimeLimit", 'l', "LIMIT", .get = get_limit, .key = "limit"},
	{0},
};
static const struct column_set set = {"jobs", columns, .lacking = " Account QOS "};
static const struct job jobs[] = {{7, "hpl", 90}, {1234, "simulate", DURATION_UNLIMITED}};

typedef int parser(struct format *format, const struct column_set *set, const char *text,
		   struct error *error);

static void expect_rows(parser *parse, const char *text, struct rows rows, const char *expected)
{
	AUTO_FORMAT struct format format = {0};
	AUTO_FREE char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	assert_int_equal(parse(&format, &set, text, NULL), 0);
	print_table(&format, rows, rows.items == jobs, out);
	fclose(out);
	assert_string_equal(printed, expected);
}

static void expect(parser *parse, const char *text, const char *expected)
{
	expect_rows(parse, text, ROWS(jobs, ARRAY_SIZE(jobs)), expected);
}

static void expect_name(const char *text, const char *name, const char *expected)
{
	const struct job job = {.name = name};

	expect_rows(format_parse_letters, text, ROWS(&job, 1), expected);
}

static void refuse(parser *parse, const char *text, const char *words)
{
	AUTO_FORMAT struct format format = {0};
	struct error error;

	assert_true(parse(&format, &set, text, &error) < 0);
	assert_non_null(strstr(error.text, words));
}

TEST(letters_take_widths_and_text_between)
{
	expect(format_parse_letters, "%i %j", "JOBID NAME\n7 hpl\n1234 simulate\n");
	expect(format_parse_letters, "<%.6i|%5j>",
	       "< JOBID|NAME >\n<     7|hpl  >\n<  1234|simul>\n");
	expect(format_parse_letters, "%%i%i%%", "%iJOBID%\n%i7%\n%i1234%\n");
	expect(format_parse_letters, "%all",
	       "JOBID|NAME|LIMIT\n7|hpl|1:30\n1234|simulate|UNLIMITED\n");
}

TEST(a_fitted_field_grows_to_its_longest_value)
{
	expect(format_parse_letters, "%#j|%#.6i",
	       "NAME    | JOBID\nhpl     |     7\nsimulate|  1234\n");
}

TEST(a_number_is_never_cut)
{
	expect(format_parse_letters, "%.2i", "JO\n 7\n1234\n");
}

TEST(names_take_widths_and_suffixes)
{
	expect(format_parse_names, "jobid,NAME:.4",
	       "JOBID               NAME\n7                    hpl\n1234                simu\n");
	expect(format_parse_names,
	       "JobID:\x1f,Name:", "JOBID\x1fNAME\n7\x1fhpl\n1234\x1fsimulate\n");
}

TEST(bad_formats_are_explained)
{
	refuse(format_parse_letters, "%q", "%q is not supported");
	refuse(format_parse_letters, "%i %.5", "ends where");
	refuse(format_parse_letters, "%99999999999999999999999i", "at most");
	refuse(format_parse_names, "timelimt", "did you mean TimeLimit?");
	refuse(format_parse_names, "jobid,qos", "qos is not supported");
	refuse(format_parse_names, ",", "no field");
}

TEST(control_characters_never_reach_a_table)
{
	expect_name("%j", "a\nb\t\x1b[2J\x7f", "a?b??[2J?\n");
	expect_name("%j", "\xc2\x9b|\x9b|\xc0\x8a|\xe4\xb8", "?|?|??|??\n");
}

TEST(wide_characters_line_up_and_are_cut_whole)
{
	expect_name("%5j|", "天河", "天河 |\n");
	expect_name("%3j|", "天河", "天 |\n");
	expect_name("%.3j|", "é", "  é|\n");
}

static json_t *as_json(struct rows rows)
{
	AUTO_FREE char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	print_all_as_json(&set, rows, out);
	fclose(out);

	json_t *document = json_loads(printed, 0, NULL);

	assert_non_null(document);
	return document;
}

static void expect_json(struct rows rows, const char *text)
{
	json_t *actual = as_json(rows), *expected = json_loads(text, 0, NULL);

	assert_true(json_equal(actual, expected));
	json_decref(actual);
	json_decref(expected);
}

TEST(json_has_numbers_nulls_and_exact_text)
{
	const struct job odd[] = {{1, "a\"\n\xff", 90}, {2, "", DURATION_UNLIMITED}};

	expect_json(ROWS(odd, 0), "{\"jobs\": []}");
	expect_json(ROWS(odd, 2),
		    "{\"jobs\": [{\"id\": 1, \"name\": \"a\\\"\\n\\ufffd\", \"limit\": 90},"
		    "{\"id\": 2, \"name\": \"\", \"limit\": null}]}");
}

TEST(json_is_valid_whatever_the_bytes)
{
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		char name[8] = {0};
		const struct job job = {.name = name};

		for (size_t i = 0; i < sizeof(name) - 1; i++)
			name[i] = test_random(&seed, 2) ? 0x80 + test_random(&seed, 0x40)
							: test_random(&seed, 0x100);

		json_t *document = as_json(ROWS(&job, 1));
		json_t *row = json_array_get(json_object_get(document, "jobs"), 0);

		assert_true(json_is_string(json_object_get(row, "name")));
		json_decref(document);
	}
}

TEST(records_take_one_line_or_several)
{
	AUTO_FREE char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	print_records(&set, ROWS(jobs, 1), false, out);
	print_records(&set, ROWS(jobs, 1), true, out);
	fclose(out);
	assert_string_equal(printed, "JobID=7\n   Name=hpl TimeLimit=1:30\n\n"
				     "JobID=7 Name=hpl TimeLimit=1:30\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(letters_take_widths_and_text_between),
		cmocka_unit_test(a_fitted_field_grows_to_its_longest_value),
		cmocka_unit_test(a_number_is_never_cut),
		cmocka_unit_test(names_take_widths_and_suffixes),
		cmocka_unit_test(bad_formats_are_explained),
		cmocka_unit_test(control_characters_never_reach_a_table),
		cmocka_unit_test(wide_characters_line_up_and_are_cut_whole),
		cmocka_unit_test(json_has_numbers_nulls_and_exact_text),
		cmocka_unit_test(json_is_valid_whatever_the_bytes),
		cmocka_unit_test(records_take_one_line_or_several),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
