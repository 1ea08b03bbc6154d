/* How many of a job's or step's tasks each of its nodes gets. */
#pragma once

#include "ctl/sched/fit/need.h"

/* A node, as choosing and laying out see it. */
struct offer {
	uint32_t node;
	uint32_t cpus;		   /* that are to be had on it */
	uint32_t most_tasks;	   /* whatever its CPUs; or 0, for no such limit */
	uint32_t least_gpus, gpus; /* the most; and after layout_gpus, the answer */
	uint32_t tasks;		   /* the layout's answer */
};

/* The most tasks that a node can take: 0 if it is of no use. */
uint32_t layout_capacity(const struct need *need, const struct offer *offer);

/*
 * Each of these gives every node at least one task. There must be no more nodes than tasks, and
 * capacity for all.
 */

/* Round the nodes while they have CPUs, and then round them all (manual, §5.1.6). */
void layout_balance(const struct need *need, struct offer *offers, size_t count);
/* plane_size tasks to each node in turn, whatever its CPUs. */
void layout_planes(const struct need *need, struct offer *offers, size_t count);
/* Fills each node before the next. */
void layout_pack(const struct need *need, struct offer *offers, size_t count);

/* After those: gives each node the GPUs for its tasks, and spreads the rest of a total evenly. */
void layout_gpus(const struct need *need, struct offer *offers, size_t count);

/* The CPUs that a node's tasks have a use for. */
uint32_t layout_cpus(const struct need *need, const struct offer *offer);
