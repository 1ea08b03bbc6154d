/* Keeping track of which nodes are alive, and which of those are fit for jobs. */
#pragma once

#include "ctl/core/core.h"

/* entry.c */
struct node node_newcomer(const struct core *core);
/* Gives it its line of the configuration, which alone decides whether it is barred. */
void node_configure(struct core *core, struct node *node, const struct conf_node *conf);
/* Drops each part of an edit for which the file now has another value than it had then. */
void node_edit_lapse(struct node_edit *edit, const struct conf_node *then,
		     const struct conf_node *now);
void node_release(struct node *node);

/* watch.c */

/* Has a round of pings begin now, and the next ones follow from that. */
void node_start_rounds(struct core *core);

/* It has registered, or obeyed an order. */
void node_heard(struct core *core, struct node *node);
/* An order did not reach it. */
void node_missed(struct core *core, struct node *node, bool was_ping);
/* Its ping has been answered or given up, so it may have another. */
void node_ping_over(struct core *core, struct node *node);

/* For core.node_alarm: pings the nodes that are due, and sets DOWN those silent for too long. */
void node_watch(struct core *core);

/* One that is DOWN for its silence gets another SlurmdTimeout. */
void node_forgive_silence(struct core *core, struct node *node);
/* Sets NO_RESPOND until it is next heard, by the next round of pings at the latest. */
void node_presume_silent(struct core *core, struct node *node);
void node_ping_now(struct core *core, struct node *node);
void node_set_power(struct core *core, struct node *node, enum power power);

/* marks.c */

/* A node's state has changed: that is to be stored, and jobs may fare differently. */
void node_note_change(struct core *core);

/* down.c */

/* Each job on it goes on without it, is requeued, or ends. */
void node_fail_jobs(struct core *core, const struct node *node, const char *reason);
/* Gives it MARK_DOWN, and ends its jobs. `user` is NULL for the system. */
void node_take_down(struct core *core, struct node *node, const char *reason, const char *user);

/* examine.c. Call it before node_heard. */
void node_examine(struct core *core, struct node *node, const Yh__Register *report);

/* health.c */
void node_plan_health_check(struct core *core);
bool node_wants_health_check(const struct core *core, const struct node *node);

/* states.c */
void node_save_states(const struct core *core, record_sink *sink, void *owner);
int node_restore_states(struct core *core, const Yh__Store__NodeStates *stored);
