/* The options that choose among jobs. The controller does the choosing. */
#pragma once

#include "cli/job/names.h"
#include "cli/options/values.h"
#include "wire/proto/view.pb-c.h"

/* A job matches if it matches each part that is not empty. Zeroed, it matches all. */
struct job_filter {
	struct job_names jobs;
	struct strings users, partitions, names, accounts, qos, wckeys, reservations, licenses;
	const char *nodes;
	uint32_t states; /* as in JobFilter */
	bool hide;	 /* the jobs of hidden partitions, unless it names jobs or partitions */
};

void job_filter_release(struct job_filter *filter);
#define AUTO_JOB_FILTER __attribute__((cleanup(job_filter_release)))

/* Sets all of a filter but `jobs` and `hide`. */
extern const struct option_group job_filter_group;
/* Whether none of those options was given. */
bool job_filter_is_empty(const struct job_filter *filter);

/* It borrows from the filter, whose `jobs` it merges. */
Yh__JobFilter job_filter_message(struct job_filter *filter);

/*
 * Fails if one of its users is neither a uid nor a known name. NSS may be slow, so it is not asked
 * about `seen`, the owner of a job that matched, which may be NULL.
 */
int job_filter_check_users(const struct job_filter *filter, const char *seen, struct error *error);
