/* Deals tasks to nodes, in time that does not depend on the number of tasks. */
#include "ctl/sched/fit/layout.h"

/* How many more tasks a node takes in one phase of dealing. */
typedef uint32_t room_on(const struct need *need, const struct offer *offer);

static uint32_t task_limit(const struct need *need, const struct offer *offer)
{
	return MIN(need->tasks_per_node, offer->most_tasks ?: UINT32_MAX);
}

uint32_t layout_capacity(const struct need *need, const struct offer *offer)
{
	uint32_t capacity = task_limit(need, offer);

	if (!need->overcommit || offer->cpus == 0)
		capacity = MIN(capacity, offer->cpus / need->cpus_per_task);
	if (need->bundle)
		capacity -= capacity % need->bundle;
	return need->tasks || capacity == need->tasks_per_node ? capacity : 0;
}

static uint32_t room_within_cpus(const struct need *need, const struct offer *offer)
{
	return MIN(MAX(offer->cpus / need->cpus_per_task, 1), task_limit(need, offer)) -
	       offer->tasks;
}

static uint32_t room_within_limit(const struct need *need, const struct offer *offer)
{
	return task_limit(need, offer) - offer->tasks;
}

static uint64_t dealt_in(uint32_t rounds, const struct need *need, const struct offer *offers,
			 size_t count, room_on *room)
{
	uint64_t dealt = 0;

	for (size_t i = 0; i < count; i++)
		dealt += MIN(room(need, &offers[i]), rounds);
	return dealt;
}

/* Deals `tasks` one at a time round the nodes that have room, and returns how many are left. */
static uint32_t deal(uint32_t tasks, const struct need *need, struct offer *offers, size_t count,
		     room_on *room)
{
	uint32_t rounds = 0, most = MIN(tasks, need->tasks_per_node);

	while (rounds < most) {
		uint32_t middle = most - (most - rounds) / 2;

		if (dealt_in(middle, need, offers, count, room) <= tasks)
			rounds = middle;
		else
			most = middle - 1;
	}
	tasks -= dealt_in(rounds, need, offers, count, room);
	for (size_t i = 0; i < count; i++) {
		uint32_t space = room(need, &offers[i]);
		uint32_t extra = tasks > 0 && space > rounds;

		offers[i].tasks += MIN(space, rounds) + extra;
		tasks -= extra;
	}
	return tasks;
}

/* Gives each node what it gets whatever the layout, and returns how many tasks are left. */
static uint32_t deal_first(const struct need *need, struct offer *offers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		offers[i].tasks = need->tasks ? 1 : need->tasks_per_node;
	return need->tasks ? need->tasks - count : 0;
}

void layout_balance(const struct need *need, struct offer *offers, size_t count)
{
	uint32_t left = deal_first(need, offers, count);

	if (left)
		left = deal(left, need, offers, count, room_within_cpus);
	if (left)
		deal(left, need, offers, count, room_within_limit);
}

void layout_planes(const struct need *need, struct offer *offers, size_t count)
{
	uint32_t left = deal_first(need, offers, count);

	for (uint64_t filled = need->plane_size; left; filled += need->plane_size) {
		for (size_t i = 0; i < count; i++) {
			uint32_t more = MIN(left, MIN(filled, task_limit(need, &offers[i])) -
							  offers[i].tasks);

			offers[i].tasks += more;
			left -= more;
		}
	}
}

void layout_pack(const struct need *need, struct offer *offers, size_t count)
{
	uint32_t left = deal_first(need, offers, count);

	for (size_t i = 0; i < count && left; i++) {
		uint32_t more = MIN(left, layout_capacity(need, &offers[i]) - 1);

		offers[i].tasks += more;
		left -= more;
	}
}

static uint32_t gpus_at_level(const struct need *need, const struct offer *offer, uint32_t level)
{
	uint32_t least = MAX(offer->least_gpus, need_gpus_for_tasks(need, offer->tasks));

	return MAX(least, MIN(offer->gpus, level));
}

static uint64_t sum_at_level(const struct need *need, const struct offer *offers, size_t count,
			     uint32_t level)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += gpus_at_level(need, &offers[i], level);
	return sum;
}

void layout_gpus(const struct need *need, struct offer *offers, size_t count)
{
	uint32_t total = need->gpus.total, level = 0, most = total;

	while (level < most) {
		uint32_t middle = most - (most - level) / 2;

		if (sum_at_level(need, offers, count, middle) <= total)
			level = middle;
		else
			most = middle - 1;
	}
	uint64_t sum = sum_at_level(need, offers, count, level);

	for (size_t i = 0; i < count; i++) {
		uint32_t gpus = gpus_at_level(need, &offers[i], level);
		bool extra = sum < total && gpus_at_level(need, &offers[i], level + 1) > gpus;

		offers[i].gpus = gpus + extra;
		sum += extra;
	}
}

uint32_t layout_cpus(const struct need *need, const struct offer *offer)
{
	return MIN((uint64_t)offer->tasks * need->cpus_per_task, offer->cpus);
}
