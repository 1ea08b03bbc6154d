/* The controller's jobs, as commands fetch and choose among them. */
#pragma once

#include "base/set/rangeset.h"
#include "cli/contact.h"
#include "cli/options/values.h"

/* A job matches if it matches each part that is not empty. Zeroed, it matches all. */
struct job_filter {
	struct strings users, partitions, names;
	uint32_t states; /* a bit for each state that job_state_names knows */
};

void job_filter_release(struct job_filter *filter);
/* -u, --me, -p, -n and -t. */
extern const struct option_group job_filter_group;

/* Whether its users, partitions and names admit these. */
bool job_filter_admits(const struct job_filter *filter, const char *user, uint32_t uid,
		       const char *partition, const char *name);
/* Whether its states admit RUNNING. */
bool job_filter_admits_running(const struct job_filter *filter);
/* Whether a word is a uid or a known name. This asks NSS, which may be slow. */
bool job_filter_knows_user(const char *user);
bool job_filter_is_empty(const struct job_filter *filter);
/* Narrows a filter that has no states to the jobs that wait for nodes or hold them. */
void job_filter_default_to_active(struct job_filter *filter);

struct job_state_names {
	const char *compact, *full; /* "PD" and "PENDING" */
};

const struct job_state_names *job_state_names(const Yh__JobList__Job *job);

struct job_row {
	const Yh__JobList__Job *job;
	int64_t now; /* by the controller's clock */
};

/* Zeroed, it is empty. */
struct job_view {
	struct job_row *rows;
	size_t count, capacity;
	struct replies replies;
};

void job_view_release(struct job_view *view);
#define AUTO_JOB_VIEW __attribute__((cleanup(job_view_release)))

/* Fetches the jobs with these ids, or if there are none all that `filter` might match. */
int job_view_fetch(struct job_view *view, struct contact *contact, const struct rangeset *ids,
		   const struct job_filter *filter, struct error *error);
/* Drops the rows that do not match. A user who has no job and does not exist is an error. */
int job_view_filter(struct job_view *view, const struct job_filter *filter, struct error *error);
