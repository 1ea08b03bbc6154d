/* The core's nodes and licences as a plan, and jobs' bids for it. Nothing here starts a job. */
#pragma once

#include "base/arena.h"
#include "ctl/core/het/job.h"
#include "ctl/sched/plan/profile.h"

/* It lasts no longer than the core's nodes, queues and reservations. */
struct timetable {
	struct plan plan;
	struct node_kind *kinds;
	uint32_t *kind_of;
	uint32_t most_cpus; /* of any node */
	int64_t drawn;	    /* on the wall's clock */
	/* Of each licence: first the cluster's, and then each reservation's own. */
	struct profile *licenses;
	size_t profile_count;
	struct index shapes; /* see bid.c */
	struct arena arena;
};

/* draw.c */

/* With what running jobs and reservations leave. */
struct timetable *timetable_draw(const struct core *core);
void timetable_destroy(struct timetable *table);
DEFINE_AUTO(timetable)
/* The one that a job draws on; or NULL if the cluster lacks the licence. */
struct profile *timetable_find_license(const struct core *core, const struct timetable *table,
				       const struct job *job, const char *name);

/* bid.c. The job must be adapted to the ticket's queue. */

/* Where a job, or each of its components, would go. Zeroed, it is empty. */
struct placement {
	struct selection selection;
	struct parting parting;
};

void placement_release(struct placement *placement);
#define AUTO_PLACEMENT __attribute__((cleanup(placement_release)))

/* Whether it could start now and delay no job that has been booked. */
bool timetable_admits(const struct core *core, struct timetable *table,
		      const struct ticket *ticket);
/* The longest time limit in whole minutes, below its own, with which it could; or 0. */
uint32_t timetable_find_limit(const struct core *core, struct timetable *table,
			      const struct ticket *ticket, uint32_t least);
/* Books it from now if it can start, which the caller then sees to. */
bool timetable_book_now(const struct core *core, struct timetable *table,
			const struct ticket *ticket, struct placement *placement);
/* Books it for the first moment within those, and returns that or NEVER. `nodes` may be NULL. */
int64_t timetable_book(const struct core *core, struct timetable *table,
		       const struct ticket *ticket, struct interval starts, struct bitmap *nodes);
