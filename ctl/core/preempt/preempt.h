/* Making room for a job at the head of its queue. */
#pragma once

#include "ctl/core/core.h"

/* victims.c */

/* Zeroed, there are none. */
struct victims {
	struct victim {
		struct job *job;
		uint32_t standing;
		bool is_suspended; /* and so gives up only its CPUs */
	} * items;
	size_t count, capacity;
};

/* The fewest that would let it start once they have gone; or none. The caller frees the items. */
struct victims victims_choose(struct core *core, const struct ticket *ticket);

/* preempt.c */

/* For a head that cannot start. Returns whether it can now, since others have been suspended. */
bool preempt_for(struct core *core, const struct ticket *ticket);
/* Cancels or requeues a job whose GraceTime is over. */
void preempt_evict(struct core *core, struct job *job);
/* Lets those go on whose CPUs are free again. */
void preempt_resume_displaced(struct core *core);
/* Whether it is a victim that the driver is to checkpoint, and then to evict. */
bool preempt_awaits_checkpoint(const struct core *core, const struct job *job);
