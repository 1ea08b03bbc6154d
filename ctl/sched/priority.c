/* The arithmetic of priorities. */
#include "ctl/sched/priority.h"

/* With no weights, what a job has before it is made nice. */
enum { USUAL_PRIORITY = 100000 };

void priority_find_factors(const struct conf_priority *conf,
			   const struct proportion measures[FACTOR_COUNT],
			   double factors[FACTOR_COUNT])
{
	for (int factor = 0; factor < FACTOR_COUNT; factor++) {
		const struct proportion *measure = &measures[factor];

		factors[factor] =
			measure->whole > 0 ? MIN(MAX(measure->part / measure->whole, 0), 1) : 0;
	}
	if (conf->favors_small)
		factors[FACTOR_SIZE] = 1 - factors[FACTOR_SIZE];
}

uint32_t priority_weigh(const struct conf_priority *conf, const double factors[FACTOR_COUNT],
			int32_t nice)
{
	bool is_weighted = priority_is_weighted(conf);
	double sum = (is_weighted ? 0 : USUAL_PRIORITY) - (double)nice;

	for (int factor = 0; is_weighted && factor < FACTOR_COUNT; factor++)
		sum += conf->weights[factor] * factors[factor];
	return (uint32_t)MIN(MAX(sum + 0.5, 1), UINT32_MAX - 1);
}
