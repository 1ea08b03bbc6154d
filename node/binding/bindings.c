/* Chooses the bindings, and puts them into words. */
#include "node/binding/bindings.h"

#include <string.h>

#include "base/buffer.h"
#include "node/binding/cpus.h"

static const struct {
	Yh__Inventory__GpuVariable flag;
	const char *name;
} gpu_variables[] = {
	{YH__INVENTORY__GPU_VARIABLE__CUDA, "CUDA_VISIBLE_DEVICES"},
	{YH__INVENTORY__GPU_VARIABLE__ROCM, "ROCR_VISIBLE_DEVICES"},
	{YH__INVENTORY__GPU_VARIABLE__LEVEL_ZERO, "ZE_AFFINITY_MASK"},
	{YH__INVENTORY__GPU_VARIABLE__OPENCL, "GPU_DEVICE_ORDINAL"},
};

int bindings_choose(struct bindings *bindings, const struct binding_scene *scene,
		    struct error *error)
{
	static const binding_rule unset;
	static const Yh__Binding defaults = {
		.cpus = (binding_rule *)&unset,
		.memory = (binding_rule *)&unset,
		.gpus = (binding_rule *)&unset,
	};
	struct task_binding *tasks = xcalloc(scene->task_count, sizeof(*tasks));

	*bindings = (struct bindings){.scene = *scene, .tasks = tasks};
	bindings->scene.wish = scene->wish ?: &defaults;
	scene = &bindings->scene;
	gpus_find(scene, &bindings->gpus);
	int kind = cpus_bind(scene, tasks, error);

	if (kind < 0)
		return kind;
	bindings->cpu_kind = kind;
	return cpus_bind_memory(scene, tasks, error)
		       ?: gpus_bind(scene, &bindings->gpus, tasks, error);
}

void bindings_release(struct bindings *bindings)
{
	for (uint32_t task = 0; task < bindings->scene.task_count; task++) {
		rangeset_release(&bindings->tasks[task].cpus);
		rangeset_release(&bindings->tasks[task].domains);
		rangeset_release(&bindings->tasks[task].gpus);
	}
	free(bindings->tasks);
	gpus_release(&bindings->gpus);
}

static void append_mask(struct buffer *text, const struct rangeset *set)
{
	uint32_t end = set->count ? set->ranges[set->count - 1].end : 1;

	buffer_append_text(text, "0x");
	for (uint32_t digit = howmany(end, 4); digit-- > 0;) {
		int value = 0;

		for (uint32_t bit = 0; bit < 4; bit++)
			value |= rangeset_contains(set, 4 * digit + bit) << bit;
		buffer_append(text, &"0123456789abcdef"[value], 1);
	}
}

static char *list_gpus(const struct gpus *gpus, const struct rangeset *places, bool as_ordinals)
{
	struct buffer text = {0};

	RANGESET_FOR_EACH(place, places)
		buffer_printf(&text, "%s%u", buffer_size(&text) ? "," : "",
			      as_ordinals ? gpus->each[place].ordinal : gpus->each[place].index);
	return buffer_take_text(&text);
}

/* yhrun knows an enclosing step's NAME by its being the other three put together. */
static void add_rule(struct strings *variables, const char *name, const binding_rule *rule,
		     const char *type, const char *list)
{
	const char *verbosity = rule->verbose ? "verbose" : "quiet";

	strings_add(variables, xasprintf("%s=%s,%s%s", name, verbosity, type, list));
	strings_add(variables, xasprintf("%s_VERBOSE=%s", name, verbosity));
	strings_add(variables, xasprintf("%s_TYPE=%s", name, type));
	strings_add(variables, xasprintf("%s_LIST=%s", name, list));
}

/* As in Slurm, a binding that was worked out here is shown as the masks that came of it. */
static void add_cpu_rule(const struct bindings *bindings, struct strings *variables)
{
	/* The kernel refuses a variable of 128 KiB. */
	enum { MAX_MASKS = 120 * KIB };
	const binding_rule *rule = bindings->scene.wish->cpus;
	bool is_worked_out = !rule->list && bindings->cpu_kind > BIND(NONE);
	AUTO_BUFFER struct buffer masks = {0};

	for (uint32_t task = 0; is_worked_out && task < bindings->scene.task_count; task++) {
		buffer_append_text(&masks, task ? "," : "");
		append_mask(&masks, &bindings->tasks[task].cpus);
	}
	if (is_worked_out && buffer_size(&masks) <= MAX_MASKS)
		add_rule(variables, "SLURM_CPU_BIND", rule, binding_name(BINDING_CPUS, BIND(MASK)),
			 buffer_text(&masks));
	else
		add_rule(variables, "SLURM_CPU_BIND", rule,
			 binding_name(BINDING_CPUS, bindings->cpu_kind), rule->list ?: "");
}

static void add_job_gpus(const struct gpus *gpus, struct strings *variables)
{
	struct buffer text = {0};

	RANGESET_FOR_EACH(index, &gpus->of_job)
		buffer_printf(&text, "%s%u", buffer_size(&text) ? "," : "SLURM_JOB_GPUS=", index);
	if (buffer_size(&text))
		strings_add(variables, buffer_take_text(&text));
}

void bindings_add_node_variables(const struct bindings *bindings, struct strings *variables)
{
	const binding_rule *memory = bindings->scene.wish->memory;
	struct range all = {0, bindings->gpus.count};

	if (bindings->cpu_kind || bindings->scene.wish->cpus->verbose)
		add_cpu_rule(bindings, variables);
	if (memory->kind || memory->verbose)
		add_rule(variables, "SLURM_MEM_BIND", memory,
			 binding_name(BINDING_MEMORY, memory->kind), memory->list ?: "");
	if (memory->prefers)
		strings_add(variables, xstrdup("SLURM_MEM_BIND_PREFER=prefer"));
	add_job_gpus(&bindings->gpus, variables);
	if (!all.end)
		return;
	AUTO_FREE char *indexes =
		list_gpus(&bindings->gpus, &(struct rangeset){.ranges = &all, .count = 1}, false);

	strings_add(variables, xasprintf("SLURM_STEP_GPUS=%s", indexes));
	strings_add(variables, xasprintf("SLURM_GPUS_ON_NODE=%u", all.end));
}

/* A task without GPUs gets empty lists: with none at all, it would take every GPU for its own. */
void bindings_add_task_variables(const struct bindings *bindings, uint32_t task,
				 struct strings *variables)
{
	if (!bindings->gpus.on_node)
		return;
	AUTO_FREE char *ordinals = list_gpus(&bindings->gpus, &bindings->tasks[task].gpus, true);

	for (size_t i = 0; i < ARRAY_SIZE(gpu_variables); i++)
		if (bindings->scene.inventory->gpu_variables & gpu_variables[i].flag)
			strings_add(variables, xasprintf("%s=%s", gpu_variables[i].name, ordinals));
}

static void report_set(struct buffer *text, const char *option, const char *kind, const char *who,
		       const char *noun, const struct rangeset *set)
{
	AUTO_FREE char *numbers = rangeset_format(set);

	buffer_printf(text, "%s=%.*s - %s: ", option, (int)strcspn(kind, ":"), kind, who);
	if (!set->count) {
		buffer_append_text(text, "not bound\n");
		return;
	}
	buffer_printf(text, "%s %s, mask ", noun, numbers);
	append_mask(text, set);
	buffer_append_text(text, "\n");
}

char *bindings_report(const struct bindings *bindings, uint32_t task, const char *node,
		      uint32_t rank)
{
	const Yh__Binding *wish = bindings->scene.wish;
	const struct task_binding *own = &bindings->tasks[task];
	struct buffer text = {0};

	if (!wish->cpus->verbose && !wish->memory->verbose && !wish->gpus->verbose)
		return NULL;
	AUTO_FREE char *who = xasprintf("%s, task %u %u", node, rank, task);

	if (wish->cpus->verbose)
		report_set(&text, "cpu-bind", binding_name(BINDING_CPUS, bindings->cpu_kind), who,
			   "CPU", &own->cpus);
	if (wish->memory->verbose)
		report_set(&text, "mem-bind", binding_name(BINDING_MEMORY, wish->memory->kind), who,
			   "NUMA node", &own->domains);
	if (wish->gpus->verbose)
		report_set(&text, "gpu-bind", binding_name(BINDING_GPUS, wish->gpus->kind), who,
			   "the step's GPU", &own->gpus);
	return buffer_take_text(&text);
}
