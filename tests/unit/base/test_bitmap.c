/* Bitmaps, with an eye on the edges of their words. */
#include "base/set/bitmap.h"

#include "tests/unit/unit.h"

static struct bitmap *with_range(uint32_t size, uint32_t first, uint32_t count)
{
	struct bitmap *bitmap = bitmap_create(size);

	bitmap_set_range(bitmap, first, count);
	return bitmap;
}

TEST(an_empty_bitmap_has_nothing_to_find)
{
	AUTO(bitmap) bitmap = bitmap_create(0);

	assert_int_equal(bitmap_count(bitmap), 0);
	assert_int_equal(bitmap_next(bitmap, 0), -1);
	assert_int_equal(bitmap_next_clear(bitmap, 0), 0);
}

TEST(set_bits_are_visited_in_order)
{
	static const int bits[] = {0, 63, 64, 191};
	AUTO(bitmap) bitmap = bitmap_create(192);
	size_t visited = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		bitmap_set(bitmap, bits[i]);
	bitmap_set(bitmap, 100);
	bitmap_clear(bitmap, 100);
	BITMAP_FOR_EACH(bit, bitmap)
		assert_int_equal(bit, bits[visited++]);
	assert_int_equal(visited, ARRAY_SIZE(bits));
}

TEST(every_range_sets_exactly_its_bits)
{
	enum { SIZE = 130 };

	for (uint32_t first = 0; first < SIZE; first++) {
		for (uint32_t end = first + 1; end <= SIZE; end++) {
			AUTO(bitmap) bitmap = with_range(SIZE, first, end - first);

			assert_int_equal(bitmap_count(bitmap), end - first);
			assert_int_equal(bitmap_next(bitmap, 0), first);
			assert_int_equal(bitmap_next_clear(bitmap, first), end);
			assert_true(bitmap_test(bitmap, end - 1));
		}
	}
}

TEST(sets_combine_and_compare)
{
	AUTO(bitmap) low = with_range(200, 0, 100);
	AUTO(bitmap) high = with_range(200, 70, 130);
	AUTO(bitmap) either = bitmap_copy(low);
	AUTO(bitmap) both = bitmap_copy(low);

	bitmap_or(either, high);
	bitmap_and(both, high);
	assert_int_equal(bitmap_count(either), bitmap_size(either));
	assert_int_equal(bitmap_count(both), 30);
	assert_true(bitmap_is_subset(both, low));
	assert_false(bitmap_is_subset(low, both));
	assert_true(bitmap_intersects(low, high));
	bitmap_subtract(low, high);
	assert_int_equal(bitmap_count(low), 70);
	assert_false(bitmap_intersects(low, high));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_empty_bitmap_has_nothing_to_find),
		cmocka_unit_test(set_bits_are_visited_in_order),
		cmocka_unit_test(every_range_sets_exactly_its_bits),
		cmocka_unit_test(sets_combine_and_compare),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
