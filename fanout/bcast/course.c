/*
 * A tree of width w sends everything w times over its busiest links. A chain and a pair of trees
 * send it once, and lose only the time in which the first chunk reaches the last node.
 */
#include "fanout/bcast/course.h"

#include "fanout/bcast/chunk.h"

/* What a fast link carries in the time that it takes to call one more node. */
#define CALL_COST (512 * KIB)
/* Below this, system calls cost more than the shorter wait saves. */
#define SMALLEST_CHOSEN (16 * KIB)
enum {
	FILL_FRACTION = 32, /* of the whole time, which filling the pipeline may take */
	LONGEST_CHAIN = 32, /* that the window can keep full of the largest chunks */
};

static struct course choose_shape(const struct course_facts *facts)
{
	uint64_t calls = (uint64_t)facts->nodes * CALL_COST;

	if (facts->fanout && !facts->must_share)
		return (struct course){COURSE_SINGLE, facts->fanout, 0};
	if (facts->must_share || facts->bytes <= CALL_COST / facts->tree_width)
		return (struct course){COURSE_SHARED, facts->tree_width, 0};
	/* A chain has half the connections of a pair, and crosses each switch once. */
	if (facts->nodes <= 2 ||
	    (facts->nodes <= LONGEST_CHAIN && calls <= facts->bytes / FILL_FRACTION))
		return (struct course){COURSE_SINGLE, 1, 0};
	return (struct course){COURSE_PAIR, 2, 0};
}

/* How many chunks' time passes before the last node has its first. */
static uint64_t fill_time(uint32_t nodes, uint32_t width)
{
	uint64_t time = MIN(width, nodes);

	if (width == 1)
		return nodes;
	for (uint64_t reached = width; reached < nodes; reached = (reached + 1) * width)
		time += width;
	return time;
}

struct course course_choose(const struct course_facts *facts)
{
	struct course course = choose_shape(facts);
	uint64_t filling = MIN(facts->bytes / FILL_FRACTION, BCAST_WINDOW / 2);
	uint64_t wanted =
		MAX(filling / fill_time(MAX(facts->nodes, 1), course.width), SMALLEST_CHOSEN);

	if (facts->chunk_size)
		wanted = facts->chunk_size;
	course.chunk_size = CHUNK_LARGEST;
	while (course.chunk_size > MAX(wanted, CHUNK_SMALLEST))
		course.chunk_size /= 2;
	return course;
}
