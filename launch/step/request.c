/* Turns a step's options and its grant into the launch request. */
#include "launch/step/request.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/set/hostlist.h"
#include "launch/step/binding.h"
#include "launch/step/terminal.h"
#include "wire/launch.h"
#include "wire/message.h"

struct limits {
	Yh__Launch__Limit each[RLIM_NLIMITS], *pointers[RLIM_NLIMITS];
};

static void add_limits(Yh__Launch *launch, uint32_t wanted, struct limits *limits)
{
	struct rlimit own;

	launch->limits = limits->pointers;
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		Yh__Launch__Limit *limit = &limits->each[resource];

		if (!(wanted & 1U << resource) || getrlimit(resource, &own) < 0)
			continue;
		yh__launch__limit__init(limit);
		limit->resource = resource;
		limit->soft = own.rlim_cur;
		launch->limits[launch->n_limits++] = limit;
	}
}

/* Both lists are valid, and the step has exactly the nodes that the placement names. */
static uint32_t *place_ranks(const char *placement, const char *step_nodes, size_t *rank_count)
{
	AUTO(hostlist) hosts = NULL;
	AUTO(hostlist) nodes = NULL;
	char name[HOST_NAME_SIZE];

	hostlist_parse(placement, &hosts, NULL);
	hostlist_parse(step_nodes, &nodes, NULL);
	*rank_count = hostlist_count(hosts);
	uint32_t *node_of_rank = xcalloc(*rank_count, sizeof(*node_of_rank));

	for (uint32_t rank = 0; rank < *rank_count; rank++)
		node_of_rank[rank] = hostlist_find(nodes, hostlist_name(hosts, rank, name));
	return node_of_rank;
}

static int add_layout(struct request *request, Yh__Launch *launch,
		      const struct launch_options *options, const Yh__Granted__Step *granted,
		      const Yh__Credential *credential, struct error *error)
{
	launch->distribution = options->step.distribution;
	launch->cpus_per_task = granted->has_cpus_per_task ? granted->cpus_per_task : 1;
	MESSAGE_SET(launch, plane_size, options->demand.plane_size);
	if (options->demand.placement)
		launch->node_of_rank = request->node_of_rank = place_ranks(
			options->demand.placement, credential->nodes, &launch->n_node_of_rank);
	request->layout = launch_layout(launch, credential);
	return request->layout
		       ? 0
		       : FAIL(error, EINVAL, "the controller has placed the tasks otherwise");
}

static void add_process(Yh__Launch *launch, const struct launch_options *options,
			const struct place *place)
{
	const struct step_options *step = &options->step;

	launch->arguments = options->arguments;
	while (!step->programs && options->arguments[launch->n_arguments])
		launch->n_arguments++;
	launch->directory = place->directory;
	launch->directory_was_chosen = options->directory != NULL;
	launch->umask = umask(0);
	umask(launch->umask);
	launch->has_niceness = step->sets_niceness;
	launch->niceness = step->niceness;
	launch->task_prolog = (char *)step->task_prolog;
	launch->task_epilog = (char *)step->task_epilog;
	MESSAGE_SET(launch, limits_were_chosen, step->limits_were_chosen);
	MESSAGE_SET(launch, without_pmi, step->without_pmi);
	MESSAGE_SET(launch, without_pmix, step->without_pmix);
	MESSAGE_SET(launch, timing, step->timing);
}

static void add_routes(Yh__Launch *launch, const struct step_options *step, struct routes *routes)
{
	launch->input = &routes->input;
	launch->output = &routes->output;
	launch->error = &routes->error;
	MESSAGE_SET(launch, label, step->label);
	MESSAGE_SET(launch, append, step->append);
	MESSAGE_SET(launch, unbuffered, step->unbuffered);
	MESSAGE_SET(launch, prompts,
		    !step->label && route_is_on_tree(&routes->input) && isatty(routes->input_fd));
}

int request_prepare(struct request *request, const struct launch_options *options,
		    const struct place *place, const Yh__Granted *granted,
		    const struct lease *lease, struct error *error)
{
	const Yh__Credential *credential = lease_credential(lease);
	Yh__Launch launch = YH__LAUNCH__INIT;
	Yh__Launch__Window window;
	struct limits limits;
	struct step_binding binding;
	int result = add_layout(request, &launch, options, granted->step, credential, error);

	if (result == 0 && options->step.programs)
		result = multi_program_assign(options->step.programs,
					      runs_sum(&layout_plan(request->layout)->tasks),
					      &launch, error);
	if (result == 0)
		result = shipment_pack(&request->shipment, error);
	if (result == 0)
		result = routes_open(&request->routes, options, place, granted->job, credential,
				     error);
	if (result < 0)
		return result;
	variables_for_step(&request->variables, options, place, granted, lease);
	if (options->step.pty) {
		window = terminal_size();
		launch.terminal = &window;
		variables_for_terminal(&request->variables, &window);
	}
	launch.environment = request->variables.items;
	launch.n_environment = request->variables.count;
	launch.program = request->shipment.offer;
	launch.job_name = granted->job->name;
	launch.binding = step_binding_settle(&binding, options, granted);
	add_process(&launch, options, place);
	add_routes(&launch, &options->step, &request->routes);
	add_limits(&launch, options->step.limits, &limits);
	message_pack(&launch, &request->packed);
	return 0;
}
