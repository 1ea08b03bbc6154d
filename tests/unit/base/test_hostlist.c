/* Host lists, by example and against a model that holds every name. */
#include "base/set/hostlist.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 500, MODEL_SIZE = 4096 };

static struct hostlist *parse(const char *expression)
{
	struct hostlist *list = NULL;
	struct error error;

	if (hostlist_parse(expression, &list, &error) < 0)
		fail_msg("%s", error.text);
	return list;
}

static void assert_format(const struct hostlist *list, const char *expected)
{
	AUTO_FREE char *text = hostlist_format(list);

	assert_string_equal(text, expected);
}

static void assert_expands(const char *expression, const char *expected)
{
	AUTO(hostlist) list = parse(expression);
	AUTO_BUFFER struct buffer names = {0};
	char name[HOST_NAME_SIZE];

	for (uint32_t i = 0; i < hostlist_count(list); i++)
		buffer_printf(&names, "%s%s", i ? " " : "", hostlist_name(list, i, name));
	assert_string_equal(buffer_text(&names), expected);
}

static void assert_compacts(const char *expression, const char *expected)
{
	AUTO(hostlist) list = parse(expression);

	assert_format(list, expected);
}

static void assert_refused(const char *expression, int code, const char *reason)
{
	struct hostlist *list = NULL;
	struct error error;

	assert_int_equal(hostlist_parse(expression, &list, &error), -code);
	assert_null(list);
	if (!strstr(error.text, reason))
		fail_msg("\"%s\" lacks \"%s\"", error.text, reason);
}

TEST(expressions_expand_in_order)
{
	assert_expands("cn[0-3,6-7]", "cn0 cn1 cn2 cn3 cn6 cn7");
	assert_expands("b,a a\tcn[2,1],\n", "b a a cn2 cn1");
	assert_expands("cn[08-10],n[9-10]", "cn08 cn09 cn10 n9 n10");
	assert_expands("r[1-2]n[01-02]", "r1n01 r1n02 r2n01 r2n02");
	assert_expands("cn[1-2]-ib,[7-8]", "cn1-ib cn2-ib 7 8");
	assert_expands("cn1[9-10],x[1-2][0-1]", "cn19 cn110 x10 x11 x20 x21");
	assert_expands("", "");
}

TEST(neighbours_are_written_as_ranges)
{
	assert_compacts("cn0,cn1,cn2,cn3,cn6,cn7", "cn[0-3,6-7]");
	assert_compacts("cn9,cn10", "cn[9-10]");
	assert_compacts("cn[1-5000]", "cn[1-5000]");
	assert_compacts("cn[098-1001]", "cn[098-1001]");
	assert_compacts("cn9,cn010,cn09,cn10", "cn[9,010,09-10]");
	assert_compacts("cn[5],login,cn,cn3,cn3", "cn5,login,cn,cn[3,3]");
	assert_compacts("r[1-2]n[01-04]", "r1n[01-04],r2n[01-04]");
	assert_compacts("node-1[01-02],node-103", "node-[101-103]");
	assert_compacts("n12345678901234567890,n12345678901234567891",
			"n12[345678901234567890-345678901234567891]");
}

TEST(padding_is_part_of_a_name)
{
	AUTO(hostlist) list = parse("cn[01-12],cn1");

	assert_int_equal(hostlist_find(list, "cn01"), 0);
	assert_int_equal(hostlist_find(list, "cn1"), 12);
	assert_int_equal(hostlist_find(list, "cn001"), -ENOENT);
	assert_int_equal(hostlist_find(list, "cn"), -ENOENT);
}

TEST(sorting_goes_by_prefix_then_number)
{
	AUTO(hostlist) list = parse("gpu1,cn[10-20],cn2,cn,cn[8-12],cn,cn15");

	hostlist_sort_unique(list);
	assert_format(list, "cn,cn[2,8-20],gpu1");
}

TEST(mistakes_are_explained)
{
	assert_refused("cn[1-3", EINVAL, "invalid host list \"cn[1-3\": a [ has no ]");
	assert_refused("cn1]", EINVAL, "a ] has no [");
	assert_refused("cn[5-3]", EINVAL, "5-3 runs backwards");
	assert_refused("cn[1-2-3]", EINVAL, "two ends");
	assert_refused("cn[]", EINVAL, "numbers and ranges");
	assert_refused("cn[1,]", EINVAL, "numbers and ranges");
	assert_refused("cn[a-c]", EINVAL, "numbers and ranges");
	assert_refused("cn[[1]]", EINVAL, "numbers and ranges");
	assert_refused("cn[99999999999999999999]", EINVAL, "more than 18 digits");
}

TEST(the_longest_name_fits_and_no_longer_one)
{
	AUTO_FREE char *longest = xasprintf("%0*dx[9-10]", HOST_NAME_SIZE - 4, 0);
	AUTO_FREE char *longer = xasprintf("x%s", longest);
	AUTO(hostlist) list = parse(longest);
	char name[HOST_NAME_SIZE];

	assert_int_equal(strlen(hostlist_name(list, 1, name)), HOST_NAME_SIZE - 1);
	assert_refused(longer, EINVAL, "longer than 127");
	assert_int_equal(hostlist_find(list, longer), -ENOENT);
}

TEST(too_many_names_are_refused)
{
	AUTO(hostlist) most = parse("a[1-1048576]");

	assert_int_equal(hostlist_find(most, "a1048576"), HOSTLIST_MAX_NAMES - 1);
	assert_refused("a[1-1048576],b", E2BIG, "more than 1048576 names");
	assert_refused("a[0-999999999]", E2BIG, "names");
	assert_refused("a[0-99999]b[0-99999]", E2BIG, "names");
	assert_refused("a[0-65535]b[0-65535]c[0-65535]d[0-65535]", E2BIG, "names");
	assert_refused("a[0-999999]b", E2BIG, "ranges");
}

struct model {
	char names[MODEL_SIZE][32];
	uint32_t count;
};

/* Makes terms whose names often touch, overlap, gain a digit or differ only in padding. */
static struct hostlist *generate(uint64_t *seed, struct model *model)
{
	static const char *const prefixes[] = {"cn", "cn1", "cn0", "r2n", ""};
	static const uint32_t starts[] = {0, 5, 95};
	AUTO_BUFFER struct buffer expression = {0};

	model->count = 0;
	for (uint32_t terms = test_random(seed, 12); terms; terms--) {
		const char *prefix = prefixes[test_random(seed, ARRAY_SIZE(prefixes))];
		const char *suffix = test_random(seed, 8) ? "" : "-ib";
		uint32_t first =
			starts[test_random(seed, ARRAY_SIZE(starts))] + test_random(seed, 8);
		uint32_t last = first + test_random(seed, 12);
		int width = 1 + (int)test_random(seed, 3);

		buffer_printf(&expression, "%s[%0*u-%u]%s,", prefix, width, first, last, suffix);
		for (uint32_t number = first; number <= last; number++)
			sprintf(model->names[model->count++], "%s%0*u%s", prefix, width, number,
				suffix);
	}
	return parse(buffer_text(&expression));
}

static int model_find(const struct model *model, const char *name)
{
	for (uint32_t i = 0; i < model->count; i++)
		if (strcmp(model->names[i], name) == 0)
			return (int)i;
	return -ENOENT;
}

static void assert_matches(const struct hostlist *list, const struct model *model)
{
	char name[HOST_NAME_SIZE];

	assert_int_equal(hostlist_count(list), model->count);
	for (uint32_t i = 0; i < model->count; i++) {
		assert_string_equal(hostlist_name(list, i, name), model->names[i]);
		assert_int_equal(hostlist_find(list, name), model_find(model, name));
	}
}

TEST(any_list_has_one_expression_that_gives_it_back)
{
	AUTO_FREE struct model *model = NEW(struct model);

	for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
		AUTO(hostlist) list = generate(&seed, model);
		AUTO_FREE char *text = hostlist_format(list);
		AUTO(hostlist) again = parse(text);
		AUTO(hostlist) appended = hostlist_create();

		assert_matches(list, model);
		assert_matches(again, model);
		for (uint32_t i = 0; i < model->count; i++)
			hostlist_append(appended, model->names[i]);
		assert_format(appended, text);
	}
}

TEST(sorting_any_list_keeps_each_name_once)
{
	AUTO_FREE struct model *model = NEW(struct model);
	char name[HOST_NAME_SIZE];

	for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
		AUTO(hostlist) list = generate(&seed, model);
		uint32_t distinct = 0;

		hostlist_sort_unique(list);
		for (uint32_t i = 0; i < model->count; i++) {
			int index = hostlist_find(list, model->names[i]);

			assert_true(index >= 0);
			assert_string_equal(hostlist_name(list, index, name), model->names[i]);
			distinct += model_find(model, name) == (int)i;
		}
		assert_int_equal(hostlist_count(list), distinct);
	}
}

TEST(marking_and_selecting_agree_with_finding_each_name)
{
	AUTO_FREE struct model *model = NEW(struct model);
	char name[HOST_NAME_SIZE], expected[HOST_NAME_SIZE];

	for (uint64_t round = 0, seed = 3; round < ROUNDS; round++) {
		AUTO(hostlist) all = generate(&seed, model);
		AUTO(hostlist) some = generate(&seed, model);

		hostlist_sort_unique(all);
		AUTO(bitmap) marked = bitmap_create(hostlist_count(all));
		AUTO(bitmap) found = bitmap_copy(marked);
		uint32_t missing = model->count, position = 0;

		for (uint32_t i = 0; i < model->count; i++) {
			int index = hostlist_find(all, model->names[i]);

			if (index >= 0)
				bitmap_set(found, index);
			else
				missing = MIN(missing, i);
		}
		assert_int_equal(hostlist_mark(all, some, marked), missing);
		assert_true(bitmap_is_subset(marked, found) && bitmap_is_subset(found, marked));
		AUTO(hostlist) selected = hostlist_select(all, marked);

		BITMAP_FOR_EACH(index, marked)
			assert_string_equal(hostlist_name(selected, position++, name),
					    hostlist_name(all, index, expected));
		assert_int_equal(hostlist_count(selected), position);
	}
}

TEST(any_text_is_refused_or_survives_a_round_trip)
{
	static const char alphabet[] = "ab0019[[]]-, ";

	for (uint64_t round = 0, seed = 4; round < 100 * ROUNDS; round++) {
		AUTO(hostlist) list = NULL;
		char text[12] = "";

		for (size_t i = 0; i + 1 < sizeof(text); i++)
			text[i] = alphabet[test_random(&seed, sizeof(alphabet))];
		if (hostlist_parse(text, &list, NULL) < 0)
			continue;
		AUTO_FREE char *compact = hostlist_format(list);

		assert_compacts(compact, compact);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expressions_expand_in_order),
		cmocka_unit_test(neighbours_are_written_as_ranges),
		cmocka_unit_test(padding_is_part_of_a_name),
		cmocka_unit_test(sorting_goes_by_prefix_then_number),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(the_longest_name_fits_and_no_longer_one),
		cmocka_unit_test(too_many_names_are_refused),
		cmocka_unit_test(any_list_has_one_expression_that_gives_it_back),
		cmocka_unit_test(sorting_any_list_keeps_each_name_once),
		cmocka_unit_test(marking_and_selecting_agree_with_finding_each_name),
		cmocka_unit_test(any_text_is_refused_or_survives_a_round_trip),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
