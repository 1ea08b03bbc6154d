/* Tallies what nodes have of a need's finer demands, and puts the lack into words. */
#include "ctl/sched/fit/shortage.h"

#include <inttypes.h>

#include "base/buffer.h"

void shortage_count(struct shortage *shortage, const struct stock *stock)
{
	const struct need *need = shortage->need;
	uint32_t gpus = stock_count(stock, GENERIC_GPU, need->gpus.type);
	uint32_t *most = shortage->most;

	GENERICS_FOR_EACH(item, need->generics) {
		uint32_t count = stock_count(stock, item->name, item->type);

		*most = MAX(*most, count);
		most++;
	}
	shortage->most_gpus = MAX(shortage->most_gpus, gpus);
	shortage->gpus += gpus;
	shortage->has_shape |= stock_usable_cpus(need, stock) > 0;
}

static bool explain_gpus(const struct shortage *shortage, const char *holder, struct error *error)
{
	const struct need *need = shortage->need;
	const char *type = need->gpus.type, *colon = *type ? ":" : "";
	uint64_t wanted = MAX(need->gpus.total, need_gpus_for_tasks(need, need_least_tasks(need)));

	if (wanted > shortage->gpus)
		error_set(error, "gpu:%s%s%" PRIu64 " in all was asked for, and %s has %" PRIu64,
			  type, colon, wanted, holder, shortage->gpus);
	else if (wanted > (uint64_t)shortage->most_gpus * need->max_nodes)
		error_set(error,
			  "gpu:%s%s%" PRIu64 " was asked for on at most %u node%s, and %s has at "
			  "most %u on a node",
			  type, colon, wanted, need->max_nodes, plural(need->max_nodes), holder,
			  shortage->most_gpus);
	else
		return false;
	return true;
}

bool shortage_explain_generics(const struct shortage *shortage, const char *holder,
			       struct error *error)
{
	const struct generics *list = shortage->need->generics;

	GENERICS_FOR_EACH(item, list) {
		uint32_t wanted = generics_total(list, item->name, item->type);
		uint32_t most = shortage->most[item - list->items];

		if (wanted > most) {
			error_set(error, "%s:%s%s%u per node was asked for, and %s has at most %u",
				  item->name, item->type, *item->type ? ":" : "", wanted, holder,
				  most);
			return true;
		}
	}
	return explain_gpus(shortage, holder, error);
}

/* " --threads-per-core=1 --gres=gpu:2", for the caller to free. */
static char *name_options(const struct need *need, bool with_generics)
{
	const struct {
		const char *name;
		uint32_t value;
		bool is_generic;
	} options[] = {
		{"sockets-per-node", need->shape.sockets, false},
		{"cores-per-socket", need->shape.cores, false},
		{"threads-per-core", need->shape.threads, false},
		{"ntasks-per-socket", need->shape.tasks_per_socket, false},
		{"ntasks-per-core", need->shape.tasks_per_core, false},
		{"gpus", need->gpus.total, true},
		{"gpus-per-task", need->gpus.per_task, true},
		{"ntasks-per-gpu", need->gpus.tasks_each, true},
		{"cpus-per-gpu", need->gpus.cpus_each, true},
		{"mem-per-gpu", need->memory.per_gpu, true},
	};
	AUTO_FREE char *generics = with_generics ? generics_format(need->generics) : NULL;
	struct buffer text = {0};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (options[i].value && (with_generics || !options[i].is_generic))
			buffer_printf(&text, " --%s=%u", options[i].name, options[i].value);
	if (generics)
		buffer_printf(&text, " --gres=%s", generics);
	return buffer_take_text(&text);
}

bool shortage_explain_shape(const struct shortage *shortage, const char *holder,
			    struct error *error)
{
	if (shortage->has_shape)
		return false;
	AUTO_FREE char *options = name_options(shortage->need, false);

	error_set(error, "no node of %s has the CPUs for%s", holder, options);
	return true;
}

bool shortage_explain_mixture(const struct shortage *shortage, const char *holder,
			      struct error *error)
{
	const struct need *need = shortage->need;
	AUTO_FREE char *options = name_options(need, true);
	uint64_t tasks = need_least_tasks(need);

	if (*options)
		error_set(error, "%s has no room for %" PRIu64 " task%s of %u CPU%s with%s", holder,
			  tasks, plural(tasks), need->cpus_per_task, plural(need->cpus_per_task),
			  options);
	return *options;
}
