/* A pooled message lies behind its count, so that it costs its holders no second pointer. */
#include "ctl/core/support/commons.h"

#include <sodium.h>
#include <string.h>

#include "wire/message.h"

struct pooled {
	struct index_entry entry;
	struct commons *commons;
	size_t references;
	ProtobufCMessage message; /* and the rest of it */
};

void commons_release(struct commons *commons)
{
	index_release(&commons->index);
}

static bool equals(const struct pooled *pooled, const ProtobufCMessage *message,
		   struct bytes packed)
{
	AUTO_BUFFER struct buffer own = {0};

	if (pooled->message.descriptor != message->descriptor)
		return false;
	message_pack(&pooled->message, &own);
	return buffer_size(&own) == packed.size &&
	       (!packed.size || memcmp(buffer_bytes(&own).data, packed.data, packed.size) == 0);
}

void *commons_exchange(struct commons *commons, void *message)
{
	AUTO_BUFFER struct buffer packed = {0};
	uint64_t key;

	if (!message)
		return NULL;
	message_pack(message, &packed);
	crypto_shorthash((uint8_t *)&key, (const uint8_t *)buffer_text(&packed),
			 buffer_size(&packed), (const uint8_t *)commons->salt);
	for (struct index_entry *entry = index_find(&commons->index, key); entry;
	     entry = index_find_next(entry)) {
		struct pooled *pooled = CONTAINER_OF(entry, struct pooled, entry);

		if (equals(pooled, message, buffer_bytes(&packed))) {
			message_free(message);
			pooled->references++;
			return &pooled->message;
		}
	}
	size_t size = ((ProtobufCMessage *)message)->descriptor->sizeof_message;
	struct pooled *pooled = xmalloc(offsetof(struct pooled, message) + size);

	pooled->commons = commons;
	pooled->references = 1;
	memcpy((char *)pooled + offsetof(struct pooled, message), message, size);
	free(message);
	index_add(&commons->index, &pooled->entry, key);
	return &pooled->message;
}

void commons_drop(void *message)
{
	struct pooled *pooled = message ? CONTAINER_OF(message, struct pooled, message) : NULL;

	if (!pooled || --pooled->references)
		return;
	index_remove(&pooled->commons->index, &pooled->entry);
	message_free(xmemdup(message, pooled->message.descriptor->sizeof_message));
	free(pooled);
}
