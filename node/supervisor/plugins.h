/* SPANK plugins in a step's supervisor. Where none is configured, none of this is called. */
#pragma once

#include "node/supervisor/step.h"
#include "spank/plugins.h"

/* Ahead of the step, as root. The caller destroys *plugins even after a failure. */
int step_plugins_load(const Yh__Parcel__Setup *setup, struct plugins **plugins,
		      struct error *error);
/* The last that they do as root. */
int step_plugins_init(struct plugins *plugins, const Yh__Credential *credential,
		      struct error *error);
/* As the user, before the first task. */
int step_plugins_enter(const struct step *step, struct error *error);
/* Once there is a way to the user: passes on what they have said, and will say. */
void step_plugins_connect(const struct step *step);
/* In a task's own process. Returns its environment, or NULL if it must not start. */
char *const *step_plugins_start_task(const struct step *step, uint32_t task,
				     char *const *environment);
/* After the last task. */
void step_plugins_leave(const struct step *step);
