/*
 * A hold on the loaded programs. Nothing is pinned: they stay for as long as any process has their
 * links open, which every yhd and every supervisor on the kernel does, and go with the last.
 */
#pragma once

#include "base/error.h"
#include "ebpf/layout.h"

enum probe_link { PROBE_FORK, PROBE_EXIT, PROBE_UNMAP, PROBE_LIVE, PROBE_LINKS };
enum probe_map { PROBE_STEPS, PROBE_FAMILIES, PROBE_WANTED, PROBE_MAPS };

struct probes {
	uint32_t link_ids[PROBE_LINKS];
	int links[PROBE_LINKS], maps[PROBE_MAPS];
	int live_program; /* or negative */
};

/* probes.c. Finds the kernel's copy, or else has the program `loader` load one. It may wait. */
int probes_open(const char *loader, struct probes **opened, struct error *error);
void probes_destroy(struct probes *probes);
/* Keeps the programs loaded until this process exits or execs. It needs root. */
void probes_keep(const uint32_t *link_ids, size_t count);

/* read.c. A cgroup's id is the inode number of its directory. */

struct probe_reading {
	uint32_t founder;	    /* a pid */
	uint64_t living;	    /* threads */
	struct probe_counts counts; /* of the dead and the living */
	uint64_t rss, vm;	    /* summed over the living */
};

/* Before the cgroup's first process. */
int probes_watch(const struct probes *probes, uint64_t cgroup);
void probes_forget(const struct probes *probes, uint64_t cgroup);
/* Returns how many families there are, in order of birth. The caller frees *readings. */
int probes_read(const struct probes *probes, uint64_t cgroup, bool with_living,
		struct probe_reading **readings);
