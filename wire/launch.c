/* A step's layout: the controller's word on how many tasks, and the user's on their order. */
#include "wire/launch.h"

#include "wire/message.h"

static struct layout_plan plan_of(const Yh__Launch *launch, const Yh__Credential *credential)
{
	return (struct layout_plan){
		.distribution = launch->distribution,
		.tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node),
		.cpus = runs_borrow(credential->cpus_per_node, credential->n_cpus_per_node),
		.cpus_per_task = launch->cpus_per_task,
		.plane_size = launch->plane_size,
		.node_of_rank = launch->node_of_rank,
		.rank_count = launch->n_node_of_rank,
	};
}

static struct runs components_of(const Yh__Credential *credential)
{
	return runs_borrow(credential->component_of_node, credential->n_component_of_node);
}

/* The values of one component's nodes, and 0 for the others'. */
static void keep_component(const struct runs *values, const struct runs *components,
			   uint32_t component, struct runs *kept)
{
	uint32_t node = 0;

	for (const struct run *run = components->items; run < components->items + components->count;
	     run++)
		for (uint32_t end = node + run->length; node < end; node++)
			runs_append(kept, run->value == component ? runs_value(values, node) : 0);
}

/* Appends the nodes of a component's ranks. */
static bool number_component(const Yh__Launch *launch, const Yh__Credential *credential,
			     uint32_t component, uint32_t *node_of_rank, size_t *rank_count)
{
	struct layout_plan plan = plan_of(launch->components[component], credential);
	struct runs components = components_of(credential);
	AUTO_RUNS struct runs tasks = {0};

	keep_component(&plan.tasks, &components, component, &tasks);
	plan.tasks = tasks;
	AUTO(layout) layout = layout_create(&plan);

	for (uint32_t rank = 0, count = runs_sum(&tasks); layout && rank < count; rank++)
		node_of_rank[(*rank_count)++] = layout_node_of(layout, rank);
	return layout;
}

/* Whether the components' ranks simply follow the nodes, and so need no table. */
static bool is_one_block(const Yh__Launch *launch, const struct runs *components)
{
	for (size_t i = 0; i < components->count; i++)
		if (components->items[i].value != i || i >= launch->n_components ||
		    launch->components[i]->distribution != DISTRIBUTION_BLOCK)
			return false;
	return true;
}

static struct layout *join_components(const Yh__Launch *launch, const Yh__Credential *credential)
{
	struct layout_plan plan = plan_of(launch, credential);
	struct runs components = components_of(credential);

	if (runs_length(&components) != runs_length(&plan.tasks))
		return NULL;
	plan.distribution = DISTRIBUTION_BLOCK;
	if (is_one_block(launch, &components))
		return layout_create(&plan);
	AUTO_FREE uint32_t *node_of_rank = xcalloc(runs_sum(&plan.tasks), sizeof(*node_of_rank));

	plan.distribution = DISTRIBUTION_ARBITRARY;
	plan.node_of_rank = node_of_rank;
	plan.rank_count = 0;
	for (uint32_t i = 0; i < launch->n_components; i++)
		if (!number_component(launch, credential, i, node_of_rank, &plan.rank_count))
			return NULL;
	return layout_create(&plan);
}

struct layout *launch_layout(const Yh__Launch *launch, const Yh__Credential *credential)
{
	struct layout_plan plan = plan_of(launch, credential);

	return launch->n_components ? join_components(launch, credential) : layout_create(&plan);
}

uint32_t launch_component_at(const Yh__Credential *credential, uint32_t node)
{
	struct runs components = components_of(credential);

	return components.count ? runs_value(&components, node) : 0;
}

Yh__Launch *launch_narrow(Yh__Launch *launch, const Yh__Credential *credential, uint32_t node)
{
	if (!launch->n_components)
		return launch;
	Yh__Launch **place = &launch->components[launch_component_at(credential, node)];
	Yh__Launch *own = *place;

	*place = launch->components[--launch->n_components];
	own->environment = xrealloc(own->environment, (own->n_environment + launch->n_environment +
						       1) * sizeof(char *));
	while (launch->n_environment)
		own->environment[own->n_environment++] =
			launch->environment[--launch->n_environment];
	message_free(launch);
	return own;
}
