/*
 * A heterogeneous step is one step, whose claim is the union of its components'. Each of those is a
 * struct step of which the core knows nothing, and serves only to size and place that part.
 */
#pragma once

#include "ctl/core/core.h"

/* Gives a new step the components that a request or record names, if it names any. */
int het_step_compose(struct step *step, const Yh__Components *components, struct error *error);
/* Gives the step that comes with a heterogeneous job a component for each of the job's. */
void het_step_mirror_job(struct step *step);

/* As step_admit. */
int het_step_admit(const struct core *core, struct step *step, struct error *error);
/* Fills its claim, if all of its components fit now. */
bool het_step_take_nodes(const struct core *core, struct step *step);
