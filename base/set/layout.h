/*
 * Which ranks run on which node (manual, §5.1.6). The controller has decided how many tasks each
 * node gets; this numbers them. Under a block layout, nothing here costs more for more tasks.
 */
#pragma once

#include "base/set/rangeset.h"
#include "base/set/runs.h"

enum distribution {
	DISTRIBUTION_BLOCK,
	DISTRIBUTION_CYCLIC,
	DISTRIBUTION_PLANE,
	DISTRIBUTION_ARBITRARY,
};

/* Its runs are borrowed for the layout's life. */
struct layout_plan {
	enum distribution distribution;
	struct runs tasks, cpus; /* per node */
	uint32_t cpus_per_task;	 /* cyclic: a node is passed over once its CPUs are taken */
	uint32_t plane_size;
	const uint32_t *node_of_rank; /* arbitrary */
	size_t rank_count;
};

struct layout;

/* NULL if the plan contradicts itself. */
struct layout *layout_create(const struct layout_plan *plan);
void layout_destroy(struct layout *layout);
DEFINE_AUTO(layout)

const struct layout_plan *layout_plan(const struct layout *layout);
uint32_t layout_node_of(const struct layout *layout, uint32_t rank);
/* These add to `into`. Members that are out of range are left out. */
void layout_ranks_on(const struct layout *layout, const struct rangeset *nodes,
		     struct rangeset *into);
void layout_nodes_of(const struct layout *layout, const struct rangeset *ranks,
		     struct rangeset *into);
/* One node's ranks in order, for the caller to free. */
uint32_t *layout_list_ranks(const struct layout *layout, uint32_t node);
