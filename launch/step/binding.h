/* Settles a step's binding from its options and its job's, what they imply, and the configuration.
 */
#pragma once

#include "launch/launch.h"

struct step_binding {
	Yh__Binding message;
	binding_rule cpus, memory, gpus;
};

/* Returns the message, which borrows from the first two arguments. */
Yh__Binding *step_binding_settle(struct step_binding *binding, const struct launch_options *options,
				 const Yh__Granted *granted);
/* A batch script has all that its job has of its node. */
Yh__Binding *step_binding_for_script(struct step_binding *binding,
				     const struct launch_options *options);
