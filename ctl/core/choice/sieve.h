/* A caller's JobFilter, made ready to be held against many jobs. */
#pragma once

#include "base/set/hostlist.h"
#include "ctl/core/model.h"

/* Zeroed, it may be released. */
struct sieve {
	Yh__JobFilter *filter;	/* with its words sorted */
	struct hostlist *nodes; /* by name, since a follower may outlast the configuration */
	const struct core *core;
	const char *viewer; /* borrowed: as for policy_shows_job. The caller sets it */
};

int sieve_prepare(struct sieve *sieve, const struct core *core, const Yh__JobFilter *filter,
		  struct error *error);
void sieve_release(struct sieve *sieve);
#define AUTO_SIEVE __attribute__((cleanup(sieve_release)))

/* Adds the ids of the jobs that it names, and returns how many of its names mean none. */
uint32_t sieve_find_named(const struct sieve *sieve, const struct core *core, struct rangeset *ids);
/* The tasks to which it narrows a job of an array; or none, if it does not. */
struct rangeset sieve_tasks(const struct sieve *sieve, const struct job *job);

/* Its JobFlag if it has one, or else its JobState. */
unsigned job_shown_state(const struct core *core, const struct job *job);
bool sieve_admits(const struct sieve *sieve, const struct job *job, unsigned shown);
/* The same in two halves, for a job that runs and then for each of its steps. */
bool sieve_admits_steps(const struct sieve *sieve, const struct job *job);
bool sieve_admits_name(const struct sieve *sieve, const char *name);
