/* A job's priority as a weighted sum (manual, §12.2), and its rank among those that wait. */
#pragma once

#include "conf/scheduling.h"

/* An amount, and what would make its factor 1. */
struct proportion {
	double part, whole;
};

/* Each factor is from 0 to 1. */
void priority_find_factors(const struct conf_priority *conf,
			   const struct proportion measures[FACTOR_COUNT],
			   double factors[FACTOR_COUNT]);
/* Never 0, which is for held jobs. */
uint32_t priority_weigh(const struct conf_priority *conf, const double factors[FACTOR_COUNT],
			int32_t nice);

/* What decides between two jobs, in this order. */
struct rank {
	uint32_t might; /* more first: how many QOS its own may preempt */
	uint32_t bulk;	/* less first: under short_first its time and size, until it is guarded */
	uint32_t priority;  /* higher first */
	uint32_t seniority; /* lower first: its id, or its array's */
	uint32_t place;	    /* likewise, within its array */
};

/* Negative if `a` goes first. */
static inline int rank_compare(const struct rank *a, const struct rank *b)
{
	if (a->might != b->might)
		return a->might > b->might ? -1 : 1;
	if (a->bulk != b->bulk)
		return a->bulk < b->bulk ? -1 : 1;
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	if (a->seniority != b->seniority)
		return a->seniority < b->seniority ? -1 : 1;
	return (a->place > b->place) - (a->place < b->place);
}
