/* Settles a job's options against one another, once all are read. */
#include "cli/job/request.h"

#include <string.h>

#include "base/log.h"
#include "cli/job/binding.h"
#include "cli/job/hosts.h"
#include "cli/job/plugins.h"
#include "cli/job/resources.h"
#include "cli/job/terms.h"
#include "wire/message.h"

static struct job_request *next_of(const struct job_request *request)
{
	struct launch_options *next = (struct launch_options *)request->launch.next;

	return next ? CONTAINER_OF(next, struct job_request, launch) : NULL;
}

struct job_request *job_request_extend(struct job_request *first)
{
	struct job_request *last = first, *added = NEW(struct job_request);

	while (next_of(last))
		last = next_of(last);
	*added = (struct job_request)JOB_REQUEST_INIT;
	last->launch.next = &added->launch;
	return added;
}

static void release_one(struct job_request *request)
{
	free(request->launch.demand.include_nodes);
	free(request->launch.demand.exclude_nodes);
	free(request->launch.demand.placement);
	free(request->launch.demand.checkpoint_directory);
	resources_release(&request->launch.demand);
	terms_release(&request->launch.terms);
	binding_options_release(&request->launch.binding);
	multi_program_destroy(request->launch.step.programs);
	contact_release(&request->contact);
}

void job_request_release(struct job_request *request)
{
	job_plugins_stop(request);
	for (struct job_request *further = next_of(request), *next; further; further = next) {
		next = next_of(further);
		release_one(further);
		free(further);
	}
	release_one(request);
}

static void warn_of_spare_nodes(const Yh__Demand *demand)
{
	if (demand->has_tasks && demand->has_min_nodes && demand->tasks < demand->min_nodes)
		log_warning("--nodes=%u is lowered to %u, the number of tasks", demand->min_nodes,
			    demand->tasks);
}

/* A list that is longer than -N or -n allows gives its first nodes. */
static void drop_spare_hosts(Yh__Demand *demand)
{
	uint32_t most = MIN(demand->max_nodes ?: UINT32_MAX, demand->tasks ?: UINT32_MAX);
	AUTO(hostlist) hosts = NULL;
	char name[HOST_NAME_SIZE];

	if (!demand->include_nodes || hostlist_parse(demand->include_nodes, &hosts, NULL) < 0)
		return;
	hostlist_sort_unique(hosts);
	if (hostlist_count(hosts) <= most)
		return;
	AUTO(hostlist) kept = hostlist_create();

	for (uint32_t i = 0; i < most; i++)
		hostlist_append(kept, hostlist_name(hosts, i, name));
	free(demand->include_nodes);
	demand->include_nodes = hostlist_format(kept);
	MESSAGE_SET(demand, min_nodes, most);
	MESSAGE_SET(demand, max_nodes, most);
	log_warning("--nodelist has more nodes than --nodes or --ntasks allows, and is cut to %s",
		    demand->include_nodes);
}

/* Under an arbitrary layout, the list of nodes names one for each task, in order. */
static int place_tasks(struct launch_options *launch, struct error *error)
{
	Yh__Demand *demand = &launch->demand;
	const char *file = getenv("SLURM_HOSTFILE"), *inherited = getenv("SLURM_DISTRIBUTION");
	AUTO(hostlist) hosts = NULL;

	if (!demand->include_nodes && !(file && *file)) {
		launch->step.distribution = DISTRIBUTION_BLOCK;
		if (inherited && strcmp(inherited, "arbitrary") == 0) /* the enclosing step's */
			return 0;
		return FAIL(error, EINVAL, "an arbitrary layout needs -w or SLURM_HOSTFILE");
	}
	int result = demand->include_nodes ? hostlist_parse(demand->include_nodes, &hosts, error)
					   : hosts_read_file(file, &hosts, error);

	if (result < 0)
		return result;
	if (demand->has_tasks && demand->tasks != hostlist_count(hosts))
		return FAIL(error, EINVAL,
			    "%u tasks were asked for, and the list of nodes places %u",
			    demand->tasks, hostlist_count(hosts));
	MESSAGE_SET(demand, tasks, hostlist_count(hosts));
	demand->placement = hostlist_format(hosts);
	hostlist_sort_unique(hosts);
	if (demand->has_min_nodes && (hostlist_count(hosts) < demand->min_nodes ||
				      hostlist_count(hosts) > demand->max_nodes))
		return FAIL(error, EINVAL, "%u nodes were asked for, and the list has %u",
			    demand->min_nodes, hostlist_count(hosts));
	MESSAGE_SET(demand, min_nodes, hostlist_count(hosts));
	MESSAGE_SET(demand, max_nodes, hostlist_count(hosts));
	free(demand->include_nodes);
	demand->include_nodes = hostlist_format(hosts);
	return 0;
}

int job_request_complete(struct job_request *request, char **arguments, struct error *error)
{
	struct launch_options *launch = &request->launch;
	int result = launch->step.distribution == DISTRIBUTION_ARBITRARY
			     ? place_tasks(launch, error)
			     : 0;

	if (launch->demand.has_memory_per_node && launch->demand.has_memory_per_cpu)
		return FAIL(error, EINVAL, "--mem and --mem-per-cpu are mutually exclusive");
	if (launch->demand.exclusive && launch->demand.oversubscribe)
		return FAIL(error, EINVAL,
			    "--exclusive and --oversubscribe are mutually exclusive");
	if (result == 0 && !request->contact.conf)
		result = contact_configure(&request->contact, NULL, error);
	resources_imply_tasks(&launch->demand);
	warn_of_spare_nodes(&launch->demand);
	if (result == 0)
		drop_spare_hosts(&launch->demand);
	binding_apply_hint(launch);
	launch->conf = request->contact.conf;
	launch->controller = request->contact.target;
	launch->arguments = arguments;
	if (!launch->demand.name)
		launch->demand.name = arguments ? basename(arguments[0]) : "no-shell";
	return result;
}
