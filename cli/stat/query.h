/* Asking the controller for usage. */
#pragma once

#include "cli/contact.h"
#include "cli/job/id.h"
#include "cli/stat/fields.h"

/* Zeroed, it is empty. */
struct query {
	struct replies replies;
	struct stat_row *rows; /* which borrow from those */
	size_t count, capacity;
	const char *lost; /* the nodes that did not answer the latest request, or NULL */
};

void query_release(struct query *query);
#define AUTO_QUERY __attribute__((cleanup(query_release)))

enum query_extent {
	QUERY_ONE_STEP, /* of a whole job: the first that is running, or else the last */
	QUERY_ALL_STEPS,
	QUERY_BY_NODE, /* a row for each node that still holds the step */
};

/* These add rows. -ENODATA if there are none to add. */
int query_ask(struct query *query, struct contact *contact, struct job_id id,
	      enum query_extent extent, struct error *error);
/* With their pids, the nodes where a job's first running step has tasks, or any step has. */
int query_ask_pids(struct query *query, struct contact *contact, struct job_id id, bool all_steps,
		   struct error *error);
