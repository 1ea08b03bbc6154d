/* A growing queue of bytes. */
#include "base/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SMALLEST = 128 };

void buffer_release(struct buffer *buffer)
{
	free(buffer->memory);
	*buffer = (struct buffer){0};
}

static void move_to_front(struct buffer *buffer)
{
	if (!buffer->start)
		return;
	memmove(buffer->memory, buffer_data(buffer), buffer_size(buffer));
	buffer->end -= buffer->start;
	buffer->start = 0;
}

uint8_t *buffer_grow(struct buffer *buffer, size_t size)
{
	/* Moving more bytes than it frees would make a nearly full queue quadratic. */
	if (buffer->start >= buffer_size(buffer))
		move_to_front(buffer);
	RESERVE(buffer->memory, buffer->capacity, MAX(buffer->end + size, SMALLEST));
	return buffer->memory + buffer->end;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	memcpy(buffer_reserve(buffer, size), data, size);
	buffer->end += size;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	for (size_t room = 64;;) {
		va_list arguments;

		va_start(arguments, format);
		int length =
			vsnprintf((char *)buffer_reserve(buffer, room), room, format, arguments);
		va_end(arguments);
		assert(length >= 0);
		if ((size_t)length < room) {
			buffer->end += length;
			return;
		}
		room = (size_t)length + 1;
	}
}

void buffer_consume(struct buffer *buffer, size_t size)
{
	assert(size <= buffer_size(buffer));
	buffer->start += size;
	if (buffer->start == buffer->end)
		buffer_clear(buffer);
}

void buffer_swap(struct buffer *a, struct buffer *b)
{
	struct buffer held = *a;

	*a = *b;
	*b = held;
}

const char *buffer_text(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return (const char *)buffer_data(buffer);
}

char *buffer_take_text(struct buffer *buffer)
{
	move_to_front(buffer);
	char *text = (char *)buffer_text(buffer);

	*buffer = (struct buffer){0};
	return text;
}
