/* A growing queue of bytes: append at the back, consume from the front. Zeroed, it is empty. */
#pragma once

#include <assert.h>
#include <string.h>

#include "base/util.h"

struct buffer {
	uint8_t *memory;
	size_t start, end, capacity;
};

void buffer_release(struct buffer *buffer);
#define AUTO_BUFFER __attribute__((cleanup(buffer_release)))

static inline size_t buffer_size(const struct buffer *buffer)
{
	return buffer->end - buffer->start;
}

/* Valid until the buffer next grows. */
static inline uint8_t *buffer_data(const struct buffer *buffer)
{
	return buffer->memory ? buffer->memory + buffer->start : NULL;
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){buffer_data(buffer), buffer_size(buffer)};
}

/* The slow part of buffer_reserve. */
uint8_t *buffer_grow(struct buffer *buffer, size_t size) __attribute__((returns_nonnull));

/* Returns room for at least `size` bytes at the back; buffer_commit says how many were used. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (buffer->memory && buffer->capacity - buffer->end >= size)
		return buffer->memory + buffer->end;
	return buffer_grow(buffer, size);
}

static inline void buffer_commit(struct buffer *buffer, size_t size)
{
	assert(size <= buffer->capacity - buffer->end);
	buffer->end += size;
}

static inline void buffer_clear(struct buffer *buffer)
{
	buffer->start = buffer->end = 0;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size);

static inline void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF(2);
void buffer_consume(struct buffer *buffer, size_t size);
void buffer_swap(struct buffer *a, struct buffer *b);

/* The contents as a string, which the buffer still owns. */
const char *buffer_text(struct buffer *buffer);
/* The contents as a string for the caller to free. The buffer is left empty. */
char *buffer_take_text(struct buffer *buffer);
