/* The SLURM_ variables that follow from a grant, as yhalloc, yhrun and a script's node set them. */
#pragma once

#include "base/set/runs.h"
#include "base/text/strings.h"
#include "wire/proto/control.pb-c.h"

/* With NULL, or unless it is `known`, these unset it. */
void variables_set(struct strings *variables, const char *name, const char *value);
void variables_set_if(struct strings *variables, const char *name, bool known, uint32_t value);
void variables_set_number(struct strings *variables, const char *name, uint32_t value);
void variables_set_runs(struct strings *variables, const char *name, const struct runs *runs);
void variables_unset(struct strings *variables, const char *name);

/* `own` is the demand of the job, or of the step that is to run in it. */
void variables_describe_job(struct strings *variables, const Yh__Demand *own,
			    const Yh__Granted__Job *job);
/* Of a step. What it has not asked for stays as the enclosing job has it, unless its job is new. */
void variables_describe_tasks(struct strings *variables, const Yh__Demand *demand,
			      const struct runs *tasks, bool is_new_job);
/* In its place, for a command or script that has a whole job: by these yhrun sizes its steps. */
void variables_describe_allocation(struct strings *variables, const Yh__Demand *demand,
				   const Yh__Granted__Job *job);
/* Puts back the counts of nodes and tasks that this process has in its own environment. */
void variables_keep_sizes(struct strings *variables);

/* MPI launchers read this from `srun --version`, and choose their options by it. */
#define SLURM_VERSION SLURM_VERSION_MAJOR "." SLURM_VERSION_MINOR "." SLURM_VERSION_MICRO
#define SLURM_VERSION_MAJOR "24"
#define SLURM_VERSION_MINOR "05"
#define SLURM_VERSION_MICRO "0"

/* How the variables begin that SPANK plugins hand to prologs and epilogs. */
#define PLUGIN_VARIABLE_PREFIX "SPANK_"
