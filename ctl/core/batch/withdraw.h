/* Taking back the submissions that a full disk has kept from being stored. */
#pragma once

#include "ctl/core/core.h"

/*
 * Cancels the batch jobs that were submitted since the journal's next key was `key`, and forgets
 * their tokens. `ids` gets the ids that their submitters were to be told.
 */
void core_withdraw_submissions(struct core *core, int64_t key, struct rangeset *ids);
