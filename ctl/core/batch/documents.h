/*
 * Batch jobs' scripts and environments. Each is stored once for all of a user's jobs that have the
 * same, and is in memory only until it is stored: whoever launches a job reads it by its key.
 */
#pragma once

#include "ctl/core/core.h"

enum { DOCUMENT_DIGEST_SIZE = 32 };

struct document {
	uint8_t digest[DOCUMENT_DIGEST_SIZE];
	uint32_t references;
	struct bytes body; /* until it is stored */
	struct record record;
	struct index_entry entry;
};

/* Each of these three gives a reference. */
struct document *document_file(struct core *core, uint32_t uid, struct bytes body);
struct document *document_share(struct document *document);		      /* NULL for NULL */
struct document *document_find(const struct core *core, struct bytes digest); /* or NULL */
/* Accepts NULL. */
void document_drop(struct core *core, struct document *document);

void document_save(struct document *document, record_sink *sink, void *owner);
int document_restore(struct core *core, int64_t key, const Yh__Store__Document *stored);
