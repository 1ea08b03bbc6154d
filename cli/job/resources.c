/* The table of resource options, how their values are read, and what they imply. */
#include "cli/job/resources.h"

#include <string.h>

#include "cli/options/values.h"
#include "cli/options/variables.h"
#include "conf/cluster/generics.h"
#include "wire/message.h"

void resources_release(Yh__Demand *demand)
{
	free(TAKE(demand->generics));
	free(TAKE(demand->gpu_type));
}

/* An optional count of a Demand, as its row in the table points to it. */
struct count {
	protobuf_c_boolean given;
	uint32_t value;
};
#define SETS_COUNT(setter, member) SETS(setter, Yh__Demand, has_##member)

_Static_assert(offsetof(Yh__Demand, gpus) - offsetof(Yh__Demand, has_gpus) ==
		       offsetof(struct count, value),
	       "protobuf-c puts an optional number just after its flag");

static int set_count(void *field, const char *value, struct error *error)
{
	struct count *count = field;

	count->given = true;
	return option_set_count(&count->value, value, error);
}

/* COUNT, or "*" for any. Of MIN-MAX only the least counts. */
static int set_least(void *field, const char *value, struct error *error)
{
	AUTO_FREE char *least = xstrndup(value, strcspn(value, "-") ?: strlen(value));

	*(struct count *)field = (struct count){0};
	return strcmp(value, "*") == 0 ? 0 : set_count(field, least, error);
}

static int set_shape(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;
	void *const parts[] = {&demand->has_sockets_per_node, &demand->has_cores_per_socket,
			       &demand->has_threads_per_core};
	AUTO_FREE char *copy = xstrdup(value);
	char *rest = copy;
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts) && rest && result == 0; i++)
		result = set_least(parts[i], strsep(&rest, ":"), error);
	if (result == 0 && rest)
		return FAIL(error, EINVAL, "'%s' is not SOCKETS[:CORES[:THREADS]]", value);
	return result;
}

static int set_generics(void *field, const char *value, struct error *error)
{
	AUTO_FREE struct generics *list = NULL;
	char **text = field;

	free(TAKE(*text));
	/* Scripts pass lists that may be empty, as in --gres="$GRES". */
	if (!*value)
		return 0;
	int result = generics_parse(value, &list, error);

	if (result < 0)
		error_prefix(error, GENERICS_INVALID);
	else
		*text = generics_format(list) ?: xstrdup("none");
	return result;
}

/* [TYPE:]COUNT. No GPUs in a step means none of its job's. */
static int read_gpus(Yh__Demand *demand, void *field, const char *value, struct error *error)
{
	const char *colon = strrchr(value, ':'), *number = colon ? colon + 1 : value;
	AUTO_FREE char *type = colon ? xstrndup(value, colon - value) : NULL;

	if (strchr(value, ',') || (type && demand->gpu_type && strcmp(type, demand->gpu_type) != 0))
		return FAIL(error, EINVAL, "only --gres can ask for GPUs of more than one type");
	if (strcmp(number, "0") == 0) {
		*(struct count *)field = (struct count){0};
		demand->generics = demand->generics ?: xstrdup("none");
		return 0;
	}
	demand->gpu_type = demand->gpu_type ?: TAKE(type);
	return set_count(field, number, error);
}

static int set_gpus(void *field, const char *value, struct error *error)
{
	return read_gpus(field, &((Yh__Demand *)field)->has_gpus, value, error);
}

static int set_gpus_per_node(void *field, const char *value, struct error *error)
{
	return read_gpus(field, &((Yh__Demand *)field)->has_gpus_per_node, value, error);
}

static int set_gpus_per_task(void *field, const char *value, struct error *error)
{
	return read_gpus(field, &((Yh__Demand *)field)->has_gpus_per_task, value, error);
}

static int set_memory(void *field, const char *value, struct error *error)
{
	struct count *count = field;
	int result = option_set_megabytes(&count->value, value, error);

	count->given = count->value > 0;
	return result;
}

static const struct option_spec options[] = {
	{"gres", 0, "LIST", "NAME[:TYPE][:COUNT],... on each node; or none",
	 SETS(set_generics, Yh__Demand, generics)},
	{"gpus", 'G', "COUNT", "how many GPUs in all; or TYPE:COUNT", .set = set_gpus,
	 .topic = "gpus"},
	{"gpus-per-node", 0, "COUNT", "likewise, on each node", .set = set_gpus_per_node,
	 .topic = "gpus-per-node"},
	{"gpus-per-task", 0, "COUNT", "likewise, for each task", .set = set_gpus_per_task,
	 .topic = "gpus-per-task"},
	{"ntasks-per-gpu", 0, "COUNT", "how many tasks share each GPU",
	 SETS_COUNT(set_count, ntasks_per_gpu)},
	{"cpus-per-gpu", 0, "COUNT", "how many CPUs for each GPU",
	 SETS_COUNT(set_count, cpus_per_gpu), .topic = "cpus"},
	{"mem-per-gpu", 0, "SIZE", "memory for each GPU, in place of --mem",
	 SETS_COUNT(set_memory, memory_per_gpu), .topic = "memory"},
	{"extra-node-info", 'B', "S[:C[:T]]", "the next three at once", .set = set_shape},
	{"sockets-per-node", 0, "COUNT", "at least so many sockets of each node",
	 SETS_COUNT(set_least, sockets_per_node)},
	{"cores-per-socket", 0, "COUNT", "at least so many cores of each socket",
	 SETS_COUNT(set_least, cores_per_socket)},
	{"threads-per-core", 0, "COUNT", "use so many threads of each core",
	 SETS_COUNT(set_least, threads_per_core)},
	{"ntasks-per-socket", 0, "COUNT", "at most so many tasks on a socket",
	 SETS_COUNT(set_count, tasks_per_socket)},
	{"ntasks-per-core", 0, "COUNT", "at most so many tasks on a core",
	 SETS_COUNT(set_count, tasks_per_core)},
	{0},
};

const struct option_group resource_group = {"GPUs, sockets and cores", options, OPTIONS_OBEYED};

static uint32_t gpus_per_node(const Yh__Demand *demand)
{
	AUTO_FREE struct generics *list = NULL;

	if (demand->generics)
		generics_parse(demand->generics, &list, NULL);
	return demand->gpus_per_node ?: generics_total(list, GENERIC_GPU, "");
}

static bool counts_gpus(const Yh__Demand *demand)
{
	return demand->has_gpus || demand->has_gpus_per_task || demand->has_ntasks_per_gpu;
}

static bool names_generics(const Yh__Demand *demand)
{
	return demand->generics || demand->has_gpus_per_node || counts_gpus(demand);
}

static int inherit(Yh__Demand *demand, const char *name, const char *option, struct error *error)
{
	const struct option_binding bindings[] = {{&resource_group, demand}, {0}};
	const struct option_variable variables[] = {{name, option, false}, {0}};

	return options_parse_variables(bindings, variables, error);
}

/* SLURM_GPUS and SLURM_GPUS_PER_NODE are not read: a step that says nothing has them all. */
int resources_inherit(Yh__Demand *demand, struct error *error)
{
	static const struct option_variable rivals[] = {
		{"SLURM_STEP_GRES", "gres", false},
		{"SLURM_GPUS_PER_TASK", "gpus-per-task", false},
		{"SLURM_NTASKS_PER_GPU", "ntasks-per-gpu", false},
	};
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rivals) && result == 0 && !names_generics(demand); i++)
		result = inherit(demand, rivals[i].name, rivals[i].option, error);
	if (result == 0 && !demand->has_cpus_per_gpu && !demand->has_cpus_per_task &&
	    (counts_gpus(demand) || gpus_per_node(demand)))
		result = inherit(demand, "SLURM_CPUS_PER_GPU", "cpus-per-gpu", error);
	if (result == 0 && !demand->has_threads_per_core)
		result = inherit(demand, "SLURM_THREADS_PER_CORE", "threads-per-core", error);
	return result;
}

static uint64_t tasks_for_gpus(const Yh__Demand *demand, uint64_t gpus)
{
	return demand->has_gpus_per_task ? gpus / demand->gpus_per_task
					 : gpus * demand->ntasks_per_gpu;
}

static uint64_t tasks_for_shape(const Yh__Demand *demand)
{
	uint64_t sockets = demand->sockets_per_node, cores = sockets * demand->cores_per_socket;

	if (demand->has_tasks_per_socket)
		return sockets * demand->tasks_per_socket;
	if (demand->has_tasks_per_core)
		return MIN(cores, UINT32_MAX) * demand->tasks_per_core;
	return MIN(cores, UINT32_MAX) * demand->threads_per_core / MAX(demand->cpus_per_task, 1);
}

void resources_imply_tasks(Yh__Demand *demand)
{
	if (demand->has_tasks || demand->has_tasks_per_node)
		return;
	uint64_t tasks = tasks_for_gpus(demand, demand->gpus);
	uint64_t per_node =
		tasks_for_gpus(demand, gpus_per_node(demand)) ?: tasks_for_shape(demand);

	if (tasks)
		MESSAGE_SET(demand, tasks, MIN(tasks, UINT32_MAX));
	else if (per_node)
		MESSAGE_SET(demand, tasks_per_node, MIN(per_node, UINT32_MAX));
}
