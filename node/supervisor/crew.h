/* The node's tasks with what serves them: their I/O, their PMI, and the reports on them. */
#pragma once

#include "node/supervisor/context.h"
#include "node/supervisor/stdio/plumbing.h"
#include "node/supervisor/tasks.h"

/* It starts zeroed, and stays so in a broadcast. */
struct crew {
	const struct member_context *context;
	struct step *step;
	int64_t began;
	struct tasks *tasks;
	struct pmix *pmix;
	/* These two go with the tree. */
	struct plumbing plumbing;
	struct wireup *wireup;
	struct loop_timer relaxing;
	bool settled, cleared; /* as in tasks_handlers */
	bool ending;
};

/* For a step that has learnt its launch request, which came at `began`. It starts no task yet. */
void crew_prepare(struct crew *crew, const struct member_context *context, struct step *step,
		  int64_t began);
/* Returns false if the record, from the root, is not for the tasks' stdin or PMI. */
bool crew_take_record(struct crew *crew, uint32_t tag, struct bytes bytes);

/* As tasks_end. These three accept a crew that was never prepared. */
void crew_end(struct crew *crew, int number, int64_t grace);
/* Before the tree is destroyed. */
void crew_leave_tree(struct crew *crew);
/* Only once the tasks are cleared. */
void crew_release(struct crew *crew);
