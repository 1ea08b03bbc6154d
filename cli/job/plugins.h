/* SPANK plugins in the commands that ask for jobs. */
#pragma once

#include "cli/command.h"
#include "cli/job/request.h"
#include "spank/plugins.h"

/* Loads any that are configured, before options are read. They end with `first`. */
int job_plugins_start(struct job_request *first, spank_context_t context, struct error *error);
/* Adds their options. */
struct command job_plugins_extend(struct command command);
/* Once the options of all components are read. */
int job_plugins_settle(struct job_request *first, struct error *error);
void job_plugins_stop(struct job_request *first);
