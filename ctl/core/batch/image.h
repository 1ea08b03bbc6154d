/* The core's part in checkpoints (manual, chapter 7): the orders, and what a job keeps of them. */
#pragma once

#include "ctl/core/core.h"

/* For a running step, or with NULL for the job's script. Its phase is for the caller to set. */
struct order *image_order(struct core *core, const struct job *job, const struct step *step,
			  const char *directory);
/* A batch job has a new checkpoint there. */
void image_note(struct core *core, struct job *job, const char *directory);
/* Has a run that is yet to start go on from there. Its steps get new numbers. */
void image_resume(struct job *job, const char *directory, uint32_t next_step);
