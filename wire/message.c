/* Conveniences over protobuf-c. */
#include "wire/message.h"

#include <assert.h>

void message_pack(const void *message, struct buffer *packed)
{
	uint8_t *room = buffer_reserve(packed, protobuf_c_message_get_packed_size(message));

	buffer_commit(packed, protobuf_c_message_pack(message, room));
}

void *message_unpack(const ProtobufCMessageDescriptor *type, struct bytes packed)
{
	return protobuf_c_message_unpack(type, NULL, packed.size, packed.data);
}

static void *take_from_arena(void *arena, size_t size)
{
	return arena_take(arena, size);
}

static void leave_in_arena(void *arena UNUSED, void *memory UNUSED)
{
}

void *message_unpack_into(struct arena *arena, const ProtobufCMessageDescriptor *type,
			  struct bytes packed)
{
	ProtobufCAllocator allocator = {take_from_arena, leave_in_arena, arena};

	return protobuf_c_message_unpack(type, &allocator, packed.size, packed.data);
}

void *message_copy(const void *message)
{
	AUTO_BUFFER struct buffer packed = {0};

	message_pack(message, &packed);
	void *copy = message_unpack(((const ProtobufCMessage *)message)->descriptor,
				    buffer_bytes(&packed));

	assert(copy);
	return copy;
}

void message_free(void *message)
{
	if (message)
		protobuf_c_message_free_unpacked(message, NULL);
}

void message_free_pointer(void *address_of_pointer)
{
	message_free(*(void **)address_of_pointer);
}
