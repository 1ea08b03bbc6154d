/* The checks on a Demand that hold whatever the cluster, and the meaning of its special values. */
#include "ctl/core/demand.h"

#include "base/set/hostlist.h"
#include "base/text/duration.h"
#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"

static int check_counts(const Yh__Demand *demand, struct error *error)
{
	const struct {
		const char *what;
		bool given;
		uint32_t value, most;
	} counts[] = {
		{"node count", demand->has_min_nodes, demand->min_nodes, CONF_MAX_NODES},
		{"task count", demand->has_tasks, demand->tasks, LIMIT_TASKS},
		{"number of tasks per node", demand->has_tasks_per_node, demand->tasks_per_node,
		 LIMIT_TASKS},
		{"tree's width", demand->has_tree_width, demand->tree_width, LIMIT_TREE_WIDTH},
		{"number of switches", demand->has_switches, demand->switches, UINT32_MAX},
		{"plane size", demand->has_plane_size, demand->plane_size, LIMIT_TASKS},
		{"memory per CPU", demand->has_memory_per_cpu, demand->memory_per_cpu, UINT32_MAX},
		{"number of CPUs per task", demand->has_cpus_per_task, demand->cpus_per_task,
		 LIMIT_CPUS_PER_TASK},
		{"number of sockets per node", demand->has_sockets_per_node,
		 demand->sockets_per_node, UINT16_MAX},
		{"number of cores per socket", demand->has_cores_per_socket,
		 demand->cores_per_socket, UINT16_MAX},
		{"number of threads per core", demand->has_threads_per_core,
		 demand->threads_per_core, UINT16_MAX},
		{"number of tasks per socket", demand->has_tasks_per_socket,
		 demand->tasks_per_socket, UINT16_MAX},
		{"number of tasks per core", demand->has_tasks_per_core, demand->tasks_per_core,
		 UINT16_MAX},
		{"number of GPUs per node", demand->has_gpus_per_node, demand->gpus_per_node,
		 UINT16_MAX},
		{"number of GPUs per task", demand->has_gpus_per_task, demand->gpus_per_task,
		 UINT16_MAX},
		{"number of tasks per GPU", demand->has_ntasks_per_gpu, demand->ntasks_per_gpu,
		 UINT16_MAX},
		{"number of CPUs per GPU", demand->has_cpus_per_gpu, demand->cpus_per_gpu,
		 UINT16_MAX},
		{"number of GPUs", demand->has_gpus, demand->gpus, LIMIT_TASKS},
		{"memory per GPU", demand->has_memory_per_gpu, demand->memory_per_gpu, UINT32_MAX},
	};

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (counts[i].given && (counts[i].value < 1 || counts[i].value > counts[i].most))
			return FAIL(error, EINVAL, "The %s is %u, and must be from 1 to %u",
				    counts[i].what, counts[i].value, counts[i].most);
	if (demand->has_max_nodes &&
	    (!demand->has_min_nodes || demand->max_nodes < demand->min_nodes))
		return FAIL(error, EINVAL, "Node count specification invalid: %u-%u is no range",
			    demand->min_nodes, demand->max_nodes);
	return 0;
}

static int check_rivals(const Yh__Demand *demand, struct error *error)
{
	if (demand->has_memory_per_node + demand->has_memory_per_cpu + demand->has_memory_per_gpu >
	    1)
		return FAIL(error, EINVAL,
			    "--mem, --mem-per-cpu and --mem-per-gpu are mutually exclusive");
	if (demand->has_gpus_per_task && demand->has_ntasks_per_gpu)
		return FAIL(error, EINVAL,
			    "--gpus-per-task and --ntasks-per-gpu are mutually exclusive");
	if (demand->least_time > demand_time_limit(demand, DURATION_UNLIMITED))
		return FAIL(error, EINVAL,
			    "Requested time limit is invalid: --time-min is more than --time");
	return 0;
}

int demand_check(const Yh__Demand *demand, struct error *error)
{
	if (text_check_length(demand->name, LIMIT_NAME, "The name", error) < 0 ||
	    text_check_length(demand->include_nodes, LIMIT_NODE_LIST, "The list of required nodes",
			      error) < 0 ||
	    text_check_length(demand->exclude_nodes, LIMIT_NODE_LIST, "The list of excluded nodes",
			      error) < 0 ||
	    text_check_length(demand->generics, LIMIT_NAME, "The list of generic resources",
			      error) < 0 ||
	    text_check_length(demand->constraint, LIMIT_NAME, "The constraint", error) < 0 ||
	    text_check_length(demand->gpu_type, GENERIC_WORD_SIZE - 1, "The type of GPU", error) <
		    0 ||
	    text_check_length(demand->placement, LIMIT_NODE_LIST, "The placement of tasks", error) <
		    0)
		return -E2BIG;
	return check_counts(demand, error) ?: check_rivals(demand, error);
}

int components_check(const Yh__Components *components, struct error *error)
{
	if (!components->n_each || components->n_each > LIMIT_COMPONENTS)
		return FAIL(error, E2BIG, "A job or step may have from 1 to %d components",
			    LIMIT_COMPONENTS);
	for (size_t i = 0; i < components->n_each; i++) {
		const Yh__Component *component = components->each[i];
		int result = text_check_length(component->partition, LIMIT_NAME,
					       "The partition's name", error)
				     ?: demand_check(component->demand, error);

		if (result < 0)
			return result;
	}
	return 0;
}

Yh__Demand demand_tidy(const Yh__Demand *demand)
{
	Yh__Demand tidy = *demand;

	tidy.base.n_unknown_fields = 0;
	if (text_equals(tidy.include_nodes, ""))
		tidy.include_nodes = NULL;
	if (text_equals(tidy.exclude_nodes, ""))
		tidy.exclude_nodes = NULL;
	return tidy;
}

uint32_t demand_memory(const Yh__Demand *demand, uint32_t all)
{
	if (!demand->has_memory_per_node)
		return 0;
	return demand->memory_per_node ? demand->memory_per_node : all;
}

bool demand_names_memory(const Yh__Demand *demand)
{
	return demand->has_memory_per_node || demand->has_memory_per_cpu ||
	       demand->has_memory_per_gpu;
}

static bool counts_gpus(const Yh__Demand *demand)
{
	return demand->has_gpus || demand->has_gpus_per_task || demand->has_ntasks_per_gpu;
}

bool demand_names_generics(const Yh__Demand *demand)
{
	return demand->generics || demand->has_gpus_per_node || counts_gpus(demand);
}

uint32_t demand_time_limit(const Yh__Demand *demand, uint32_t otherwise)
{
	if (!demand->has_time_limit)
		return otherwise;
	return demand->time_limit ? demand->time_limit : DURATION_UNLIMITED;
}

static int parse_nodes(const struct conf *conf, const char *expression, struct bitmap **nodes,
		       struct error *error)
{
	AUTO(bitmap) parsed = NULL;
	int result = expression ? conf_parse_nodes(conf, expression, &parsed, error) : 0;

	if (result < 0)
		error_prefix(error, "Invalid node name specified");
	else if (parsed && bitmap_count(parsed))
		*nodes = TAKE(parsed);
	return result;
}

/* A placement must agree with the rest of its demand, which then says all else about the size. */
static int count_placed(const struct conf *conf, const Yh__Demand *demand,
			struct node_filter *filter, struct error *error)
{
	AUTO_FREE uint32_t *by_node = xcalloc(conf->node_count, sizeof(*by_node));
	uint32_t nodes = filter_required_count(filter), used = 0, tasks = 0;
	AUTO(hostlist) hosts = NULL;
	char name[HOST_NAME_SIZE];
	int result = hostlist_parse(demand->placement, &hosts, error);

	if (result < 0)
		return result;
	for (uint32_t i = 0; i < hostlist_count(hosts); i++) {
		int node = conf_find_node(conf, hostlist_name(hosts, i, name));

		if (node >= 0 && filter_requires(filter, node)) {
			used += !by_node[node]++;
			tasks++;
		}
	}
	if (!tasks || tasks != hostlist_count(hosts) || tasks != demand->tasks || used != nodes ||
	    demand->min_nodes != nodes || demand->max_nodes != nodes)
		return FAIL(error, EINVAL,
			    "The placement of tasks does not match the counts of tasks and nodes");
	uint32_t *next = filter->placed = xcalloc(nodes, sizeof(*next));

	BITMAP_FOR_EACH(node, filter->required)
		*next++ = by_node[node];
	return 0;
}

static int check_declared(const struct conf *conf, const char *name, struct error *error)
{
	if (generic_is_declared(conf->generic_names, name))
		return 0;
	return FAIL(error, EINVAL, "%s is not among the cluster's GresTypes (%s)", name,
		    conf->generic_names ?: "none");
}

static int parse_generics(const struct conf *conf, const Yh__Demand *demand, struct generics **list,
			  struct error *error)
{
	const char *type = demand->gpu_type ?: "";

	if (demand->generics && generics_parse(demand->generics, list, error) < 0)
		return -EINVAL;
	uint32_t listed = generics_total(*list, GENERIC_GPU, "");
	/* Scripts say the same both ways, to suit any site. */
	bool is_repeated = demand->gpus_per_node == listed &&
			   generics_total(*list, GENERIC_GPU, type) == listed;

	if (listed && !is_repeated && (demand->has_gpus_per_node || *type))
		return FAIL(error, EINVAL,
			    "--gres has already said which GPUs each node is to have");
	if (demand->has_gpus_per_node && !listed) {
		AUTO_FREE char *item = xasprintf(GENERIC_GPU ":%s%s%u", type, *type ? ":" : "",
						 demand->gpus_per_node);

		if (generics_parse(item, list, error) < 0)
			return -EINVAL;
	}
	GENERICS_FOR_EACH(item, *list)
		if (generic_count(item) && check_declared(conf, item->name, error) < 0)
			return -EINVAL;
	return counts_gpus(demand) ? check_declared(conf, GENERIC_GPU, error) : 0;
}

int filter_parse(const struct conf *conf, const Yh__Demand *demand, struct node_filter *filter,
		 struct error *error)
{
	if (parse_generics(conf, demand, &filter->generics, error) < 0) {
		error_prefix(error, GENERICS_INVALID);
		return -EINVAL;
	}
	int result = parse_nodes(conf, demand->include_nodes, &filter->required, error);

	if (result >= 0)
		result = parse_nodes(conf, demand->exclude_nodes, &filter->excluded, error);
	if (result >= 0 && demand->placement)
		result = count_placed(conf, demand, filter, error);
	if (result < 0 || !filter->required)
		return result;
	BITMAP_FOR_EACH(node, filter->required)
		if (filter_excludes(filter, node))
			return FAIL(error, EINVAL, UNAVAILABLE ": %s is both required and excluded",
				    conf->nodes[node].name);
	return 0;
}

void filter_release(struct node_filter *filter)
{
	bitmap_destroy(TAKE(filter->required));
	bitmap_destroy(TAKE(filter->excluded));
	free(TAKE(filter->placed));
	free(TAKE(filter->generics));
}

struct need filter_complete(const struct node_filter *filter, const struct need *need)
{
	struct need complete = *need;

	complete.placed = filter->placed;
	complete.generics = filter->generics;
	return complete;
}
