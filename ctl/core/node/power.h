/*
 * Power saving. A node's flag says where it is bound, and its slumber whether the site's program
 * has been run for that yet: programs wait for the rates, and a resumption for SuspendTimeout.
 */
#pragma once

#include "ctl/core/core.h"

/* power.c */
/* For core.power_alarm. */
void power_watch(struct core *core);
/* As it starts: wakes its nodes, and has it wait for any that are not up. */
void power_wake_for(struct core *core, struct job *job);

/* slumber.c */
/* Has it watch at once, unless power saving is off. */
void power_review(struct core *core);
void power_watch_by(struct core *core, int64_t moment);
/* When it will have idled for long enough, or NEVER. */
int64_t power_bedtime(const struct core *core, const struct node *node);

/* Just before the node's flag becomes `power`. */
void power_note_change(struct core *core, struct node *node, enum power power);
/* Its last job has left. */
void power_note_idle(struct core *core, const struct node *node);
