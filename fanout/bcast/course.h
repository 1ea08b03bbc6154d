/* Which way a broadcast's data takes, and in what pieces. Deciding only. */
#pragma once

#include "base/util.h"

/* The most of a broadcast that is on its way at once, and so that a node may have to keep. */
#define BCAST_WINDOW (8 * MIB)

enum course_kind {
	COURSE_SHARED, /* the tree that brought the offer */
	COURSE_SINGLE, /* one strand: with a width of 1, a chain */
	COURSE_PAIR,   /* two, which take the chunks in turn */
};

struct course_facts {
	uint64_t bytes;
	uint32_t nodes;	     /* that want them */
	uint32_t tree_width; /* of the tree that brought the offer */
	bool must_share;
	uint32_t fanout, chunk_size; /* as the user has chosen, or 0 */
};

struct course {
	enum course_kind kind;
	uint32_t width, chunk_size;
};

struct course course_choose(const struct course_facts *facts);
