/* What history is to be told. It leaves the core with the changes that it is about. */
#pragma once

#include "ctl/core/job/tally.h"

/* As each is stored. */
void annals_note_job(struct core *core, const struct job *job);
void annals_note_usage(struct core *core, const struct tally *tally);
/* Before a job is purged. */
void annals_note_unsaved(struct core *core, const struct job *job);
/* As it starts and as it ends. Its job must not have been purged. */
void annals_note_step(struct core *core, const struct step *step, Yh__JobState state);
/* Which nodes are out of service, and how large the cluster is. */
void annals_note_census(struct core *core);
/* No job that was unfinished has been restored. */
void annals_note_fresh_start(struct core *core);
