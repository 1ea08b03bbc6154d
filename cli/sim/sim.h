/* Replaying a workload through the controller's core, on a clock of its own. Times are seconds. */
#pragma once

#include "base/text/strings.h"
#include "conf/conf.h"
#include "ctl/acct/registry/registry.h"
#include "wire/proto/history.pb-c.h"

struct sim_job {
	uint32_t number;	       /* its line in a trace, or its id in history */
	int64_t submitted;	       /* from the workload's beginning */
	uint32_t run_time, time_limit; /* the second is 0 if it is not known */
	uint32_t cpus, user, group;
	Yh__Annal__Job *annal; /* from history; or NULL */

	/* What has become of it. */
	enum { SIM_UNSTARTED, SIM_REFUSED, SIM_RAN, SIM_PREEMPTED } fate;
	int64_t ended;
	uint32_t ran, cpus_had;
};

/* Zeroed, it is empty. */
struct workload {
	struct sim_job *jobs; /* in the order of submission */
	size_t count, capacity;
	size_t skipped;	     /* with no run time or no processors */
	int64_t beginning;   /* since 1970 */
	uint32_t processors; /* by a trace's header; or 0 */
	struct registry registry;
};

/* workload.c */

void workload_release(struct workload *workload);
#define AUTO_WORKLOAD __attribute__((cleanup(workload_release)))
void workload_add(struct workload *workload, struct sim_job job);
void workload_sort(struct workload *workload);
/* Gives each group of a trace an account, and each user an association on it, with equal shares. */
void workload_make_up_accounts(struct workload *workload, const char *cluster);

/* trace.c: the Standard Workload Format. The second takes the text apart. */
int workload_read_trace(struct workload *workload, const char *path, struct error *error);
int workload_parse_trace(struct workload *workload, const char *name, char *text,
			 struct error *error);

/* history.c: the jobs that have run on this cluster since a moment of the wall's clock. */
int workload_read_history(struct workload *workload, int64_t since, struct error *error);

/* replay.c */

/*
 * With `by_cpus`, a job of history asks for so many CPUs and nothing else. `refusal` gets the
 * reason for which the first job was refused, if any was.
 */
void workload_replay(struct workload *workload, struct conf *conf, bool by_cpus,
		     struct error *refusal);

/* verdict.c */

struct verdict {
	size_t jobs, refused, unstarted, preempted;
	int64_t from, until; /* the first submission and the last end */
	double cpus, utilization, mean_wait, max_wait, mean_bounded_slowdown;
};

static inline int64_t sim_job_wait(const struct sim_job *job)
{
	return job->ended - job->ran - job->submitted;
}

struct verdict verdict_reach(const struct workload *workload, const struct conf *conf);
void verdict_print(const struct verdict *verdict, const char *policy, const struct strings *lines,
		   bool as_json);

/* page.c */
int verdict_write_page(const struct verdict *verdict, const struct workload *workload,
		       const char *title, const struct strings *lines, const char *path,
		       struct error *error);
