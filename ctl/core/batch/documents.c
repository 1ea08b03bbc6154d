/* Finds documents by their digests, and counts the jobs that have them. */
#include "ctl/core/batch/documents.h"

#include <sodium.h>
#include <string.h>

#include "ctl/core/effects/journal.h"
#include "wire/message.h"

static uint64_t key_of(const uint8_t *digest)
{
	uint64_t key;

	memcpy(&key, digest, sizeof(key));
	return key;
}

static struct document *add(struct core *core, const uint8_t *digest, int64_t key)
{
	struct document *document = NEW(struct document);

	memcpy(document->digest, digest, sizeof(document->digest));
	document->record = (struct record){.key = key, .kind = RECORD_DOCUMENT};
	index_add(&core->document_index, &document->entry, key_of(digest));
	return document;
}

struct document *document_share(struct document *document)
{
	if (document)
		document->references++;
	return document;
}

struct document *document_find(const struct core *core, struct bytes digest)
{
	if (digest.size != DOCUMENT_DIGEST_SIZE)
		return NULL;
	for (struct index_entry *entry = index_find(&core->document_index, key_of(digest.data));
	     entry; entry = index_find_next(entry)) {
		struct document *document = CONTAINER_OF(entry, struct document, entry);

		if (memcmp(document->digest, digest.data, digest.size) == 0)
			return document_share(document);
	}
	return NULL;
}

struct document *document_file(struct core *core, uint32_t uid, struct bytes body)
{
	/* Keyed by the user, whom a quick answer would otherwise tell what others have submitted.
	 */
	uint32_t key[crypto_generichash_KEYBYTES_MIN / sizeof(uint32_t)] = {uid};
	uint8_t digest[DOCUMENT_DIGEST_SIZE];

	crypto_generichash(digest, sizeof(digest), body.data, body.size, (uint8_t *)key,
			   sizeof(key));
	struct document *document = document_find(core, (struct bytes){digest, sizeof(digest)});

	if (document)
		return document;
	document = add(core, digest, core->journal.next_key++);
	document->body = (struct bytes){xmemdup(body.data, body.size), body.size};
	journal_save(core, &document->record, CHANGES_URGENT);
	return document_share(document);
}

void document_drop(struct core *core, struct document *document)
{
	if (!document || --document->references)
		return;
	index_remove(&core->document_index, &document->entry);
	journal_delete(core, &document->record, CHANGES_LAZY);
	free((void *)document->body.data);
	free(document);
}

void document_save(struct document *document, record_sink *sink, void *owner)
{
	Yh__Store__Document message = YH__STORE__DOCUMENT__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	message.digest = bytes_field((struct bytes){document->digest, sizeof(document->digest)});
	message.body = bytes_field(document->body);
	record.body_case = YH__STORE__RECORD__BODY_DOCUMENT;
	record.document = &message;
	sink(owner, document->record.key, &record);
	free((void *)document->body.data);
	document->body = (struct bytes){0};
}

int document_restore(struct core *core, int64_t key, const Yh__Store__Document *stored)
{
	if (stored->digest.len != DOCUMENT_DIGEST_SIZE)
		return -EBADMSG;
	add(core, stored->digest.data, key)->record.stored = true;
	return 0;
}
