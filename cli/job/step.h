/* The options that only a step has. */
#pragma once

#include "cli/job/bcast.h"
#include "cli/job/request.h"

/* What has to wait for the other options, or for the configuration, before it means anything. */
struct step_request {
	struct step_options options;
	struct bcast_request bcast;
	bool exact, overlap, is_launcher, multi_program, lists_mpi;
	bool names_group; /* cli/het/ reads which */
	bool has_wait, has_kill_on_bad_exit, has_mpi;
	uint32_t relative; /* plus one */
};

/* Fills a struct step_request. */
extern const struct option_group step_group;

/* What a batch script shares with a step. */
option_setter step_set_open_mode; /* bool: whether to append */
option_setter step_set_propagate; /* struct step_options */
bool step_is_list_of_limits(const char *word);
/* Takes the limits and the niceness to pass on from the configuration, unless they were given. */
void step_options_inherit(struct step_options *options, const struct conf *conf);

/* Once the options are read: completes `job` as a step that runs `arguments`. */
int step_request_complete(struct step_request *step, struct job_request *job, char **arguments,
			  struct error *error);
/* Refuses what the components of a step, each of them complete, cannot do together. */
int step_check_components(const struct launch_options *first, struct error *error);
