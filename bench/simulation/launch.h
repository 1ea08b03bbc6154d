/*
 * A launch and its exit gather on the real tree code, with every node in this process: over the
 * in-memory transport, and on a simulated clock that only the stated costs advance.
 */
#pragma once

#include "base/error.h"

/* Times are in microseconds. */
struct simulation {
	uint32_t nodes, tasks_per_node, width;
	int64_t latency;    /* one way */
	uint64_t rate;	    /* of each host's link, in bytes a second; 0 for no limit */
	int64_t admit_cost; /* a node's work before it can forward */
	int64_t call_cost;  /* a parent's work for each child */
	int64_t task_cost;  /* then starting each task, which ends at once */
};

struct simulation_result {
	uint32_t depth, root_calls;
	uint64_t payload_bytes;
	uint64_t bytes_out, bytes_in; /* at the root */
	uint64_t name_bytes;	      /* the part of bytes_out that spells nodes' names */
	int64_t reached;	      /* when the last node has the request */
	int64_t gathered;	      /* when the root has every exit */
};

/* Fails unless every node started once, with the request intact, and every task's exit came back.
 */
int simulate_launch(const struct simulation *simulation, struct simulation_result *result,
		    struct error *error);
