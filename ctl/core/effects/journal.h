/* Noting what has changed, for the store and for the log. */
#pragma once

#include "ctl/core/core.h"

void journal_save(struct core *core, struct record *record, enum urgency urgency);
void journal_save_nodes(struct core *core, enum urgency urgency);
void journal_save_edits(struct core *core);
void journal_delete(struct core *core, struct record *record, enum urgency urgency);
/* Deletes a stored record that has not been taken up. */
void journal_discard(struct core *core, int64_t key, enum record_kind kind);

void journal_remark(struct core *core, const char *format, ...) PRINTF(2);
/* The scheduler has started a job, or has a new reason for it to wait. */
void journal_note_decision(struct core *core, const struct job *job);
