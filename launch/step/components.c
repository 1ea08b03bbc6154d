/* A component's own grant, files and variables. */
#include "launch/step/components.h"

#include <string.h>

#include "wire/message.h"

const Yh__Granted *component_grant_view(struct component_grant *view, const Yh__Granted *whole,
					const struct launch_options *options, size_t number)
{
	const Yh__Granted__Job *job = whole->job;
	const Yh__Granted__Step *step = whole->step;

	*view = (struct component_grant){*whole, *job, *step};
	view->granted.job = &view->job;
	view->granted.step = &view->step;
	if (number < step->n_component_cpus_per_task) {
		view->step.cpus_per_task = step->component_cpus_per_task[number];
		view->step.has_cpus_per_task = view->step.cpus_per_task > 0;
	}
	if (options->group < job->n_components) {
		/* An MPI expects all of its ranks to agree on the job's nodes. */
		view->job = *job->components[options->group];
		view->job.nodes = job->nodes;
		view->job.cpus_per_node = job->cpus_per_node;
		view->job.n_cpus_per_node = job->n_cpus_per_node;
		view->job.components = job->components;
		view->job.n_components = job->n_components;
	}
	return &view->granted;
}

static bool differs(const char *own, const char *first)
{
	return own && (!first || strcmp(own, first) != 0);
}

static Yh__Launch__Route *route_to(Yh__Launch__Route *route, const char *text)
{
	yh__launch__route__init(route);
	if (!strcasecmp(text, "all") || !strcmp(text, "-")) {
		route->kind = YH__LAUNCH__ROUTE__KIND__ALL;
	} else if (!strcasecmp(text, "none")) {
		route->kind = YH__LAUNCH__ROUTE__KIND__NONE;
	} else {
		route->kind = YH__LAUNCH__ROUTE__KIND__FILES;
		route->pattern = (char *)text;
	}
	return route;
}

void component_route_output(Yh__Launch *launch, Yh__Launch__Route routes[2],
			    const struct step_options *own, const struct step_options *first)
{
	if (differs(own->output, first->output))
		launch->output = route_to(&routes[0], own->output);
	if (differs(own->error, first->error))
		launch->error = route_to(&routes[1], own->error);
	else if (!own->error)
		launch->error = launch->output;
	/* Or each of its nodes would cut off what another had written. */
	if (launch->output == &routes[0] || launch->error == &routes[1])
		MESSAGE_SET(launch, append, true);
}

static int compare(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool has_variable(const Yh__Launch *sorted, const char *variable)
{
	return bsearch(&variable, sorted->environment, sorted->n_environment, sizeof(char *),
		       compare);
}

char **components_pool_variables(Yh__Launch *launch)
{
	Yh__Launch **each = launch->components;
	size_t count = launch->n_components;

	for (size_t i = 0; i < count; i++)
		qsort(each[i]->environment, each[i]->n_environment, sizeof(char *), compare);
	launch->environment = xcalloc(each[0]->n_environment, sizeof(char *));
	launch->n_environment = 0;
	for (size_t i = 0; i < each[0]->n_environment; i++) {
		size_t having = 1;

		while (having < count && has_variable(each[having], each[0]->environment[i]))
			having++;
		if (having == count)
			launch->environment[launch->n_environment++] = each[0]->environment[i];
	}
	for (size_t i = 0; i < count; i++) {
		size_t kept = 0;

		for (size_t j = 0; j < each[i]->n_environment; j++)
			if (!has_variable(launch, each[i]->environment[j]))
				each[i]->environment[kept++] = each[i]->environment[j];
		each[i]->n_environment = kept;
	}
	return launch->environment;
}
