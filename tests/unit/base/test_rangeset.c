/* Range sets against a plain array, and runs. */
#include <errno.h>

#include "base/set/rangeset.h"
#include "base/set/runs.h"
#include "tests/unit/unit.h"

enum { BOUND = 64 };

static void add_at_random(struct rangeset *set, bool *plain, uint64_t *seed)
{
	uint32_t first = test_random(seed, BOUND), length = test_random(seed, 8);
	struct range range = {first, MIN(first + length, BOUND)};
	bool grows = false;

	for (uint32_t number = range.first; number < range.end; number++) {
		grows |= !plain[number];
		plain[number] = true;
	}
	assert_int_equal(rangeset_add_range(set, range), grows);
}

TEST(adding_and_subtracting_agree_with_a_plain_array)
{
	for (uint64_t round = 0; round < 500; round++) {
		AUTO_RANGESET struct rangeset a = {0}, b = {0};
		bool in_a[BOUND] = {0}, in_b[BOUND] = {0};
		uint64_t seed = round;
		uint32_t size = 0;
		struct rangeset view;
		size_t count;

		for (int i = 0; i < 10; i++) {
			add_at_random(&a, in_a, &seed);
			add_at_random(&b, in_b, &seed);
		}
		rangeset_subtract(&a, &b);
		for (uint32_t number = 0; number < BOUND; number++) {
			assert_int_equal(rangeset_contains(&a, number),
					 in_a[number] && !in_b[number]);
			size += in_a[number] && !in_b[number];
		}
		assert_int_equal(rangeset_size(&a), size);
		uint32_t *words = rangeset_words(&b, &count);

		assert_int_equal(rangeset_view(&view, words, count, BOUND), 0);
	}
}

TEST(a_set_is_written_as_ranges)
{
	AUTO_RANGESET struct rangeset set = {0};

	rangeset_add(&set, 7);
	rangeset_add_range(&set, (struct range){0, 3});
	rangeset_add(&set, 3);
	AUTO_FREE char *text = rangeset_format(&set);

	assert_string_equal(text, "0-3,7");
}

TEST(malformed_words_are_refused)
{
	struct rangeset set;
	struct runs runs;

	assert_int_equal(rangeset_view(&set, (uint32_t[]){1}, 1, 9), -EINVAL);
	assert_int_equal(rangeset_view(&set, (uint32_t[]){3, 3}, 2, 9), -EINVAL);
	assert_int_equal(rangeset_view(&set, (uint32_t[]){4, 6, 1, 2}, 4, 9), -EINVAL);
	assert_int_equal(rangeset_view(&set, (uint32_t[]){0, 10}, 2, 9), -EINVAL);
	assert_int_equal(runs_view(&runs, (uint32_t[]){4, 2}, 2, 3), -EINVAL);
	assert_int_equal(runs_view(&runs, (uint32_t[]){UINT32_MAX, 3}, 2, 3), -EINVAL);
	assert_int_equal(runs_view(&runs, (uint32_t[]){4, 3}, 2, 3), 0);
}

TEST(runs_give_each_node_its_ranks)
{
	AUTO_RUNS struct runs tasks = {0};

	runs_append(&tasks, 4);
	runs_append(&tasks, 4);
	runs_append(&tasks, 3);
	AUTO_FREE char *text = runs_format(&tasks);

	assert_string_equal(text, "4(x2),3");
	assert_int_equal(runs_length(&tasks), 3);
	assert_int_equal(runs_sum(&tasks), 11);
	assert_int_equal(runs_value(&tasks, 2), 3);
	assert_int_equal(runs_sum_before(&tasks, 2), 8);
	assert_int_equal(runs_index_of(&tasks, 7), 1);
	assert_int_equal(runs_index_of(&tasks, 8), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(adding_and_subtracting_agree_with_a_plain_array),
		cmocka_unit_test(a_set_is_written_as_ranges),
		cmocka_unit_test(malformed_words_are_refused),
		cmocka_unit_test(runs_give_each_node_its_ranks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
