/*
 * Annals are stored with the changes that they are about, as records of their own, until history
 * has them. These are numbered without a gap. The latest always stays, so that the count goes on.
 */
#pragma once

#include "ctl/core/core.h"
#include "wire/proto/history.pb-c.h"

#define OUTBOX_KEY(sequence) (INT64_MIN + (sequence))

void outbox_add(struct core *core, const Yh__Annal *annal);
void outbox_save(struct core *core, record_sink *sink, void *owner);
void outbox_restore(struct core *core, int64_t key);
void outbox_release(struct outbox *outbox);

/* The event: history has all up to that one. Their records go with the next commit. */
void core_note_delivered(struct core *core, int64_t sequence);
