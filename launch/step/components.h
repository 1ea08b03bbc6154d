/* What a heterogeneous step's launch request has beyond an ordinary one's. */
#pragma once

#include "base/text/strings.h"
#include "launch/launch.h"

/* A grant as one component of its step sees it. It borrows from the whole's. */
struct component_grant {
	Yh__Granted granted;
	Yh__Granted__Job job;
	Yh__Granted__Step step;
};

/* `number` is the component's place in the step. */
const Yh__Granted *component_grant_view(struct component_grant *view, const Yh__Granted *whole,
					const struct launch_options *options, size_t number);

/* The nodes open a component's files, if it has named others than the first's. */
void component_route_output(Yh__Launch *launch, Yh__Launch__Route routes[2],
			    const struct step_options *own, const struct step_options *first);

/*
 * Moves the variables that all of a launch's components have from their lists to its own, for which
 * it returns an array to free. It reorders their lists, and frees no variable.
 */
char **components_pool_variables(Yh__Launch *launch);
