/* A chain of launch options, as the controller is asked for it. */
#pragma once

#include "launch/launch.h"

/* Those of a job after its first, as a message to free; or NULL if there are none. */
Yh__Components *components_of_job(const struct launch_options *first);
/* Likewise all of a step's. `whole` becomes the step's own demand. */
Yh__Components *components_of_step(const struct launch_options *first, Yh__Demand *whole);
