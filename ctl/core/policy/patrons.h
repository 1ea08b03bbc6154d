/*
 * The associations and QOS that jobs are on, with their limits and with what those jobs have. A
 * patron is made when a job first needs it, from the controller's copy of the registry.
 */
#pragma once

#include "base/list.h"
#include "ctl/acct/registry/limits.h"
#include "ctl/core/core.h"

/* An amount of each resource. */
struct amounts {
	uint64_t of[RESOURCE_COUNT];
};

/* Resources times seconds, times their QOS's UsageFactor. */
struct spending {
	double spent[RESOURCE_COUNT]; /* with decay, up to `as_of` */
	double rate[RESOURCE_COUNT];  /* of the jobs that run */
	double due[RESOURCE_COUNT];   /* their rates times the second at which each must end */
	int64_t as_of;
};

/* A user has one below each QOS too, which is a QOS's key with the user's name in it. */
struct patron {
	RB_ENTRY(patron) links;
	Yh__Entity *key;
	struct patron *parent; /* or NULL */
	bool is_gone;	       /* from the registry: it keeps what it had, for its last jobs */
	uint64_t limits[SPAN_COUNT][RESOURCE_COUNT]; /* with those that it inherits */
	double usage_factor;

	struct amounts held;
	uint64_t submitted;
	struct spending spending;
	struct list sidings; /* see sidings.c */
};

#define FOR_EACH_PATRON(patron, policy)                                       \
	for (struct patron * (patron) = patron_after(policy, NULL); (patron); \
	     (patron) = patron_after(policy, patron))

struct policy {
	char *cluster; /* its name as the registry has it */
	struct registry registry;
	struct record record; /* of that */
	RB_HEAD(patrons, patron) patrons;

	struct record spending_record;
	int64_t spending_saved, last_reset; /* on the wall's clock */
	struct alarm alarm;
	struct list stirred; /* sidings */
	size_t siding_count;
};

struct patron *patron_after(const struct policy *policy, struct patron *patron);
/* NULL if no job has needed it. */
struct patron *patron_find(const struct policy *policy, const Yh__Entity *key);
/* Makes it if need be, even for a key that the registry lacks. */
struct patron *patron_get(struct policy *policy, Yh__Entity key);
/* Takes in a changed registry. Returns whether any patron has another parent now. */
bool patrons_refresh(struct policy *policy);
void patrons_release(struct policy *policy);

/* "account physics", "user ann on account physics", "QOS high". For the caller to free. */
char *patron_describe(const struct patron *patron);
