/* The final figures of a job's steps. They outlive the steps, and go when the job is purged. */
#pragma once

#include "base/set/rangeset.h"
#include "ctl/core/core.h"
#include "wire/usage.h"

struct tally {
	uint32_t job, run, step;
	struct rangeset nodes; /* that have been counted, so that a repeated answer is harmless */
	struct bytes usage;    /* packed, which takes a fifth of the room */
	struct record record;
	struct list_item item; /* in job.tallies */
};

/* The event: what a node has said in answer to a release. `usage` is whole, and names the node. */
void core_count_usage(struct core *core, const struct order *release, uint32_t place,
		      const Yh__Usage *usage);

/* For message_free. */
Yh__Usage *tally_read(const struct tally *tally);
/* The expression for a set such as tally.nodes, for the caller to free. */
char *tally_format_nodes(const struct core *core, const struct rangeset *nodes);
void tally_save(const struct core *core, const struct tally *tally, record_sink *sink, void *owner);
int tally_restore(struct core *core, int64_t key, const Yh__Store__Tally *stored);

/* Takes them from the store. */
void tallies_delete(struct core *core, struct list *tallies);
void tallies_release(struct list *tallies);
