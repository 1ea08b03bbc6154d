/* Sets of small numbers as arrays of words. Bits beyond a bitmap's size are always clear. */
#include "base/set/bitmap.h"

#include <assert.h>
#include <limits.h>

enum { WORD_BITS = 64 };

struct bitmap {
	uint32_t size, word_count;
	uint64_t words[];
};

static size_t bytes_for(uint32_t word_count)
{
	return sizeof(struct bitmap) + word_count * sizeof(uint64_t);
}

static uint64_t mask_of(uint32_t bit)
{
	return UINT64_C(1) << bit % WORD_BITS;
}

struct bitmap *bitmap_create(uint32_t size)
{
	assert(size <= INT_MAX);
	uint32_t word_count = (size + WORD_BITS - 1) / WORD_BITS;
	struct bitmap *bitmap = xcalloc(1, bytes_for(word_count));

	bitmap->size = size;
	bitmap->word_count = word_count;
	return bitmap;
}

struct bitmap *bitmap_copy(const struct bitmap *bitmap)
{
	return xmemdup(bitmap, bytes_for(bitmap->word_count));
}

void bitmap_destroy(struct bitmap *bitmap)
{
	free(bitmap);
}

uint32_t bitmap_size(const struct bitmap *bitmap)
{
	return bitmap->size;
}

void bitmap_set(struct bitmap *bitmap, uint32_t bit)
{
	assert(bit < bitmap->size);
	bitmap->words[bit / WORD_BITS] |= mask_of(bit);
}

void bitmap_set_range(struct bitmap *bitmap, uint32_t first, uint32_t count)
{
	assert(first <= bitmap->size && count <= bitmap->size - first);
	while (count) {
		uint32_t shift = first % WORD_BITS;
		uint32_t width = MIN(count, WORD_BITS - shift);

		bitmap->words[first / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - width) << shift;
		first += width;
		count -= width;
	}
}

void bitmap_clear(struct bitmap *bitmap, uint32_t bit)
{
	assert(bit < bitmap->size);
	bitmap->words[bit / WORD_BITS] &= ~mask_of(bit);
}

bool bitmap_test(const struct bitmap *bitmap, uint32_t bit)
{
	assert(bit < bitmap->size);
	return bitmap->words[bit / WORD_BITS] & mask_of(bit);
}

uint32_t bitmap_count(const struct bitmap *bitmap)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < bitmap->word_count; i++)
		count += __builtin_popcountll(bitmap->words[i]);
	return count;
}

/* The first bit at or after `from` that is not as in `skipped`, or the size. */
static uint32_t scan(const struct bitmap *bitmap, uint32_t from, uint64_t skipped)
{
	uint64_t wanted = UINT64_MAX << from % WORD_BITS;

	for (uint32_t i = from / WORD_BITS; i < bitmap->word_count; i++) {
		uint64_t found = (bitmap->words[i] ^ skipped) & wanted;

		if (found)
			return MIN(i * WORD_BITS + __builtin_ctzll(found), bitmap->size);
		wanted = UINT64_MAX;
	}
	return bitmap->size;
}

int bitmap_next(const struct bitmap *bitmap, uint32_t from)
{
	uint32_t bit = scan(bitmap, from, 0);

	return bit < bitmap->size ? (int)bit : -1;
}

uint32_t bitmap_next_clear(const struct bitmap *bitmap, uint32_t from)
{
	return scan(bitmap, from, UINT64_MAX);
}

void bitmap_or(struct bitmap *into, const struct bitmap *other)
{
	assert(into->size == other->size);
	for (uint32_t i = 0; i < into->word_count; i++)
		into->words[i] |= other->words[i];
}

void bitmap_and(struct bitmap *into, const struct bitmap *other)
{
	assert(into->size == other->size);
	for (uint32_t i = 0; i < into->word_count; i++)
		into->words[i] &= other->words[i];
}

void bitmap_subtract(struct bitmap *into, const struct bitmap *other)
{
	assert(into->size == other->size);
	for (uint32_t i = 0; i < into->word_count; i++)
		into->words[i] &= ~other->words[i];
}

bool bitmap_intersects(const struct bitmap *a, const struct bitmap *b)
{
	assert(a->size == b->size);
	for (uint32_t i = 0; i < a->word_count; i++)
		if (a->words[i] & b->words[i])
			return true;
	return false;
}

bool bitmap_is_subset(const struct bitmap *part, const struct bitmap *whole)
{
	assert(part->size == whole->size);
	for (uint32_t i = 0; i < part->word_count; i++)
		if (part->words[i] & ~whole->words[i])
			return false;
	return true;
}
