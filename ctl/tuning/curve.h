/* A tree's time against its width: where to measure it, and what to make of the measurements. */
#pragma once

#include "base/set/rangeset.h"

/* With fewer rounds than this, chance alone parts the quartiles of two widths too often. */
enum { CURVE_ROUNDS_FOR_ADVICE = 9 };

struct quartiles {
	int64_t low, median, high;
};

struct curve_point {
	uint32_t width;
	struct quartiles time;
};

/* Sorts the samples, of which there is at least one. */
struct quartiles quartiles_of(int64_t *samples, size_t count);

/* Adds the widths that are worth trying beside `current`. */
void curve_choose_widths(uint32_t node_count, uint32_t current, struct rangeset *widths);

/* `current` unless another is clearly faster. The points ascend in width, and one is its own. */
uint32_t curve_recommend(const struct curve_point *points, size_t count, uint32_t current);
