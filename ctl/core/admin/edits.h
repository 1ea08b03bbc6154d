/* Keeping core.edits and each node's, and the record by which they outlast the controller. */
#pragma once

#include "ctl/core/core.h"

/* Whether the request with that token is among the latest that were carried out. */
bool edits_know_token(const struct core *core, const uint8_t *token);
/* Has the edits stored, together with the token of the request that made them. */
void edits_commit(struct core *core, const uint8_t *token);

void edits_save(const struct core *core, record_sink *sink, void *owner);
/* Before any job. With `keep` false they are dropped, and the file alone counts. */
int edits_restore(struct core *core, const Yh__Store__Edits *stored, bool keep);
