/* A binary heap of timers. Those with equal deadlines keep the order in which they started. */
#include "base/io/timers.h"

static bool is_before(const struct loop_timer *a, const struct loop_timer *b)
{
	return a->deadline != b->deadline ? a->deadline < b->deadline : a->order < b->order;
}

static void put(struct timers *timers, size_t place, struct loop_timer *timer)
{
	timers->heap[place] = timer;
	timer->place = place;
}

/* Puts `timer` in the hole at `place`, or as far above or below it as its deadline requires. */
static void settle(struct timers *timers, size_t place, struct loop_timer *timer)
{
	struct loop_timer **heap = timers->heap;

	for (; place > 1 && is_before(timer, heap[place / 2]); place /= 2)
		put(timers, place, heap[place / 2]);
	for (size_t child; (child = 2 * place) <= timers->count; place = child) {
		if (child < timers->count && is_before(heap[child + 1], heap[child]))
			child++;
		if (!is_before(heap[child], timer))
			break;
		put(timers, place, heap[child]);
	}
	put(timers, place, timer);
}

void timers_release(struct timers *timers)
{
	free(timers->heap);
	*timers = (struct timers){0};
}

void timers_add(struct timers *timers, struct loop_timer *timer)
{
	RESERVE(timers->heap, timers->capacity, timers->count + 2);
	settle(timers, ++timers->count, timer);
}

void timers_remove(struct timers *timers, struct loop_timer *timer)
{
	struct loop_timer *last = timers->heap[timers->count--];

	if (last != timer)
		settle(timers, timer->place, last);
	timer->place = 0;
}

struct loop_timer *timers_first(const struct timers *timers)
{
	return timers->count ? timers->heap[1] : NULL;
}
