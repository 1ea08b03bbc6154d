/* A check, at the speed of memory, that a file still holds what it did. It is no defence. */
#pragma once

#include "base/util.h"

/* Files are read and checked in blocks of this size, but for the last. */
#define BCAST_BLOCK_SIZE MIB

uint64_t checksum_of_block(struct bytes block);
/* A file's checksum starts at 0, and takes in those of its blocks in turn. */
uint64_t checksum_extend(uint64_t checksum, uint64_t of_block);
