/* The controller's jobs, as commands fetch them. */
#pragma once

#include "base/arena.h"
#include "base/set/rangeset.h"
#include "cli/contact.h"
#include "cli/view/job_filter.h"
#include "cli/view/job_states.h"

#define JOB_PART(name) YH__LIST_JOBS__PART__##name

struct job_row {
	const Yh__JobList__Job *job;
	int64_t now;	       /* by the controller's clock */
	const char *partition; /* the job's, or one of its several */
	uint32_t task;
	bool has_task;	   /* the row is for that one of the job's tasks */
	bool in_megabytes; /* memory is shown so, however much it is */
};

/* Zeroed, it is empty. */
struct job_view {
	struct job_row *rows;
	size_t count, capacity;
	uint32_t unknown; /* how many of the filter's `jobs` do not exist */
	struct arena arena;
};

void job_view_release(struct job_view *view);
#define AUTO_JOB_VIEW __attribute__((cleanup(job_view_release)))

/* Fetches the jobs that match, by id and then by task. `parts` is a sum of JOB_PART. */
int job_view_fetch(struct job_view *view, struct contact *contact, struct job_filter *filter,
		   uint32_t parts, struct error *error);
/* Adds the rows of one reply to ListJobs. Returns what else that says, or NULL if it is none. */
const Yh__JobList *job_view_add(struct job_view *view, const Yh__Reply *reply);

/* These make a row for each task of an array, and for each partition of a pending job. */
void job_view_split_tasks(struct job_view *view);
void job_view_split_partitions(struct job_view *view);

/* The tasks that a row stands for: none unless it is of an array. `one` may be borrowed from. */
struct rangeset job_row_tasks(const struct job_row *row, struct range *one);
/* It ascends with the ids of jobs and arrays, and within an array with its tasks. */
int64_t job_row_rank(const struct job_row *row);
