/*
 * Backfill's plan (manual, §12.3). Jobs are offered the gaps in the order of their rank, and each
 * takes the first that will do. Whatever a later job takes, no earlier one was counting on.
 */
#pragma once

#include "base/set/bitmap.h"
#include "ctl/sched/plan/gaps.h"

/* What is free on some nodes throughout a job's time, if it starts at one moment. */
struct vacancy {
	int64_t start;
	struct portion *free; /* by node: empty for any that is not listed */
	uint32_t *nodes;      /* the best first */
	uint32_t node_count;
};

struct node_kind {
	uint32_t node; /* one of them */
	uint32_t weight;
	struct portion whole;
};

struct plan {
	const struct node_kind *kinds;
	const uint32_t *kind_of; /* by node */
	struct gaps gaps;
	uint64_t effort; /* gaps and nodes that have been looked at */

	/* By node, and empty between searches. */
	struct portion *free, *wanted;
	struct worth *worths;
	uint32_t *nodes;
	bool *is_listed;
	/* The gaps that the search has come past, and which may still be open. */
	struct gap **open;
	size_t open_count, open_capacity;
};

/* It borrows both arrays. The caller then adds the gaps. */
void plan_prepare(struct plan *plan, const struct node_kind *kinds, const uint32_t *kind_of,
		  uint32_t node_count);
void plan_release(struct plan *plan);

/* What nodes can do for a job. */
struct worth {
	int64_t nodes, tasks, gpus;
};

struct opening;

/* What a job looks for. */
struct bid {
	const struct need *need;
	uint32_t owner;
	int64_t earliest, latest, length;
	const struct bitmap *allowed; /* or NULL for all nodes */
	uint32_t least_tasks;	      /* without room for which a node is of no use */
	bool takes_whole_nodes;

	void *bidder;
	struct offer (*offer)(void *bidder, uint32_t kind, const struct portion *free);
	/* Has the last word on a moment at which the sums suffice. Returns whether it will do. */
	bool (*judge)(void *bidder, struct opening *opening);
};

/* A moment, while it is being judged. */
struct opening {
	struct plan *plan;
	const struct bid *bid;
	struct vacancy vacancy;
	/* For each kind of node and portion that has lately been asked about. */
	struct memo {
		uint32_t kind;
		struct portion free;
		struct worth worth;
	} memos[16];
};

/* search.c */

/* The first moment that the bid's judge accepts, or NEVER. */
int64_t plan_search(struct plan *plan, const struct bid *bid);

/* opening.c: for the judge. */

struct worth opening_appraise(struct opening *opening, uint32_t kind, const struct portion *free);
bool opening_suffices(const struct opening *opening, const struct worth *worth);
/* Puts the gaps that a job spoils least first. `minds_weights` is for one that starts now. */
void opening_sort(struct opening *opening, bool minds_weights);
/* Lists the vacancy's nodes in that order: all of them, or only until they may suffice. */
void opening_list(struct opening *opening, bool is_thorough);
/* The search calls these: after each judgement, and at its end. */
void opening_unlist(struct opening *opening);
void opening_close(struct opening *opening);

static inline bool gap_is_whole(const struct plan *plan, const struct gap *gap)
{
	return portion_equals(&gap->slot.portion, &plan->kinds[gap->slot.kind].whole);
}

/* booking.c. After either has taken anything, the judge must accept. */

/*
 * For a job that asks nothing of its nodes together but their sums: if it would fill whole nodes,
 * takes those at a cost that does not grow with their number. `taken` may be NULL.
 */
bool opening_book_whole_nodes(struct opening *opening, struct bitmap *taken);
/* Takes what the judge has put in plan.wanted, for listed nodes. */
void opening_book_wanted(struct opening *opening);
