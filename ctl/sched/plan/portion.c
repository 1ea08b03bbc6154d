/* Between amounts and the particular CPUs and units by which jobs are fitted. */
#include "ctl/sched/plan/portion.h"

/* So that sums cannot overflow. */
enum { MOST = INT32_MAX / 2 };

static uint32_t counted_generics(const struct conf_node *node)
{
	return node->generics ? MIN(node->generics->count, PORTION_GENERICS) : 0;
}

struct portion portion_of_node(const struct conf_node *node, bool with_memory)
{
	struct portion portion = {{node->cpus, with_memory ? MIN(node->memory, MOST) : 0}};

	for (uint32_t i = 0; i < counted_generics(node); i++)
		portion.of[PORTION_FIRST_GENERIC + i] =
			MIN(generic_count(&node->generics->items[i]), MOST);
	return portion;
}

struct portion portion_of_holding(const struct conf_node *node, const struct holding *holding,
				  uint32_t memory)
{
	struct portion portion = {{rangeset_size(&holding->cpus), MIN(memory, MOST)}};

	for (uint32_t i = 0; holding->generic_count && i < counted_generics(node); i++) {
		const struct generic *item = &node->generics->items[i];
		AUTO_RANGESET struct rangeset units = {0};

		rangeset_add_within(&units, holding_units(holding, item->name), item->units);
		portion.of[PORTION_FIRST_GENERIC + i] = MIN(rangeset_size(&units), MOST);
	}
	return portion;
}

/* What is not free is taken to be the lowest. */
static void deplete(struct stock *stock, const struct portion *free, struct holding *taken)
{
	const struct conf_node *node = stock->node;
	struct portion whole = portion_of_node(node, stock->has_consumable_memory);
	struct portion left = portion_common(free, &whole);

	if (portion_equals(&left, &whole))
		return;
	free = &left;
	rangeset_add_range(&taken->cpus, (struct range){0, node->cpus - free->of[PORTION_CPUS]});
	for (uint32_t i = 0; i < counted_generics(node); i++) {
		const struct generic *item = &node->generics->items[i];
		struct range units = {item->units.first,
				      item->units.end - free->of[PORTION_FIRST_GENERIC + i]};

		if (units.first < units.end)
			holding_add_units(taken, item->name,
					  &(struct rangeset){.ranges = &units, .count = 1});
	}
	if (stock->has_consumable_memory)
		stock->free_memory = MIN(stock->free_memory, (uint32_t)free->of[PORTION_MEMORY]);
	stock->taken = taken;
}

#define AUTO_HOLDING __attribute__((cleanup(holding_release)))

struct offer portion_offer(const struct need *need, struct stock stock, const struct portion *free)
{
	uint32_t least = stock.gives_all_cpus ? stock.node->cpus : 1;
	AUTO_HOLDING struct holding taken = {0};

	if (free->of[PORTION_CPUS] < (int32_t)least)
		return (struct offer){0};
	deplete(&stock, free, &taken);
	return stock_offer(need, &stock);
}

struct portion portion_take(const struct need *need, struct stock stock, const struct portion *free,
			    const struct offer *offer)
{
	AUTO_HOLDING struct holding taken = {0}, holding = {0};

	deplete(&stock, free, &taken);
	uint32_t memory = stock_take(need, &stock, offer, &holding);

	return portion_of_holding(stock.node, &holding, stock.has_consumable_memory ? memory : 0);
}
