/*
 * Which of a node's CPUs a need gets. They are numbered by socket, then by core, then by thread.
 * A need that spares some threads of each core holds those too, but they are not "usable".
 */
#pragma once

#include "conf/conf.h"
#include "ctl/sched/fit/need.h"

struct cpu_stock {
	const struct conf_node *node;
	enum conf_unit unit;
	const struct rangeset *whole, *taken;
};

struct cpu_room {
	uint32_t usable;     /* 0 if the stock lacks the sockets, cores or threads asked for */
	uint32_t most_tasks; /* by the limits per socket and core; or UINT32_MAX */
};

struct cpu_room cpus_room(const struct need *need, const struct cpu_stock *stock);

/*
 * Chooses at least `count` usable CPUs, for which there must be room, on few cores and sockets.
 * `cpus` starts out empty.
 */
void cpus_take(const struct need *need, const struct cpu_stock *stock, uint32_t count,
	       struct rangeset *cpus);

/* How many of `cpus` are usable. */
uint32_t cpus_usable(const struct need *need, const struct conf_node *node,
		     const struct rangeset *cpus);
