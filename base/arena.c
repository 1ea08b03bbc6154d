/* Hands out the bytes of one block after another, each as large as all before it, up to a limit. */
#include "base/arena.h"

#include <sys/mman.h>

enum { SMALLEST_BLOCK = 4 * KIB, HUGE_PAGE = 2 * MIB };

struct arena_block {
	struct arena_block *previous;
	uint64_t bytes[];
};

void arena_release(struct arena *arena)
{
	for (struct arena_block *block; (block = arena->blocks); free(block))
		arena->blocks = block->previous;
	*arena = (struct arena){0};
}

/* Huge pages spare a large arena thousands of page faults. */
static struct arena_block *make_block(size_t size)
{
	void *block;

	if (size < HUGE_PAGE || posix_memalign(&block, HUGE_PAGE, size) != 0)
		return xmalloc(size);
	madvise(block, size, MADV_HUGEPAGE);
	return block;
}

void *arena_take(struct arena *arena, size_t size)
{
	size = roundup(size ?: 1, sizeof(uint64_t));
	if (size > arena->room) {
		size_t room = MAX(size, MIN(arena->total + SMALLEST_BLOCK,
					    HUGE_PAGE - sizeof(struct arena_block)));
		struct arena_block *block = make_block(sizeof(*block) + room);

		block->previous = arena->blocks;
		*arena = (struct arena){block, (char *)block->bytes, room, arena->total + room};
	}
	arena->room -= size;
	arena->next += size;
	return arena->next - size;
}
