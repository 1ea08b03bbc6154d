/* Gives each task its stdin, stdout and stderr: the tree, a file, a terminal or nothing. */
#pragma once

#include "node/supervisor/recipe.h"
#include "node/supervisor/stdio/input.h"
#include "node/supervisor/stdio/output.h"

struct plumbing {
	const struct step *step;
	struct input *input;
	struct output *output;
	struct strings truncated; /* the files that tasks of this node share, once opened */
	int terminal;		  /* the master's end, or -1 */
};

void plumbing_init(struct plumbing *plumbing, const struct step *step, loop_callback *drained,
		   void *owner);
void plumbing_release(struct plumbing *plumbing);

/* Fills in fds->stdio, as far as it gets. */
int plumbing_connect(struct plumbing *plumbing, uint32_t task, struct task_fds *fds,
		     struct error *error);
void plumbing_resize(const struct plumbing *plumbing, const Yh__Launch__Window *window);
