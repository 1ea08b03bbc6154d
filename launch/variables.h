/* The environment of what runs in a job: the command's own, and the SLURM_ variables. */
#pragma once

#include "base/text/strings.h"
#include "launch/lease.h"

/* For yhalloc's command. */
void variables_for_job(struct strings *variables, const struct launch_options *options,
		       const struct place *place, const Yh__Granted__Job *job);
/* For a batch script, less those that depend on its job, which its node adds. */
void variables_for_script(struct strings *variables, const struct launch_options *options,
			  const struct place *place);
/* Whether a script under that --export starts from its user's login environment. */
bool variables_want_login(const char *export);
/* For a step's tasks, less those that their supervisors add. */
void variables_for_step(struct strings *variables, const struct launch_options *options,
			const struct place *place, const Yh__Granted *granted,
			const struct lease *lease);
void variables_for_terminal(struct strings *variables, const Yh__Launch__Window *window);
