/* Applies --gpu-bind. Without it, each task has all of its step's GPUs. */
#include "node/binding/gpus.h"

#include <string.h>

static const Yh__Inventory__Device *find_device(const Yh__Inventory *inventory, uint32_t index)
{
	for (size_t i = 0; i < inventory->n_devices; i++)
		if (inventory->devices[i]->index == index &&
		    !strcmp(inventory->devices[i]->name, "gpu"))
			return inventory->devices[i];
	return NULL;
}

/* A driver passes over the devices that it may not open, and counts the rest in its own order. */
static uint32_t find_ordinal(const struct binding_scene *scene, const struct rangeset *indexes,
			     const Yh__Inventory__Device *device)
{
	uint32_t before = 0;

	if (!scene->hides_devices || device->kind == YH__INVENTORY__DEVICE__KIND__PLAIN)
		return device->ordinal;
	RANGESET_FOR_EACH(index, indexes) {
		const Yh__Inventory__Device *other = find_device(scene->inventory, index);

		before += other && other->ordinal < device->ordinal;
	}
	return before;
}

static void add_gpu(const struct binding_scene *scene, const struct rangeset *indexes,
		    uint32_t index, struct gpus *gpus)
{
	const Yh__Inventory__Device *device = find_device(scene->inventory, index);
	struct gpu *gpu = &gpus->each[gpus->count++];

	gpu->index = index;
	gpu->ordinal = device ? find_ordinal(scene, indexes, device) : index;
	hardware_find_cpus(scene->hardware, scene->inventory, device ? device->near_cpus : NULL,
			   device ? device->n_near_cpus : 0, &gpu->near);
}

void gpus_find(const struct binding_scene *scene, struct gpus *gpus)
{
	*gpus = (struct gpus){.on_node = find_device(scene->inventory, 0) != NULL};
	for (size_t i = 0; i < scene->share->n_generics && !gpus->each; i++) {
		const Yh__Share__Generic *generic = scene->share->generics[i];
		struct rangeset indexes;

		if (strcmp(generic->name, "gpu") != 0 ||
		    rangeset_view(&indexes, generic->step, generic->n_step, UINT16_MAX) < 0)
			continue;
		if (rangeset_view(&gpus->of_job, generic->job, generic->n_job, UINT16_MAX) < 0)
			gpus->of_job.count = 0;
		gpus->on_node = true;
		gpus->each = xcalloc(rangeset_size(&indexes) + 1, sizeof(*gpus->each));
		RANGESET_FOR_EACH(index, &indexes)
			add_gpu(scene, &indexes, index, gpus);
	}
}

void gpus_release(struct gpus *gpus)
{
	for (uint32_t place = 0; place < gpus->count; place++)
		rangeset_release(&gpus->each[place].near);
	free(gpus->each);
}

static bool is_near(const struct gpu *gpu, const struct task_binding *task)
{
	bool found = false;

	RANGESET_FOR_EACH(cpu, &gpu->near)
		found |= task_may_use(task, cpu);
	return found;
}

/* A GPU with room goes before a near one, so that none has more than its part. */
static void take_one(struct gpus *gpus, uint32_t tasks_per_gpu, struct task_binding *task)
{
	uint64_t least = UINT64_MAX;
	uint32_t best = 0;

	for (uint32_t place = 0; place < gpus->count; place++) {
		const struct gpu *gpu = &gpus->each[place];
		uint64_t cost = 2ULL * (gpu->tasks / tasks_per_gpu) + !is_near(gpu, task);

		if (cost < least && !rangeset_contains(&task->gpus, place)) {
			least = cost;
			best = place;
		}
	}
	gpus->each[best].tasks++;
	rangeset_add(&task->gpus, best);
}

static int take_listed(const binding_rule *rule, const struct gpus *gpus, uint32_t task,
		       struct rangeset *places, struct error *error)
{
	int result = binding_pick(rule, task, places, error);
	uint32_t last = result < 0 ? 0 : places->ranges[places->count - 1].end - 1;

	if (last >= gpus->count)
		return FAIL(error, EINVAL,
			    "--gpu-bind names GPU %u, but on this node the step has only %u, "
			    "counted from 0",
			    last, gpus->count);
	return result;
}

static int bind_task(const binding_rule *rule, struct gpus *gpus, uint32_t index,
		     struct task_binding *task, struct error *error)
{
	if (rule->kind == BIND(MAP) || rule->kind == BIND(MASK))
		return take_listed(rule, gpus, index, &task->gpus, error);
	if (rule->kind == BIND(SINGLE))
		take_one(gpus, rule->count ?: 1, task);
	for (uint32_t i = 0; rule->kind == BIND(PER_TASK) && i < MIN(rule->count, gpus->count); i++)
		take_one(gpus, 1, task);
	for (uint32_t place = 0; rule->kind == BIND(CLOSEST) && place < gpus->count; place++)
		if (is_near(&gpus->each[place], task))
			rangeset_add(&task->gpus, place);
	if (!task->gpus.count)
		rangeset_add_range(&task->gpus, (struct range){0, gpus->count});
	return 0;
}

int gpus_bind(const struct binding_scene *scene, struct gpus *gpus, struct task_binding *tasks,
	      struct error *error)
{
	int result = 0;

	for (uint32_t task = 0; gpus->count && task < scene->task_count && result == 0; task++)
		result = bind_task(scene->wish->gpus, gpus, task, &tasks[task], error);
	return result;
}
