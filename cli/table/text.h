/* Other people's text, made safe to show. It is taken as UTF-8, whatever the locale. */
#pragma once

#include "base/buffer.h"

/* How many of the first `limit` bytes are printable ASCII, before any other. */
static inline size_t text_plain_length(const char *text, size_t limit)
{
	size_t length = 0;

	while (length < limit && text[length] >= ' ' && text[length] <= '~')
		length++;
	return length;
}

/*
 * Appends as much of `text` as fits in `limit` columns of a terminal, with '?' for each control
 * character and each byte that is not UTF-8. Returns the columns that it takes.
 */
size_t text_append_printable(struct buffer *out, const char *text, size_t limit);

/* Appends `text` with U+FFFD for each byte that is not UTF-8. */
void text_append_valid(struct buffer *out, const char *text);
