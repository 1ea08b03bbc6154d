/* Conveniences over protobuf-c. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/buffer.h"

/* Peers with another version refuse each other. Adding fields does not change it. */
enum { WIRE_VERSION = 1 };

/* Appends a message of any type. */
void message_pack(const void *message, struct buffer *packed);
/* NULL if the bytes are not such a message. */
void *message_unpack(const ProtobufCMessageDescriptor *type, struct bytes packed);
/* The same, and much faster for a large one. It lasts as long as the arena. */
void *message_unpack_into(struct arena *arena, const ProtobufCMessageDescriptor *type,
			  struct bytes packed);
void *message_copy(const void *message);
/* For what message_unpack and message_copy return. Accepts NULL. */
void message_free(void *message);

void message_free_pointer(void *address_of_pointer);
#define AUTO_MESSAGE __attribute__((cleanup(message_free_pointer)))

/* Sets an optional number, flag or enum, with its has_ flag. */
#define MESSAGE_SET(message, field, value) \
	((message)->has_##field = true, (message)->field = (value))

static inline struct bytes field_bytes(ProtobufCBinaryData field)
{
	return (struct bytes){field.data, field.len};
}

static inline ProtobufCBinaryData bytes_field(struct bytes bytes)
{
	return (ProtobufCBinaryData){.len = bytes.size, .data = (uint8_t *)bytes.data};
}
