/* Counts and chooses CPUs by ranges, so that the usual need costs the same on a node of any size.
 */
#include "ctl/sched/fit/cpus.h"

enum { ALL_CPUS = UINT16_MAX + 1 };

/* A stock as one need sees it. The sizes are in CPUs. */
struct view {
	const struct need *need;
	uint32_t core, socket;
	uint32_t threads;     /* that are usable, of each core */
	uint32_t grain;	      /* what is had whole or not at all */
	struct rangeset free; /* borrows the stock's whole, or else `rest` */
	struct rangeset rest;
};

struct socket {
	uint32_t room;	/* for further usable CPUs */
	uint32_t count; /* that it is to give */
};

static void view_release(struct view *view)
{
	rangeset_release(&view->rest);
}
#define AUTO_VIEW __attribute__((cleanup(view_release)))

static bool minds_sockets(const struct need *need)
{
	return need->shape.sockets || need->shape.cores || need->shape.tasks_per_socket;
}

static struct view measure(const struct need *need, const struct conf_node *node)
{
	struct view view = {.need = need, .socket = MAX(node->cpus / node->sockets, 1)};
	uint64_t for_tasks = (uint64_t)need->shape.tasks_per_core * need->cpus_per_task;

	view.core = MAX(view.socket / node->cores_per_socket, 1);
	view.threads = MIN(view.core, need->shape.threads ?: view.core);
	view.threads = MIN(view.threads, for_tasks ?: view.core);
	return view;
}

static void add_widened(struct rangeset *set, const struct rangeset *other, uint32_t grain)
{
	for (size_t i = 0; i < other->count; i++)
		rangeset_add_range(set, (struct range){other->ranges[i].first / grain * grain,
						       roundup(other->ranges[i].end, grain)});
}

static struct view look_at(const struct need *need, const struct cpu_stock *stock)
{
	struct view view = measure(need, stock->node);
	AUTO_RANGESET struct rangeset spoilt = {0};
	bool by_core =
		stock->unit == CONF_UNIT_CORE || view.threads < view.core || need->shape.cores;

	view.grain = stock->unit == CONF_UNIT_SOCKET ? view.socket : by_core ? view.core : 1;
	view.free = *stock->whole;
	if (stock->taken->count) {
		add_widened(&spoilt, stock->taken, view.grain);
		rangeset_add_set(&view.rest, stock->whole);
		rangeset_subtract(&view.rest, &spoilt);
		view.free = view.rest;
	}
	return view;
}

/* Counts at most `threads` of each core. */
static uint32_t count_threads(const struct view *view, const struct rangeset *cpus,
			      uint32_t threads)
{
	uint32_t count = 0;

	for (size_t i = 0; i < cpus->count; i++) {
		struct range range = cpus->ranges[i];
		uint32_t head = MIN(roundup(range.first, view->core), range.end);
		uint32_t rest = range.end - head;

		count += MIN(head - range.first, threads) + rest / view->core * threads +
			 MIN(rest % view->core, threads);
	}
	return count;
}

static uint32_t count_sockets(const struct view *view)
{
	const struct rangeset *free = &view->free;

	return free->count ? howmany(free->ranges[free->count - 1].end, view->socket) : 0;
}

static struct rangeset free_on_socket(const struct view *view, uint32_t socket)
{
	struct rangeset cpus = {0};

	rangeset_add_within(&cpus, &view->free,
			    (struct range){socket * view->socket, (socket + 1) * view->socket});
	return cpus;
}

static uint32_t room_on_socket(const struct view *view, uint32_t socket)
{
	const struct need *need = view->need;
	AUTO_RANGESET struct rangeset cpus = free_on_socket(view, socket);
	uint32_t usable = count_threads(view, &cpus, view->threads);

	if (count_threads(view, &cpus, 1) < need->shape.cores)
		return 0;
	if (!need->shape.tasks_per_socket || need->cpus_per_task > view->socket)
		return usable;
	return MIN(usable / need->cpus_per_task, need->shape.tasks_per_socket) *
	       need->cpus_per_task;
}

static void limit_tasks(struct cpu_room *room, uint32_t places, uint32_t tasks_per_place)
{
	if (tasks_per_place)
		room->most_tasks = MIN(room->most_tasks, (uint64_t)places * tasks_per_place);
}

static void count_by_socket(const struct view *view, struct cpu_room *room)
{
	uint32_t sockets = 0;

	for (uint32_t socket = 0; socket < count_sockets(view); socket++) {
		uint32_t usable = room_on_socket(view, socket);

		room->usable += usable;
		sockets += usable > 0;
	}
	if (sockets < view->need->shape.sockets)
		room->usable = 0;
	limit_tasks(room, sockets, view->need->shape.tasks_per_socket);
}

struct cpu_room cpus_room(const struct need *need, const struct cpu_stock *stock)
{
	AUTO_VIEW struct view view = look_at(need, stock);
	struct cpu_room room = {.most_tasks = UINT32_MAX};

	if (need->shape.threads > stock->node->threads_per_core)
		return room;
	if (minds_sockets(need))
		count_by_socket(&view, &room);
	else
		room.usable = count_threads(&view, &view.free, view.threads);
	limit_tasks(&room, count_threads(&view, &view.free, 1), need->shape.tasks_per_core);
	return room;
}

uint32_t cpus_usable(const struct need *need, const struct conf_node *node,
		     const struct rangeset *cpus)
{
	struct view view = measure(need, node);

	return count_threads(&view, cpus, view.threads);
}

/* For a need that spares threads: the first cores that make up `count`. */
static void take_cores(const struct view *view, const struct rangeset *free, uint32_t count,
		       struct rangeset *cpus)
{
	for (size_t i = 0; i < free->count; i++) {
		struct range core = {.end = free->ranges[i].first};

		while (count && core.end < free->ranges[i].end) {
			core.first = core.end;
			core.end = MIN(roundup(core.first + 1, view->core), free->ranges[i].end);
			rangeset_add_range(cpus, core);
			count -= MIN(count, MIN(core.end - core.first, view->threads));
		}
	}
}

/* Whole cores as far as they are filled, and the rest from cores that others have begun. */
static void take_threads(const struct view *view, struct rangeset *free, uint32_t count,
			 struct rangeset *cpus)
{
	AUTO_RANGESET struct rangeset whole = {0};
	uint32_t odd = count % view->core;

	for (size_t i = 0; i < free->count; i++)
		rangeset_add_range(&whole,
				   (struct range){roundup(free->ranges[i].first, view->core),
						  free->ranges[i].end / view->core * view->core});
	rangeset_subtract(free, &whole);
	uint32_t left = odd + rangeset_add_lowest(cpus, &whole, count - odd);

	rangeset_subtract(&whole, cpus);
	rangeset_add_lowest(cpus, &whole, rangeset_add_lowest(cpus, free, left));
}

/* The fullest socket that has room for `count`, or else the emptiest. */
static struct socket *best_socket(struct socket *sockets, uint32_t socket_count, uint32_t count,
				  bool unused)
{
	struct socket *best = NULL;

	for (struct socket *socket = sockets; socket < sockets + socket_count; socket++) {
		if (!socket->room || (unused && socket->count))
			continue;
		if (!best ||
		    (best->room < count ? socket->room > best->room
					: socket->room >= count && socket->room < best->room))
			best = socket;
	}
	return best;
}

/* Evenly over as many sockets as were asked for, and otherwise over few. */
static void apportion(const struct view *view, struct socket *sockets, uint32_t socket_count,
		      uint32_t left)
{
	const struct need *need = view->need;

	for (uint32_t owed = need->shape.sockets; left || owed; owed -= owed > 0) {
		uint32_t even = roundup(howmany(left, MAX(owed, 1)), need->cpus_per_task);
		uint32_t part = MAX(MIN(left, even), 1);
		struct socket *socket = best_socket(sockets, socket_count, part, owed > 0);

		if (!socket)
			return;
		part = MAX(part, socket->count ? 0 : need->shape.cores * view->threads);
		part = MIN(part, socket->room);
		socket->room -= part;
		socket->count += part;
		left -= MIN(left, part);
	}
}

static void take_from_socket(const struct view *view, uint32_t socket, uint32_t count,
			     struct rangeset *cpus)
{
	AUTO_RANGESET struct rangeset free = free_on_socket(view, socket);

	count = MAX(count, view->need->shape.cores * view->threads);
	if (view->threads < view->core)
		take_cores(view, &free, count, cpus);
	else
		take_threads(view, &free, count, cpus);
}

void cpus_take(const struct need *need, const struct cpu_stock *stock, uint32_t count,
	       struct rangeset *cpus)
{
	AUTO_VIEW struct view view = look_at(need, stock);
	AUTO_RANGESET struct rangeset chosen = {0}, grains = {0};

	/* A node that is defined by its CPUs alone has a socket for each: no packing to be done. */
	if (view.socket == view.core && !minds_sockets(need))
		view.socket = roundup(ALL_CPUS, view.core);
	uint32_t socket_count = count_sockets(&view);
	AUTO_FREE struct socket *sockets = xcalloc(socket_count, sizeof(*sockets));

	for (uint32_t i = 0; i < socket_count; i++)
		sockets[i].room = room_on_socket(&view, i);
	apportion(&view, sockets, socket_count, count);
	for (uint32_t i = 0; i < socket_count; i++)
		if (sockets[i].count)
			take_from_socket(&view, i, sockets[i].count, &chosen);
	add_widened(&grains, &chosen, view.grain);
	for (size_t i = 0; i < grains.count; i++)
		rangeset_add_within(cpus, &view.free, grains.ranges[i]);
}
