/* Applies --cpu-bind and --mem-bind, and the defaults where they are not given. */
#include "node/binding/cpus.h"

#include "node/binding/dealer.h"

static void find_step_cpus(const struct binding_scene *scene, struct rangeset *cpus)
{
	hardware_find_cpus(scene->hardware, scene->inventory, scene->share->step_cpus,
			   scene->share->n_step_cpus, cpus);
}

static void fill_pool(const struct binding_scene *scene, const struct rangeset *step_cpus,
		      struct cpu_pool *pool)
{
	uint32_t most = scene->wish->threads_per_core ?: UINT32_MAX, on_core = 0;

	for (size_t i = 0; i < scene->hardware->n_cpus; i++) {
		const Yh__Hardware__Cpu *cpu = scene->hardware->cpus[i];

		if (!rangeset_contains(step_cpus, cpu->number))
			continue;
		if (pool->count && pool->cpus[pool->count - 1]->core != cpu->core)
			on_core = 0;
		if (on_core++ < most)
			pool->cpus[pool->count++] = cpu;
	}
}

static binding_kind choose_kind(const struct binding_scene *scene, const struct cpu_pool *pool)
{
	static const binding_kind units[] = {BIND(THREADS), BIND(CORES), BIND(SOCKETS)};
	const Yh__Binding *wish = scene->wish;
	uint64_t needed = (uint64_t)scene->task_count * scene->cpus_per_task;

	if (wish->cpus->kind || hardware_is_folded(scene->hardware, scene->inventory))
		return wish->cpus->kind;
	for (size_t i = 0; wish->automatic && i < ARRAY_SIZE(units); i++) {
		/* Whole cores go to tasks only if each then has as many as it has CPUs. */
		if (needed == cpu_pool_count_units(pool, units[i]) &&
		    (units[i] == BIND(THREADS) || scene->cpus_per_task == 1))
			return units[i];
	}
	return wish->otherwise;
}

/* A task that is not bound may use all its job's CPUs: it may be mpirun's daemon. */
static void confine(const struct binding_scene *scene, binding_kind kind,
		    struct task_binding *tasks)
{
	AUTO_RANGESET struct rangeset cpus = {0};

	if (scene->wish->unconfined || hardware_is_folded(scene->hardware, scene->inventory))
		return;
	if (kind == BIND(NONE))
		hardware_find_cpus(scene->hardware, scene->inventory, scene->share->job_cpus,
				   scene->share->n_job_cpus, &cpus);
	else
		find_step_cpus(scene, &cpus);
	if (rangeset_size(&cpus) == scene->hardware->n_cpus)
		return;
	for (uint32_t task = 0; task < scene->task_count; task++)
		rangeset_add_set(&tasks[task].cpus, &cpus);
}

static uint32_t nth_of(const struct rangeset *set, uint32_t place)
{
	uint32_t before = place % rangeset_size(set);

	RANGESET_FOR_EACH(number, set)
		if (before-- == 0)
			return number;
	return 0;
}

static void find_domains(const struct cpu_pool *pool, struct rangeset *domains)
{
	for (uint32_t place = 0; place < pool->count; place++)
		rangeset_add(domains, pool->cpus[place]->domain);
}

static int check_within(const struct rangeset *wanted, const struct rangeset *held,
			const char *noun, struct error *error)
{
	AUTO_RANGESET struct rangeset outside = {0};

	rangeset_add_set(&outside, wanted);
	rangeset_subtract(&outside, held);
	if (!outside.count)
		return 0;
	AUTO_FREE char *outside_text = rangeset_format(&outside),
		       *held_text = rangeset_format(held);

	return FAIL(error, EINVAL, "--cpu-bind names %s %s, but on this node the step has %s %s",
		    noun, outside_text, noun, held_text);
}

static int bind_to_domains(const binding_rule *rule, const struct cpu_pool *pool, uint32_t task,
			   struct rangeset *cpus, struct error *error)
{
	AUTO_RANGESET struct rangeset held = {0}, wanted = {0};

	find_domains(pool, &held);
	if (rule->kind == BIND(RANK_DOMAIN))
		rangeset_add(&wanted, nth_of(&held, task));
	else if (binding_pick(rule, task, &wanted, error) < 0)
		return -EINVAL;
	for (uint32_t place = 0; place < pool->count; place++)
		if (rangeset_contains(&wanted, pool->cpus[place]->domain))
			rangeset_add(cpus, pool->cpus[place]->number);
	return check_within(&wanted, &held, "NUMA node", error);
}

static int bind_by_place(const struct binding_scene *scene, const struct cpu_pool *pool,
			 const struct rangeset *step_cpus, uint32_t task, struct rangeset *cpus,
			 struct error *error)
{
	const binding_rule *rule = scene->wish->cpus;
	uint64_t first = (uint64_t)task * scene->cpus_per_task;

	if (rule->kind == BIND(MAP) || rule->kind == BIND(MASK))
		return binding_pick(rule, task, cpus, error)
			       ?: check_within(cpus, step_cpus, "CPU", error);
	if (rule->kind != BIND(RANK))
		return bind_to_domains(rule, pool, task, cpus, error);
	for (uint32_t i = 0; i < MIN(scene->cpus_per_task, pool->count); i++)
		rangeset_add(cpus, pool->cpus[(first + i) % pool->count]->number);
	return 0;
}

int cpus_bind(const struct binding_scene *given, struct task_binding *tasks, struct error *error)
{
	struct binding_scene settled = *given, *scene = &settled;
	AUTO_FREE const Yh__Hardware__Cpu **room =
		xcalloc(scene->hardware->n_cpus, sizeof(Yh__Hardware__Cpu *));
	AUTO_RANGESET struct rangeset step_cpus = {0};
	struct cpu_pool pool = {room, 0};
	int result = 0;

	find_step_cpus(scene, &step_cpus);
	fill_pool(scene, &step_cpus, &pool);
	if (scene->wish->parts_cpus && pool.count > scene->task_count)
		scene->cpus_per_task = pool.count / MAX(scene->task_count, 1);
	binding_kind kind = choose_kind(scene, &pool);

	if (kind == BIND(UNSET) || kind == BIND(NONE))
		confine(scene, kind, tasks);
	else if (kind >= BIND(THREADS) && kind <= BIND(DOMAINS))
		dealer_deal(scene, &pool, kind, tasks);
	else
		for (uint32_t task = 0; task < scene->task_count && result == 0; task++)
			result = bind_by_place(scene, &pool, &step_cpus, task, &tasks[task].cpus,
					       error);
	return result ?: (int)kind;
}

static void find_local_domains(const Yh__Hardware *hardware, const struct task_binding *task,
			       struct rangeset *domains)
{
	for (size_t i = 0; i < hardware->n_cpus; i++)
		if (task_may_use(task, hardware->cpus[i]->number))
			rangeset_add(domains, hardware->cpus[i]->domain);
}

/* A list may name a NUMA node that has no CPUs, so only the kernel can say whether it is good. */
int cpus_bind_memory(const struct binding_scene *scene, struct task_binding *tasks,
		     struct error *error)
{
	const binding_rule *rule = scene->wish->memory;
	AUTO_RANGESET struct rangeset all = {0};

	if (rule->kind == BIND(UNSET) || rule->kind == BIND(NONE))
		return 0;
	find_local_domains(scene->hardware, &(struct task_binding){0}, &all);
	for (uint32_t task = 0; task < scene->task_count; task++) {
		struct rangeset *domains = &tasks[task].domains;

		if (rule->kind == BIND(LOCAL))
			find_local_domains(scene->hardware, &tasks[task], domains);
		else if (rule->kind == BIND(RANK))
			rangeset_add(domains, nth_of(&all, task));
		else if (binding_pick(rule, task, domains, error) < 0)
			return -EINVAL;
	}
	return 0;
}
