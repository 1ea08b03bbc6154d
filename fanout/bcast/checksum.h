/* A check, at the speed of memory, that a file still holds what it did. It is no defence. */
#pragma once

#include "base/util.h"

/* Files are read and checked in blocks that stay in a core's cache. The last may be shorter. */
#define BCAST_BLOCK_SIZE (256 * KIB)

uint64_t checksum_of_block(struct bytes block);
/* A file's checksum starts at 0, and takes in those of its blocks in turn. */
uint64_t checksum_extend(uint64_t checksum, uint64_t of_block);
