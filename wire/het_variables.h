/* SLURM_HET_SIZE, and the variables that end in _HET_GROUP_ and a component's number. */
#pragma once

#include "base/text/strings.h"
#include "wire/proto/control.pb-c.h"

/* Those of every component, but for any whose name begins with `spared`, which may be NULL. */
void het_variables_unset(struct strings *variables, const char *spared);
/* Adds `own` as a component's. They must not be set yet. */
void het_variables_add(struct strings *variables, const struct strings *own, size_t component);
/* Sets them all for a heterogeneous job, and unsets them for any other. */
void het_variables_describe(struct strings *variables, const Yh__Granted__Job *job);
