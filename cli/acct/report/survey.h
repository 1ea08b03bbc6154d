/* What was used in a period, summed up finely enough for every report. */
#pragma once

#include "base/list.h"
#include "cli/acct/inquiry.h"
#include "cli/acct/sentence.h"
#include "cli/options/values.h"
#include "ctl/acct/registry/limits.h"

enum { MOST_SIZE_CLASSES = 24, TIME_PARTS = 144 };

/* Amounts are of one resource, times seconds. */
struct line {
	char *order;				      /* by which it is found and listed */
	const char *cluster, *account, *user, *wckey; /* "" where it is about all of them */
	unsigned depth;
	double used, charged; /* the second with each QOS's UsageFactor */
	double unused;	      /* the part of `used` that is its share of idle reservations */
	double jobs;
	double by_size[MOST_SIZE_CLASSES]; /* used, or jobs if those are what is counted */
	const struct plant *plant;
	const struct booking *booking; /* in a report on reservations */
};

/* Zeroed, there are none. */
struct lines {
	struct line *items;
	size_t count, capacity;
	void *index;
};

void lines_release(struct lines *lines);
#define AUTO_LINES __attribute__((cleanup(lines_release)))
/* Takes over `part.order`, and adds the amounts to the line that has that. It borrows the names. */
void lines_add(struct lines *lines, struct line part);
/* After this none can be added. */
void lines_sort(struct lines *lines, int (*compare)(const void *, const void *));

enum plant_series {
	PLANT_SIZE,
	PLANT_ALLOCATED,
	PLANT_DOWN,
	PLANT_MAINTAINED, /* this and the next: set aside by reservations, and unused */
	PLANT_RESERVED,
	PLANT_SERIES
};

/* A plant is a cluster's CPUs times seconds: in all, and in each equal part of the period. */
struct plant {
	char *cluster;
	double total[PLANT_SERIES], parts[PLANT_SERIES][TIME_PARTS];
	double used; /* of the resource, by all jobs */
	struct list_item item;
};

static inline double plant_idle(const double *series, size_t stride)
{
	double idle = series[PLANT_SIZE];

	for (size_t i = PLANT_ALLOCATED; i < PLANT_SERIES; i++)
		idle -= MAX(series[i * stride], 0);
	return MAX(idle, 0);
}

/* A while in which a reservation was under way. */
struct booking {
	struct plant *plant;
	Yh__Annal__Event *event;
	double whole, unused; /* CPU seconds */
};

struct survey {
	int64_t from, until;
	Yh__Limit__Resource resource;
	struct strings clusters, accounts, users, wckeys;
	bool all_clusters, counts_jobs, needs_events;
	uint32_t bounds[MOST_SIZE_CLASSES]; /* in CPUs: where each class but the last ends */
	size_t class_count;

	struct registry registry;
	struct lines lines; /* one for each cluster, account, user and wckey */
	struct list plants;
	struct booking *bookings;
	size_t booking_count, booking_capacity;
	struct strings names; /* that the lines borrow */
	bool is_partial;
};

void survey_release(struct survey *survey);

/* Takes the conditions out of `words`. */
int survey_read_conditions(struct survey *survey, struct words *words, struct error *error);
int survey_take(struct survey *survey, struct error *error);
