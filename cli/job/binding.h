/* The options that bind tasks to CPUs, memory and GPUs. */
#pragma once

#include "cli/options/parser.h"
#include "launch/launch.h"

/* Both fill a struct binding_options. yhalloc's leaves variables for the job's steps as well. */
extern const struct option_group binding_group, job_binding_group;

void binding_options_release(struct binding_options *options);

/* Before the options are read: drops the variables that only describe an enclosing step. */
void binding_forget_enclosing(void);
/* Reads what follows the layout over nodes in --distribution, such as ":block:cyclic". */
int binding_set_spread(struct binding_options *options, const char *text, struct error *error);
/* Once the options are read: has the demand ask for what --hint needs. */
void binding_apply_hint(struct launch_options *launch);
