/* The options that bind tasks to CPUs, memory and GPUs. */
#pragma once

#include "cli/options/parser.h"
#include "launch/launch.h"

/* Both fill a struct binding_options. The second also sets variables for the job's steps. */
extern const struct option_group binding_group, job_binding_group;

void binding_options_release(struct binding_options *options);

/* Those variables as they were, for a library, whose next job must not inherit this one's. */
enum { BINDING_VARIABLES = 4 };
struct binding_variables {
	char *values[BINDING_VARIABLES];
};

struct binding_variables binding_variables_save(void);
void binding_variables_restore(struct binding_variables *saved);
#define AUTO_BINDING_VARIABLES __attribute__((cleanup(binding_variables_restore)))

/* Before the options are read: drops the variables that only describe an enclosing step. */
void binding_forget_enclosing(void);
/* Reads what follows the layout over nodes in --distribution, such as ":block:cyclic". */
int binding_set_spread(struct binding_options *options, const char *text, struct error *error);
/* Once the options are read: has the demand ask for what --hint needs. */
void binding_apply_hint(struct launch_options *launch);
