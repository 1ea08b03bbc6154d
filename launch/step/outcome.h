/* What the gathers say of a step's tasks, put into words: a line per cause, not per task. */
#pragma once

#include "base/set/layout.h"
#include "fanout/tree.h"
#include "launch/step/sink.h"

struct outcome;

/* With `no_kill` the loss of a node fails the step, but does not end it. */
struct outcome *outcome_create(const struct tree *tree, const struct layout *layout,
			       struct sink *sink, bool no_kill);

/* The tasks that have exited, or were lost with their nodes. */
void outcome_exited(const struct outcome *outcome, struct rangeset *tasks);
/* Whether any has failed. */
bool outcome_has_failure(const struct outcome *outcome);
/* Whether a node was lost before it had finished. */
bool outcome_has_losses(const struct outcome *outcome);
/* Whether the step cannot go on: a task has aborted, or a node was lost before it had finished. */
bool outcome_is_fatal(const struct outcome *outcome);
/* Notes that the step cannot go on because `tasks` have exited while others wait in a fence. */
void outcome_blame_fence(struct outcome *outcome, const struct rangeset *tasks);
/* Notes that it cannot go on for a reason that yhrun gives itself. */
void outcome_blame_self(struct outcome *outcome);

/* Whether there is a failure or a warning that the user has not been told of; and tells. */
bool outcome_has_news(struct outcome *outcome);
void outcome_tell_news(struct outcome *outcome);
/* One line that names the newly lost nodes, if there are any. `step` is its id. */
void outcome_tell_losses(struct outcome *outcome, const char *step, bool is_over);
/* A warning that names the tasks which are not in a fence yet, and their nodes. */
void outcome_tell_stragglers(const struct outcome *outcome, const struct tree_gather *fence,
			     int64_t waited);
/* For Ctrl-C. */
void outcome_tell_states(const struct outcome *outcome);

/* The one with the highest exit code. Tasks killed for another's failure do not count. */
int outcome_wait_status(const struct outcome *outcome);
