/* A binary heap of alarms that know their places in it. */
#include "ctl/core/support/agenda.h"

void agenda_release(struct agenda *agenda)
{
	free(agenda->heap);
	*agenda = (struct agenda){0};
}

static void put(struct agenda *agenda, struct alarm *alarm, size_t place)
{
	agenda->heap[place] = alarm;
	alarm->place = place;
}

/* Moves the hole at `place` to where `alarm` belongs, and fills it. */
static void settle(struct agenda *agenda, struct alarm *alarm, size_t place)
{
	struct alarm **heap = agenda->heap;

	for (; place > 1 && heap[place / 2]->at > alarm->at; place /= 2)
		put(agenda, heap[place / 2], place);
	for (size_t child; (child = 2 * place) <= agenda->count; place = child) {
		if (child < agenda->count && heap[child + 1]->at < heap[child]->at)
			child++;
		if (heap[child]->at >= alarm->at)
			break;
		put(agenda, heap[child], place);
	}
	put(agenda, alarm, place);
}

void agenda_set(struct agenda *agenda, struct alarm *alarm, int64_t at)
{
	alarm->at = at;
	if (at != NEVER) {
		RESERVE(agenda->heap, agenda->capacity, agenda->count + 2);
		settle(agenda, alarm, alarm->place ? alarm->place : ++agenda->count);
	} else if (alarm->place) {
		struct alarm *last = agenda->heap[agenda->count--];

		if (last != alarm)
			settle(agenda, last, alarm->place);
		alarm->place = 0;
	}
}

int64_t agenda_next(const struct agenda *agenda)
{
	return agenda->count ? agenda->heap[1]->at : NEVER;
}

struct alarm *agenda_take_due(struct agenda *agenda, int64_t now)
{
	if (agenda_next(agenda) > now)
		return NULL;
	struct alarm *alarm = agenda->heap[1];

	agenda_set(agenda, alarm, NEVER);
	return alarm;
}
