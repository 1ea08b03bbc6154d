/* The options that ask for generic resources, and for CPUs by socket, core and thread. */
#pragma once

#include "cli/options/parser.h"
#include "wire/proto/control.pb-c.h"

/* Fills a Yh__Demand. */
extern const struct option_group resource_group;

void resources_release(Yh__Demand *demand);

/* For a step: takes from the enclosing job's variables what its own options leave open. */
int resources_inherit(Yh__Demand *demand, struct error *error);
/* Where no task count is given and these options make one, sets it. */
void resources_imply_tasks(Yh__Demand *demand);
