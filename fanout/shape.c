/* The tree's shape. */
#include "fanout/shape.h"

uint32_t shape_child_count(struct range below, uint32_t width)
{
	return MIN(below.end - below.first, width);
}

struct range shape_child(struct range below, uint32_t width, uint32_t child)
{
	uint64_t size = below.end - below.first, count = shape_child_count(below, width);

	return (struct range){
		.first = below.first + size * child / count,
		.end = below.first + size * (child + 1) / count,
	};
}
