/*
 * A real core among model nodes and submitters, on a simulated clock. Messages are lost, late and
 * repeated; commits fail; controllers crash; nodes reboot and are cut off. All follows from a seed.
 */
#pragma once

#include "ctl/core/core.h"
#include "tests/unit/unit.h"

enum { WORLD_NODES = 3, WORLD_CPUS = 2, WORLD_JOBS = 12, WORLD_RUNS = 64, WORLD_RECORDS = 4096 };

/* What has really become of one run of a job. */
struct fate {
	int node; /* that has started its script, or -1 */
	bool is_running, has_finished, is_unreported, is_revoked[WORLD_NODES];
};

struct submitter {
	uint32_t job; /* that it has been told, or 0 */
	bool has_cancelled;
};

struct world_node {
	int64_t cut_off_until;
	uint64_t epoch;
	uint32_t boots, boots_registered;
	uint32_t busy_cpus;
};

struct world {
	uint64_t first_seed, seed;
	int64_t now, calm_from; /* after which nothing fails */
	struct list events;

	struct conf *conf;
	struct core *core; /* NULL while there is no controller */
	uint64_t epoch;
	struct buffer disk[WORLD_RECORDS]; /* by key */
	size_t disk_size;
	struct list batch, held, held_next, calls, orders;
	bool is_committing;

	struct world_node nodes[WORLD_NODES];
	struct submitter submitters[WORLD_JOBS];
	struct fate fates[(WORLD_JOBS + 1) * WORLD_RUNS]; /* by id, and then by run */
};

struct world *world_create(uint64_t seed);
void world_destroy(struct world *world);
DEFINE_AUTO(world)

/* Returns at that moment. A broken promise fails the test on the way. */
void world_run(struct world *world, int64_t until);

#define WORLD_CHECK(world, condition)                                                      \
	do {                                                                               \
		if (!(condition))                                                          \
			fail_msg("seed %llu: %s", (unsigned long long)(world)->first_seed, \
				 #condition);                                              \
	} while (0)
