/* The options by which yhacct chooses jobs. */
#pragma once

#include "cli/acct/inquiry.h"
#include "cli/options/values.h"
#include "cli/options/variables.h"

/* A job, or some tasks of an array, or one step of those. */
struct wanted_job {
	Yh__JobName *name;
	bool has_step;
	uint32_t step;
};

/* From `least` to `most`. Zeroed, it is anything. */
struct bounds {
	uint64_t least, most;
};

/* Zeroed, it is the caller's jobs of today. */
struct wanted {
	struct wanted_jobs {
		struct wanted_job *items; /* by id, once it has been completed */
		size_t count, capacity;
	} jobs;
	struct strings clusters, users, groups, accounts, partitions, names, qos, wckeys;
	struct strings reasons, constraints;
	const char *nodes;
	int64_t from, until; /* or 0 */
	uint32_t states;
	struct bounds node_count, cpu_count, time_limit;
	bool all_clusters, all_users;
	bool goes_by_present_state; /* and not by those that it has been in */
};

extern const struct option_group wanted_group;

void wanted_release(struct wanted *wanted);

/* Adds to a struct wanted_jobs those of a list such as "7,8_[1,3],9.batch". */
option_setter wanted_add_jobs;

/* Fills in what was left out, and asks. Only wanted_admits has the last word on what comes. */
int wanted_recall(struct wanted *wanted, struct contact *contact, bool with_steps,
		  struct recollection *recollection, struct error *error);
bool wanted_admits(const struct wanted *wanted, const Yh__Annal__Job *job);
/* The run of `jobs` that have an id. */
struct wanted_jobs wanted_find(const struct wanted *wanted, uint32_t id);
