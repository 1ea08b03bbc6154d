/* Amounts of one node's resources. A plan counts them, and leaves which CPUs or GPUs until later.
 */
#pragma once

#include <string.h>

#include "ctl/sched/fit/stock.h"

/* Of a node's Gres, so many items are counted. Any further one is taken to be always free. */
enum { PORTION_GENERICS = 6 };
enum { PORTION_CPUS, PORTION_MEMORY, PORTION_FIRST_GENERIC };
enum { PORTION_SIZE = PORTION_FIRST_GENERIC + PORTION_GENERICS };

/* Where jobs share CPUs, what is left may be less than nothing. */
struct portion {
	int32_t of[PORTION_SIZE];
};

/* Memory that is not consumable is left out, here and below. */
struct portion portion_of_node(const struct conf_node *node, bool with_memory);
struct portion portion_of_holding(const struct conf_node *node, const struct holding *holding,
				  uint32_t memory);

/* As stock_offer and stock_take, if only `free` were left of a stock from which nothing is taken.
 */
struct offer portion_offer(const struct need *need, struct stock stock, const struct portion *free);
struct portion portion_take(const struct need *need, struct stock stock, const struct portion *free,
			    const struct offer *offer);

static inline void portion_add(struct portion *portion, const struct portion *other, int sign)
{
	for (int i = 0; i < PORTION_SIZE; i++)
		portion->of[i] += sign * other->of[i];
}

/* What both have, and never less than nothing. */
static inline struct portion portion_common(const struct portion *a, const struct portion *b)
{
	struct portion common;

	for (int i = 0; i < PORTION_SIZE; i++)
		common.of[i] = MAX(MIN(a->of[i], b->of[i]), 0);
	return common;
}

static inline bool portion_equals(const struct portion *a, const struct portion *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

static inline bool portion_is_empty(const struct portion *portion)
{
	return portion_equals(portion, &(struct portion){0});
}
