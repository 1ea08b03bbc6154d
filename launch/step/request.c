/* Turns a step's options and its grant into the launch request. */
#include "launch/step/request.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/set/hostlist.h"
#include "launch/step/binding.h"
#include "launch/step/components.h"
#include "launch/step/terminal.h"
#include "wire/launch.h"
#include "wire/limits.h"
#include "wire/message.h"

/* The launch of a step or of one of its components, with what that borrows. */
struct draft {
	Yh__Launch launch;
	struct request_limits limits;
	struct step_binding binding;
	Yh__Launch__Window window;
	struct strings variables;
	struct place place; /* these two are for components after the first */
	Yh__Launch__Route routes[2];
};

static void add_limits(Yh__Launch *launch, uint32_t wanted, struct request_limits *limits)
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

static void add_layout(struct draft *draft, const struct launch_options *options,
		       const Yh__Granted__Step *granted, const Yh__Credential *credential)
{
	Yh__Launch *launch = &draft->launch;

	launch->distribution = options->step.distribution;
	launch->cpus_per_task = granted->has_cpus_per_task ? granted->cpus_per_task : 1;
	MESSAGE_SET(launch, plane_size, options->demand.plane_size);
	if (options->demand.placement)
		launch->node_of_rank = place_ranks(options->demand.placement, credential->nodes,
						   &launch->n_node_of_rank);
}

void request_add_process(Yh__Launch *launch, const struct launch_options *options,
			 const struct place *place, struct request_limits *limits)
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
	add_limits(launch, step->limits, limits);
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

static void add_variables(struct draft *draft, const struct launch_options *options,
			  const struct place *place, const Yh__Granted *granted,
			  const struct lease *lease)
{
	char **own = environ;

	environ = options->environment ?: own;
	variables_for_step(&draft->variables, options, place, granted, lease);
	environ = own;
	if (options->step.pty) {
		draft->window = terminal_size();
		draft->launch.terminal = &draft->window;
		variables_for_terminal(&draft->variables, &draft->window);
	}
	draft->launch.n_environment = draft->variables.count;
	draft->launch.environment =
		xmemdup(draft->variables.items, draft->variables.count * sizeof(char *));
}

static void draft_write(struct draft *draft, struct request *request,
			const struct launch_options *options, const struct place *place,
			const Yh__Granted *granted, const struct lease *lease)
{
	Yh__Launch *launch = &draft->launch;

	yh__launch__init(launch);
	launch->program = request->shipment.offer;
	launch->job_name = granted->job->name;
	if (options->step.resumed_step && granted->job->restart_directory)
		launch->restart_directory = xasprintf("%s/%s", granted->job->restart_directory,
						      options->step.resumed_step);
	else if (options->step.restart_directory)
		launch->restart_directory = file_absolute(options->step.restart_directory);
	if (granted->job->array_task) {
		MESSAGE_SET(launch, array, granted->job->array_task->array);
		MESSAGE_SET(launch, array_task, granted->job->array_task->task);
	}
	launch->binding = step_binding_settle(&draft->binding, options, granted);
	add_layout(draft, options, granted->step, lease_credential(lease));
	add_variables(draft, options, place, granted, lease);
	request_add_process(launch, options, place, &draft->limits);
	add_routes(launch, &options->step, &request->routes);
}

static void draft_release(struct draft *draft)
{
	strings_release(&draft->variables);
	free(draft->launch.environment);
	free(draft->launch.node_of_rank);
	free(draft->launch.restart_directory);
}

static int pack(struct request *request, Yh__Launch *launch, const struct launch_options *options,
		const struct lease *lease, struct error *error)
{
	request->layout = launch_layout(launch, lease_credential(lease));
	if (!request->layout)
		return FAIL(error, EINVAL, "the controller has placed the tasks otherwise");
	uint32_t task_count = runs_sum(&layout_plan(request->layout)->tasks);
	int result = options->step.programs ? multi_program_assign(options->step.programs,
								   task_count, launch, error)
					    : 0;

	if (result == 0)
		message_pack(launch, &request->packed);
	return result;
}

static int pack_components(struct request *request, struct draft *first,
			   const struct launch_options *options, const struct place *place,
			   const Yh__Granted *granted, const struct lease *lease,
			   struct error *error)
{
	Yh__Launch whole = first->launch, *each[LIMIT_COMPONENTS] = {&first->launch};

	whole.components = each;
	whole.n_components = 1;
	for (const struct launch_options *own = options->next; own; own = own->next) {
		struct draft *draft = NEW(struct draft);
		struct component_grant view;

		place_find(&draft->place, own, NULL);
		draft_write(draft, request, own, draft->place.directory ? &draft->place : place,
			    component_grant_view(&view, granted, own, whole.n_components), lease);
		component_route_output(&draft->launch, draft->routes, &own->step, &options->step);
		each[whole.n_components++] = &draft->launch;
	}
	AUTO_FREE char **pooled = components_pool_variables(&whole);
	int result = pack(request, &whole, options, lease, error);

	while (--whole.n_components) {
		AUTO_FREE struct draft *draft =
			CONTAINER_OF(each[whole.n_components], struct draft, launch);

		place_release(&draft->place);
		draft_release(draft);
	}
	return result;
}

int request_prepare(struct request *request, const struct launch_options *options,
		    const struct place *place, const Yh__Granted *granted,
		    const struct lease *lease, struct error *error)
{
	__attribute__((cleanup(draft_release))) struct draft draft = {0};
	struct component_grant view;
	int result = shipment_pack(&request->shipment, error)
			     ?: routes_open(&request->routes, options, place, granted->job,
					    lease_credential(lease), error);

	if (result < 0)
		return result;
	draft_write(&draft, request, options, place,
		    component_grant_view(&view, granted, options, 0), lease);
	result = options->next
			 ? pack_components(request, &draft, options, place, granted, lease, error)
			 : pack(request, &draft.launch, options, lease, error);
	request->variables = draft.variables;
	draft.variables = (struct strings){0};
	return result;
}
