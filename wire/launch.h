/* What yhrun and the supervisors must read alike in a launch request. */
#pragma once

#include "base/set/layout.h"
#include "wire/proto/credential.pb-c.h"
#include "wire/proto/step.pb-c.h"

/* Where Open MPI keeps its shared memory: by default, in a directory of the step's, named so. */
#define LAUNCH_SEGMENTS_VARIABLE "OMPI_MCA_btl_vader_backing_directory"
#define LAUNCH_DIRECTORY_STEM "/yhrm-step-"

/* After the path of a program that was broadcast: the directory of its libraries. */
#define LAUNCH_LIBRARIES_SUFFIX "_libs"

/* It borrows from the credential. NULL if they disagree. */
struct layout *launch_layout(const Yh__Launch *launch, const Yh__Credential *credential);

/* The component of its step that the node at that place is in, which MPI calls its appnum. */
uint32_t launch_component_at(const Yh__Credential *credential, uint32_t node);

/*
 * Takes an unpacked launch that has a layout, and returns the one for the node at that place: the
 * same, unless the step has several components.
 */
Yh__Launch *launch_narrow(Yh__Launch *launch, const Yh__Credential *credential, uint32_t node);

static inline bool route_is_on_tree(const Yh__Launch__Route *route)
{
	return route->kind == YH__LAUNCH__ROUTE__KIND__ALL ||
	       route->kind == YH__LAUNCH__ROUTE__KIND__ONE;
}

/* Whether the tree carries it for the task of that rank. */
static inline bool route_carries(const Yh__Launch__Route *route, uint32_t rank)
{
	return route->kind == YH__LAUNCH__ROUTE__KIND__ALL ||
	       (route->kind == YH__LAUNCH__ROUTE__KIND__ONE && route->task == rank);
}
