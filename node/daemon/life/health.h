/* What the node knows of its own condition: its boot, its spool, and the site's health check. */
#pragma once

#include "node/daemon/state.h"

/* Call it in the spool. */
void health_start(struct node *node);
void health_release(struct node *node);

/* Fills in what the node has and how it is. `body` and `found` borrow from the node. */
void health_describe(const struct node *node, Yh__Register *body, Yh__Register__Found *found);
/* The controller has taken that in, so a reboot is not to be reported again. */
void health_acknowledged(struct node *node);

/* With the result of a write in the spool. */
void health_note_write(struct node *node, int result);
/* Runs HealthCheckProgram, unless it is still running. */
void health_check(struct node *node);

/* What every program that yhd runs for the site has in its environment. */
void health_begin_environment(const struct node *node, struct strings *environment,
			      const char *context);
