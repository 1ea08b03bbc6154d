/* The table of job options, and how their values are read. */
#include <string.h>

#include "base/log.h"
#include "base/text/duration.h"
#include "base/text/number.h"
#include "cli/job/binding.h"
#include "cli/job/hosts.h"
#include "cli/job/request.h"
#include "cli/options/values.h"
#include "wire/message.h"

static int set_nodes(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;
	const char *dash = *value ? strchr(value + 1, '-') : NULL;
	AUTO_FREE char *least = xstrndup(value, dash ? (size_t)(dash - value) : strlen(value));
	int result =
		option_set_count(&demand->min_nodes, least, error)
			?: option_set_count(&demand->max_nodes, dash ? dash + 1 : least, error);

	if (result == 0 && demand->max_nodes < demand->min_nodes)
		return FAIL(error, EINVAL, "in '%s' the most is below the least", value);
	demand->has_min_nodes = demand->has_max_nodes = true;
	return result;
}

static int set_tasks(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;

	demand->has_tasks = true;
	return option_set_count(&demand->tasks, value, error);
}

static int set_tasks_per_node(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;

	demand->has_tasks_per_node = true;
	return option_set_count(&demand->tasks_per_node, value, error);
}

static int set_cpus_per_task(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;

	demand->has_cpus_per_task = true;
	return option_set_count(&demand->cpus_per_task, value, error);
}

static int set_memory(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;

	demand->has_memory_per_node = true;
	return option_set_megabytes(&demand->memory_per_node, value, error);
}

static int set_memory_per_cpu(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;
	int result = option_set_megabytes(&demand->memory_per_cpu, value, error);

	demand->has_memory_per_cpu = demand->memory_per_cpu > 0;
	return result;
}

static int set_plane(Yh__Demand *demand, const char *size, struct error *error)
{
	if (!size && !(size = getenv("SLURM_DIST_PLANESIZE")))
		return FAIL(error, EINVAL, "a plane needs a size, as in plane=4");
	demand->has_plane_size = true;
	return option_set_count(&demand->plane_size, size, error);
}

static int set_distribution(void *field, const char *value, struct error *error)
{
	static const struct {
		const char *name;
		enum distribution distribution;
	} names[] = {
		{"block", DISTRIBUTION_BLOCK},	       {"*", DISTRIBUTION_BLOCK},
		{"cyclic", DISTRIBUTION_CYCLIC},       {"plane", DISTRIBUTION_PLANE},
		{"arbitrary", DISTRIBUTION_ARBITRARY}, {"hostfile", DISTRIBUTION_ARBITRARY},
	};
	struct launch_options *launch = field;
	size_t length = strcspn(value, ":,=");
	AUTO_FREE char *first = xstrndup(value, length);

	launch->demand.has_plane_size = false;
	launch->demand.plane_size = 0;
	launch->binding.over_sockets = launch->binding.over_cores = SPREAD(ANY);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcasecmp(first, names[i].name) != 0)
			continue;
		launch->step.distribution = names[i].distribution;
		if (names[i].distribution == DISTRIBUTION_PLANE)
			return set_plane(&launch->demand, value[length] ? value + length + 1 : NULL,
					 error);
		return binding_set_spread(&launch->binding, value + length, error);
	}
	return FAIL(error, EINVAL, "'%s' is not block, cyclic, plane=SIZE or arbitrary", value);
}

static int set_immediate(void *field, const char *value, struct error *error)
{
	uint64_t seconds = 1;
	int result = value ? number_parse(value, 0, INT32_MAX, &seconds, error) : 0;

	*(uint32_t *)field = MAX(seconds, 1);
	return result;
}

static int set_time(void *field, const char *value, struct error *error)
{
	uint32_t seconds;
	int result = duration_parse(value, &seconds, error);

	if (result == 0)
		MESSAGE_SET((Yh__Demand *)field, time_limit, seconds ?: DURATION_UNLIMITED);
	return result;
}

static int set_least_time(void *field, const char *value, struct error *error)
{
	uint32_t seconds;
	int result = duration_parse(value, &seconds, error);

	if (result == 0)
		MESSAGE_SET((Yh__Demand *)field, least_time, seconds);
	return result;
}

/* COUNT[@TIME] */
static int set_switches(void *field, const char *value, struct error *error)
{
	AUTO_FREE char *count = xstrdup(value);
	Yh__Demand *demand = field;
	char *wait = count;

	strsep(&wait, "@");
	demand->has_switches = true;
	demand->has_switch_wait = wait != NULL;
	return option_set_count(&demand->switches, count, error)
		       ?: wait ? duration_parse(wait, &demand->switch_wait, error)
			       : 0;
}

/* A job that shares its nodes with none is also apart from other users and labels. */
static int set_exclusive(void *field, const char *value, struct error *error)
{
	if (value && strcasecmp(value, "user") != 0 && strcasecmp(value, "mcs") != 0)
		return FAIL(error, EINVAL, "'%s' is neither user nor mcs", value);
	if (value)
		log_warning("--exclusive=%s is taken as --exclusive: your other jobs stay off its "
			    "nodes too",
			    value);
	MESSAGE_SET((Yh__Demand *)field, exclusive, true);
	return 0;
}

static int set_overcommit(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	MESSAGE_SET((Yh__Demand *)field, overcommit, true);
	return 0;
}

static int set_oversubscribe(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	MESSAGE_SET((Yh__Demand *)field, oversubscribe, true);
	return 0;
}

static int set_contiguous(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	MESSAGE_SET((Yh__Demand *)field, contiguous, true);
	return 0;
}

static int set_min_cpus(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;

	demand->has_min_cpus = true;
	return option_set_count(&demand->min_cpus, value, error);
}

static int set_temporary_disk(void *field, const char *value, struct error *error)
{
	Yh__Demand *demand = field;

	demand->has_temporary_disk = true;
	return option_set_megabytes(&demand->temporary_disk, value, error);
}

static int set_hosts(void *field, const char *value, struct error *error)
{
	AUTO(hostlist) hosts = NULL;
	char **expression = field;
	int result = hosts_read(value, &hosts, error);

	if (result < 0)
		return result;
	free(*expression);
	/* Scripts pass lists that may be empty, as in --exclude="$BAD_NODES". */
	*expression = hostlist_count(hosts) ? hostlist_format(hosts) : NULL;
	return 0;
}

static int set_host_file(void *field, const char *value, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s%s", strchr(value, '/') ? "" : "./", value);
	int result = set_hosts(field, path, error);

	if (result == 0 && !*(char **)field)
		return FAIL(error, EINVAL, "%s lists no nodes", value);
	return result;
}

#define SETS_LAUNCH(setter, member) SETS(setter, struct launch_options, member)

static const struct option_spec job_options[] = {
	{"nodes", 'N', "MIN[-MAX]", "how many nodes", SETS_LAUNCH(set_nodes, demand)},
	{"ntasks", 'n', "COUNT", "how many tasks", SETS_LAUNCH(set_tasks, demand)},
	{"ntasks-per-node", 0, "COUNT", "how many tasks on each node",
	 SETS_LAUNCH(set_tasks_per_node, demand), .aliases = {"tasks-per-node"}},
	{"cpus-per-task", 'c', "COUNT", "how many CPUs for each task",
	 SETS_LAUNCH(set_cpus_per_task, demand), .topic = "cpus"},
	{"mem", 0, "SIZE", "memory per node (MB, or K, M, G, T); 0 for all",
	 SETS_LAUNCH(set_memory, demand), .topic = "memory"},
	{"mem-per-cpu", 0, "SIZE", "memory for each CPU, in place of --mem",
	 SETS_LAUNCH(set_memory_per_cpu, demand), .topic = "memory"},
	{"distribution", 'm', "LAYOUT", "block, cyclic, plane=SIZE, arbitrary; NODES:SOCKETS",
	 .set = set_distribution},
	{"immediate", 'I', "[SECONDS]", "give up if it cannot start in a second, or so many",
	 SETS_LAUNCH(set_immediate, immediate)},
	{"overcommit", 'O', NULL, "allow more tasks than CPUs",
	 SETS_LAUNCH(set_overcommit, demand)},
	{"exclusive", 0, "[user|mcs]", "share no node, or in a step no CPU",
	 SETS_LAUNCH(set_exclusive, demand), .topic = "sharing"},
	{"oversubscribe", 's', NULL, "share CPUs with other jobs, if the partition lets it",
	 SETS_LAUNCH(set_oversubscribe, demand), .aliases = {"share"}, .topic = "sharing"},
	{"constraint", 'C', "FEATURES", "what its nodes must have: a&b, a|b, [a|b], a*2&b*4",
	 SETS_LAUNCH(option_set_text_or_none, demand.constraint)},
	{"mincpus", 0, "COUNT", "at least so many CPUs on each node",
	 SETS_LAUNCH(set_min_cpus, demand)},
	{"tmp", 0, "SIZE", "at least so much temporary disk on each node",
	 SETS_LAUNCH(set_temporary_disk, demand)},
	{"contiguous", 0, NULL, "nodes that follow one another",
	 SETS_LAUNCH(set_contiguous, demand)},
	{"switches", 0, "COUNT[@TIME]", "wait so long for nodes under at most so many switches",
	 SETS_LAUNCH(set_switches, demand)},
	{"nodelist", 'w', "NODES", "use these nodes: a list, or a file with a '/'",
	 SETS_LAUNCH(set_hosts, demand.include_nodes), .topic = "nodelist"},
	{"nodefile", 'F', "FILE", "use the nodes that this file lists",
	 SETS_LAUNCH(set_host_file, demand.include_nodes), .topic = "nodelist"},
	{"exclude", 'x', "NODES", "avoid these nodes: a list, or a file with a '/'",
	 SETS_LAUNCH(set_hosts, demand.exclude_nodes)},
	{"partition", 'p', "NAMES", "the partition to run in, or several to choose from",
	 SETS_LAUNCH(option_set_text, partition)},
	{"time", 't', "TIME", "time limit: minutes, or [D-]H:M:S; 0 for none",
	 SETS_LAUNCH(set_time, demand)},
	{"time-min", 0, "TIME", "the limit may be cut to this, if it starts sooner so",
	 SETS_LAUNCH(set_least_time, demand)},
	/* Scripts cut it to --job, which today's sbatch has no --jobid to confuse with. */
	{"job-name", 'J', "NAME", "the name, by default the program's",
	 SETS_LAUNCH(option_set_text_or_none, demand.name), .aliases = {"job"}},
	{"chdir", 'D', "DIRECTORY", "the working directory",
	 SETS_LAUNCH(option_set_text, directory), .aliases = {"workdir", "work-dir"}},
	{0},
};

const struct option_group job_group = {"The job", job_options, OPTIONS_OBEYED};

static int set_tree_width(void *field, const char *value, struct error *error)
{
	uint64_t width = UINT16_MAX;
	int result = strcasecmp(value, "off") == 0
			     ? 0
			     : number_parse(value, 1, UINT16_MAX, &width, error);

	MESSAGE_SET((Yh__Demand *)field, tree_width, width);
	return result;
}

static const struct option_spec tree_options[] = {
	{"tree-width", 0, "COUNT", "children of each node, or off to call all directly",
	 SETS_LAUNCH(set_tree_width, demand), .aliases = {"treewidth"}},
	{0},
};

const struct option_group tree_group = {"The step's tree", tree_options, OPTIONS_OBEYED};
