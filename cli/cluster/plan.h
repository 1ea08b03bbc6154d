/* From what the user asks of a local cluster to the text of its slurm.conf. No I/O. */
#pragma once

#include "base/buffer.h"
#include "cli/options/values.h"

enum { PLAN_MAX_NODES = 1024 };

/* A number that is 0 takes its default. */
struct plan {
	uint32_t nodes, cpus, memory;
	struct strings settings; /* lines that add to the file or replace its own */
	bool backup;		 /* there is a second controller */
	bool netns;		 /* each node has a network namespace, and an address */
	uint64_t rate;		 /* of their links, in bits a second; 0 for no limit */
};

/* The file's lines, but for ports and nodes' addresses. */
void plan_draft(const struct plan *plan, const char *directory, const char *user,
		struct strings *lines);
/* How many ports the lines leave to be chosen. */
int plan_count_ports(const struct strings *lines, uint32_t *count, struct error *error);
/* The whole file, with those ports counted up from `first_port`. */
void plan_finish(const struct plan *plan, const struct strings *lines, uint32_t first_port,
		 struct buffer *text);
