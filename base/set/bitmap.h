/* A set of small numbers, of a size fixed when it is made. Operands have the same size. */
#pragma once

#include "base/util.h"

struct bitmap;

struct bitmap *bitmap_create(uint32_t size);
struct bitmap *bitmap_copy(const struct bitmap *bitmap);
void bitmap_destroy(struct bitmap *bitmap);
DEFINE_AUTO(bitmap)

uint32_t bitmap_size(const struct bitmap *bitmap);
void bitmap_set(struct bitmap *bitmap, uint32_t bit);
void bitmap_set_range(struct bitmap *bitmap, uint32_t first, uint32_t count);
void bitmap_clear(struct bitmap *bitmap, uint32_t bit);
bool bitmap_test(const struct bitmap *bitmap, uint32_t bit);
uint32_t bitmap_count(const struct bitmap *bitmap);

/* The first set bit at or after `from`, or -1. */
int bitmap_next(const struct bitmap *bitmap, uint32_t from);
#define BITMAP_FOR_EACH(bit, bitmap) \
	for (int(bit) = bitmap_next(bitmap, 0); (bit) >= 0; (bit) = bitmap_next(bitmap, (bit) + 1))
/* The first clear bit at or after `from`, or the size. */
uint32_t bitmap_next_clear(const struct bitmap *bitmap, uint32_t from);

void bitmap_or(struct bitmap *into, const struct bitmap *other);
void bitmap_and(struct bitmap *into, const struct bitmap *other);
void bitmap_subtract(struct bitmap *into, const struct bitmap *other);
bool bitmap_intersects(const struct bitmap *a, const struct bitmap *b);
bool bitmap_is_subset(const struct bitmap *part, const struct bitmap *whole);
