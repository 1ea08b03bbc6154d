/* Gathers annals into records, and deletes those that have been delivered. */
#include "ctl/core/effects/outbox.h"

#include "wire/message.h"

/* Far below what one request to yhdbd may have. */
enum { RECORD_SIZE = 128 * KIB };

void outbox_add(struct core *core, const Yh__Annal *annal)
{
	struct outbox *outbox = &core->outbox;
	Yh__Annals annals = YH__ANNALS__INIT;

	if (!outbox->count || buffer_size(&outbox->drafts[outbox->count - 1]) > RECORD_SIZE) {
		RESERVE(outbox->drafts, outbox->capacity, outbox->count + 1);
		outbox->drafts[outbox->count++] = (struct buffer){0};
	}
	annals.each = (Yh__Annal **)&annal;
	annals.n_each = 1;
	message_pack(&annals, &outbox->drafts[outbox->count - 1]);
}

void outbox_save(struct core *core, record_sink *sink, void *owner)
{
	struct outbox *outbox = &core->outbox;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	record.body_case = YH__STORE__RECORD__BODY_ANNALS;
	for (size_t i = 0; i < outbox->count; i++) {
		record.annals = bytes_field(buffer_bytes(&outbox->drafts[i]));
		sink(owner, OUTBOX_KEY(++outbox->latest), &record);
		buffer_release(&outbox->drafts[i]);
	}
	outbox->count = 0;
	while (outbox->deleted < MIN(outbox->delivered, outbox->latest - 1))
		sink(owner, OUTBOX_KEY(++outbox->deleted), NULL);
}

void outbox_restore(struct core *core, int64_t key)
{
	struct outbox *outbox = &core->outbox;

	if (!outbox->latest)
		outbox->deleted = outbox->delivered = key - OUTBOX_KEY(1);
	outbox->latest = key - OUTBOX_KEY(0);
}

void outbox_release(struct outbox *outbox)
{
	while (outbox->count)
		buffer_release(&outbox->drafts[--outbox->count]);
	free(outbox->drafts);
}

void core_note_delivered(struct core *core, int64_t sequence)
{
	core->outbox.delivered = sequence;
}
