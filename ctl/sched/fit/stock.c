/* Weighs a node's CPUs, memory and generic resources against one another. */
#include "ctl/sched/fit/stock.h"

#include "ctl/sched/fit/cpus.h"

/* Adds those that are free. */
static void find_units(const struct stock *stock, const char *name, const char *type,
		       struct rangeset *units)
{
	GENERICS_FOR_EACH(generic, stock->node->generics) {
		if (!generic_matches(generic, name, type))
			continue;
		if (stock->whole)
			rangeset_add_within(units, holding_units(stock->whole, name),
					    generic->units);
		else
			rangeset_add_range(units, generic->units);
	}
	rangeset_subtract(units, holding_units(stock->taken, name));
}

uint32_t stock_count(const struct stock *stock, const char *name, const char *type)
{
	AUTO_RANGESET struct rangeset units = {0};

	find_units(stock, name, type, &units);
	return rangeset_size(&units);
}

static const struct rangeset *taken_cpus(const struct stock *stock)
{
	return stock->closed_cpus ?: &stock->taken->cpus;
}

/* A cpu_stock, with the memory that it borrows. */
struct shelf {
	struct range range;
	struct rangeset all;
	struct cpu_stock cpus;
};

static struct cpu_stock *cpus_of(const struct stock *stock, struct shelf *shelf)
{
	shelf->range = (struct range){0, stock->node->cpus};
	shelf->all = (struct rangeset){.ranges = &shelf->range, .count = 1};
	shelf->cpus = (struct cpu_stock){
		.node = stock->node,
		.unit = stock->unit,
		.whole = stock->whole ? &stock->whole->cpus : &shelf->all,
		.taken = taken_cpus(stock),
	};
	return &shelf->cpus;
}

uint32_t stock_usable_cpus(const struct need *need, const struct stock *stock)
{
	struct shelf shelf;

	return cpus_room(need, cpus_of(stock, &shelf)).usable;
}

/* An item without a type must find its units beside all the others of its name. */
static bool has_generics(const struct need *need, const struct stock *stock)
{
	GENERICS_FOR_EACH(item, need->generics)
		if (stock_count(stock, item->name, item->type) <
		    generics_total(need->generics, item->name, item->type))
			return false;
	return true;
}

/* The GPUs that a node gives however many tasks it gets; or 0. */
static uint32_t fixed_gpus(const struct need *need, const struct stock *stock)
{
	if (need_counts_gpus(need) || need->generics)
		return generics_total(need->generics, GENERIC_GPU, "");
	return stock->whole && stock->gives_all_generics ? stock_count(stock, GENERIC_GPU, "") : 0;
}

static uint32_t within(uint32_t count, uint64_t supply, uint32_t for_each)
{
	return for_each ? MIN(count, supply / for_each) : count;
}

/* Returns whether the node has the GPUs, and the CPUs and memory that go with them. */
static bool offer_gpus(const struct need *need, const struct stock *stock, uint64_t memory,
		       struct offer *offer)
{
	uint32_t fixed = fixed_gpus(need, stock);

	if (!fixed && !need_counts_gpus(need))
		return true;
	offer->gpus = fixed ?: stock_count(stock, GENERIC_GPU, need->gpus.type);
	offer->gpus = within(offer->gpus, offer->cpus, need->gpus.cpus_each);
	offer->gpus = within(offer->gpus, memory, need->memory.per_gpu);
	offer->least_gpus = MAX(fixed, 1);
	offer->most_tasks = within(offer->most_tasks, offer->gpus, need->gpus.per_task);
	if (need->gpus.tasks_each)
		offer->most_tasks =
			MIN(offer->most_tasks, (uint64_t)offer->gpus * need->gpus.tasks_each);
	return offer->gpus >= offer->least_gpus;
}

static uint32_t memory_per_node(const struct need *need, const struct stock *stock)
{
	return need->memory.all ? stock->memory : need->memory.per_node;
}

struct offer stock_offer(const struct need *need, const struct stock *stock)
{
	struct shelf shelf;
	struct cpu_room room = cpus_room(need, cpus_of(stock, &shelf));
	uint64_t memory = stock->free_memory;

	if (stock->most_memory_per_cpu)
		memory = MIN(memory, (uint64_t)stock->most_memory_per_cpu * room.usable);
	struct offer offer = {
		.cpus = within(room.usable, memory, need->memory.per_cpu),
		.most_tasks = room.most_tasks,
	};
	/* A job that has a whole node must have the memory for all of its CPUs. */
	bool is_short = stock->gives_all_cpus && !stock->whole && offer.cpus < room.usable;

	if (is_short || offer.cpus < need->least_cpus_per_node ||
	    memory_per_node(need, stock) > memory || !has_generics(need, stock) ||
	    !offer_gpus(need, stock, memory, &offer) || !offer.most_tasks)
		offer.cpus = 0;
	return offer;
}

static void take_units(const struct stock *stock, const char *name, const char *type,
		       uint32_t count, struct holding *holding)
{
	AUTO_RANGESET struct rangeset free = {0}, quiet = {0}, chosen = {0};

	find_units(stock, name, type, &free);
	rangeset_subtract(&free, holding_units(holding, name));
	rangeset_add_set(&quiet, &free);
	rangeset_subtract(&quiet, holding_units(stock->shunned, name));
	rangeset_subtract(&free, &quiet);
	rangeset_add_lowest(&chosen, &free, rangeset_add_lowest(&chosen, &quiet, count));
	holding_add_units(holding, name, &chosen);
}

static void take_generics(const struct need *need, const struct stock *stock,
			  const struct offer *offer, struct holding *holding)
{
	/* Those with a type choose first, since the others can do with what is left. */
	GENERICS_FOR_EACH(item, need->generics)
		if (*item->type)
			take_units(stock, item->name, item->type, generic_count(item), holding);
	GENERICS_FOR_EACH(item, need->generics)
		if (!*item->type)
			take_units(stock, item->name, "", generic_count(item), holding);
	if (need_counts_gpus(need) && !fixed_gpus(need, stock))
		take_units(stock, GENERIC_GPU, need->gpus.type, offer->gpus, holding);
}

static void take_all_generics(const struct stock *stock, struct holding *holding)
{
	const struct holding *whole = stock->whole;

	if (whole) {
		for (size_t i = 0; i < whole->generic_count; i++)
			holding_add_units(holding, whole->generics[i].name,
					  &whole->generics[i].units);
		return;
	}
	GENERICS_FOR_EACH(item, stock->node->generics)
		take_units(stock, item->name, "", UINT32_MAX, holding);
}

static void take_cpus(const struct need *need, const struct stock *stock, uint32_t count,
		      struct rangeset *cpus)
{
	struct shelf shelf;
	struct cpu_stock *all = cpus_of(stock, &shelf), quiet = *all;
	AUTO_RANGESET struct rangeset avoided = {0};

	if (stock->gives_all_cpus) {
		rangeset_add_set(cpus, all->whole);
		return;
	}
	rangeset_add_set(&avoided, all->taken);
	quiet.taken = &avoided;
	bool can_avoid = rangeset_add_set(&avoided, &stock->shunned->cpus) &&
			 cpus_room(need, &quiet).usable >= count;

	cpus_take(need, can_avoid ? &quiet : all, count, cpus);
}

uint32_t stock_take(const struct need *need, const struct stock *stock, const struct offer *offer,
		    struct holding *holding)
{
	uint64_t memory =
		memory_per_node(need, stock) + (uint64_t)offer->gpus * need->memory.per_gpu;
	uint32_t cpus = MAX(layout_cpus(need, offer), offer->gpus * need->gpus.cpus_each);

	cpus = MAX(cpus, need->least_cpus_per_node);
	if (stock->most_memory_per_cpu)
		cpus = MAX(cpus, howmany(memory, stock->most_memory_per_cpu));
	take_cpus(need, stock, cpus, &holding->cpus);
	if (stock->gives_all_generics)
		take_all_generics(stock, holding);
	else
		take_generics(need, stock, offer, holding);
	/* CPUs that only round the share up to a core or socket bring memory as far as it lasts. */
	memory += (uint64_t)need->memory.per_cpu * cpus_usable(need, stock->node, &holding->cpus);
	return MIN(memory, stock->free_memory);
}

static bool are_built_alike(const struct conf_node *a, const struct conf_node *b)
{
	return a->cpus == b->cpus && a->sockets == b->sockets &&
	       a->cores_per_socket == b->cores_per_socket && a->generics == b->generics;
}

bool stock_equals(const struct stock *a, const struct stock *b)
{
	return are_built_alike(a->node, b->node) && a->memory == b->memory &&
	       a->free_memory == b->free_memory && holding_equals(a->whole, b->whole) &&
	       holding_equals(a->taken, b->taken) && holding_equals(a->shunned, b->shunned) &&
	       rangeset_equals(taken_cpus(a), taken_cpus(b));
}
