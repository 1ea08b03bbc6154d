/* Checksums by XXH3, compiled in so that no command has to load it. */
#include "fanout/bcast/checksum.h"

#include <endian.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_of_block(struct bytes block)
{
	return XXH3_64bits(block.data, block.size);
}

uint64_t checksum_extend(uint64_t checksum, uint64_t of_block)
{
	uint64_t both[] = {htole64(checksum), htole64(of_block)};

	return checksum_of_block((struct bytes){(const uint8_t *)both, sizeof(both)});
}
