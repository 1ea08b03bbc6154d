/*
 * Each CPU that a task gets is the cheapest of the pool, by a list of costs in falling order of
 * weight. So no rule is ever impossible to meet: with too many tasks, the load stays even.
 */
#include "node/binding/dealer.h"

/* Tasks take turns among groups, which are sockets unless they are bound to NUMA nodes. */
struct seat {
	uint32_t group, load;
	uint32_t holder; /* the latest task that got it, plus one */
};

struct tally {
	uint32_t tasks, holder;
};

struct dealer {
	const Yh__Binding *wish;
	const struct cpu_pool *pool;
	struct seat *seats;
	struct tally *cores, *sockets;
	uint32_t group_count;
	uint32_t turn;	 /* the group to try first */
	uint32_t holder; /* the task whose turn it is, plus one */
	bool spares_cores;
};

enum { COST_OWN, COST_OVER_LIMIT, COST_LOAD, COST_SHARED_CORE, COST_DISTANCE, COST_COUNT };

struct cost {
	uint32_t parts[COST_COUNT];
};

/* Which thread, core, socket or NUMA node a CPU is of. */
static uint32_t cpu_unit(const Yh__Hardware__Cpu *cpu, binding_kind unit)
{
	switch (unit) {
	case BIND(CORES):
		return cpu->core;
	case BIND(SOCKETS):
		return cpu->socket;
	case BIND(DOMAINS):
		return cpu->domain;
	default:
		return cpu->number;
	}
}

static bool starts_unit(const struct cpu_pool *pool, uint32_t place, binding_kind unit)
{
	return !place || cpu_unit(pool->cpus[place], unit) != cpu_unit(pool->cpus[place - 1], unit);
}

uint32_t cpu_pool_count_units(const struct cpu_pool *pool, binding_kind unit)
{
	uint32_t count = 0;

	for (uint32_t place = 0; place < pool->count; place++)
		count += starts_unit(pool, place, unit);
	return count;
}

static uint32_t others_in(const struct dealer *dealer, const struct tally *tally)
{
	return tally->tasks - (tally->holder == dealer->holder);
}

static struct cost cost_of(const struct dealer *dealer, uint32_t place)
{
	const Yh__Hardware__Cpu *cpu = dealer->pool->cpus[place];
	const struct seat *seat = &dealer->seats[place];
	uint32_t on_core = others_in(dealer, &dealer->cores[cpu->core]);
	uint32_t on_socket = others_in(dealer, &dealer->sockets[cpu->socket]);

	return (struct cost){{
		[COST_OWN] = seat->holder == dealer->holder,
		[COST_OVER_LIMIT] = on_core / (dealer->wish->tasks_per_core ?: UINT32_MAX) +
				    on_socket / (dealer->wish->tasks_per_socket ?: UINT32_MAX),
		[COST_LOAD] = seat->load,
		[COST_SHARED_CORE] = dealer->spares_cores ? on_core : 0,
		[COST_DISTANCE] = seat->group +
				  (seat->group < dealer->turn ? dealer->group_count : 0) -
				  dealer->turn,
	}};
}

static bool is_cheaper(const struct cost *a, const struct cost *b)
{
	for (size_t i = 0; i < COST_COUNT; i++)
		if (a->parts[i] != b->parts[i])
			return a->parts[i] < b->parts[i];
	return false;
}

static void count_in(const struct dealer *dealer, struct tally *tally)
{
	*tally = (struct tally){others_in(dealer, tally) + 1, dealer->holder};
}

static uint32_t take_cheapest(struct dealer *dealer)
{
	struct cost least = cost_of(dealer, 0);
	uint32_t best = 0;

	for (uint32_t place = 1; place < dealer->pool->count; place++) {
		struct cost cost = cost_of(dealer, place);

		if (is_cheaper(&cost, &least)) {
			least = cost;
			best = place;
		}
	}
	dealer->seats[best].load++;
	dealer->seats[best].holder = dealer->holder;
	count_in(dealer, &dealer->cores[dealer->pool->cpus[best]->core]);
	count_in(dealer, &dealer->sockets[dealer->pool->cpus[best]->socket]);
	return best;
}

static void deal_one(struct dealer *dealer, uint32_t cpu_count, binding_kind unit,
		     struct rangeset *cpus)
{
	Yh__Binding__Spread spread = dealer->wish->over_sockets;
	const struct cpu_pool *pool = dealer->pool;
	AUTO_RANGESET struct rangeset units = {0};
	uint32_t group = 0;

	dealer->holder++;
	for (uint32_t i = 0; i < MIN(cpu_count, pool->count); i++) {
		uint32_t place = take_cheapest(dealer);

		rangeset_add(&units, cpu_unit(pool->cpus[place], unit));
		group = dealer->seats[place].group;
		dealer->turn = (group + (spread == SPREAD(FULLY_CYCLIC))) % dealer->group_count;
	}
	dealer->turn = spread == SPREAD(BLOCK) ? 0 : (group + 1) % dealer->group_count;
	for (uint32_t place = 0; place < pool->count; place++)
		if (rangeset_contains(&units, cpu_unit(pool->cpus[place], unit)))
			rangeset_add(cpus, pool->cpus[place]->number);
}

/* Whether a task avoids the cores of others, rather than fill them. */
static bool should_spare_cores(const struct binding_scene *scene, const struct cpu_pool *pool,
			       binding_kind unit)
{
	const Yh__Binding *wish = scene->wish;
	uint32_t cores = cpu_pool_count_units(pool, BIND(CORES));
	uint64_t cores_per_task = howmany((uint64_t)scene->cpus_per_task * cores, pool->count);

	if (wish->tasks_per_core > 1)
		return false;
	if ((wish->over_cores ?: wish->over_sockets) != SPREAD(BLOCK))
		return true;
	return unit != BIND(THREADS) && scene->task_count * cores_per_task <= cores;
}

void dealer_deal(const struct binding_scene *scene, const struct cpu_pool *pool, binding_kind unit,
		 struct task_binding *tasks)
{
	AUTO_FREE struct seat *seats = xcalloc(pool->count, sizeof(*seats));
	AUTO_FREE struct tally *cores = xcalloc(scene->hardware->cores, sizeof(*cores));
	AUTO_FREE struct tally *sockets = xcalloc(scene->hardware->sockets, sizeof(*sockets));
	struct dealer dealer = {
		.wish = scene->wish,
		.pool = pool,
		.seats = seats,
		.cores = cores,
		.sockets = sockets,
		.group_count = 1,
		.spares_cores = should_spare_cores(scene, pool, unit),
	};

	for (uint32_t place = 1; place < pool->count; place++) {
		dealer.group_count +=
			starts_unit(pool, place, unit == BIND(DOMAINS) ? unit : BIND(SOCKETS));
		seats[place].group = dealer.group_count - 1;
	}
	for (uint32_t task = 0; task < scene->task_count; task++)
		deal_one(&dealer, scene->cpus_per_task, unit, &tasks[task].cpus);
}
