/* Just enough of UTF-8 to clean text and line it up. Loading a locale would cost more than this. */
#include "cli/table/text.h"

#define INVALID UINT32_MAX

struct character {
	uint32_t code; /* or INVALID, for one byte */
	size_t size;
};

static struct character decode(const char *text)
{
	static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	const struct character invalid = {INVALID, 1};
	const uint8_t *bytes = (const uint8_t *)text;

	if (bytes[0] < 0x80)
		return (struct character){bytes[0], 1};
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return invalid;

	size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t code = bytes[0] & (0x7f >> size);

	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return invalid;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return invalid;
	return (struct character){code, size};
}

struct span {
	uint32_t first, last;
};

/* Controls, line separators, and the marks that reverse the text after them. */
static const struct span unprintable[] = {
	{0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {INVALID, INVALID},
};

/* Chinese, Japanese and Korean scripts, full-width forms, and emoji. */
static const struct span wide[] = {
	{0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},
	{0xf900, 0xfaff}, {0xfe30, 0xfe6f},   {0xff00, 0xff60},
	{0xffe0, 0xffe6}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd},
};

static bool is_among(uint32_t code, const struct span *spans, size_t count)
{
	for (size_t i = 0; i < count && code >= spans[i].first; i++)
		if (code <= spans[i].last)
			return true;
	return false;
}

size_t text_append_printable(struct buffer *out, const char *text, size_t limit)
{
	size_t columns = text_plain_length(text, limit);

	buffer_append(out, text, columns);
	text += columns;
	for (struct character each; *text; text += each.size) {
		each = decode(text);

		size_t width = is_among(each.code, wide, ARRAY_SIZE(wide)) ? 2 : 1;

		if (width > limit - columns)
			break;
		columns += width;
		if (is_among(each.code, unprintable, ARRAY_SIZE(unprintable)))
			buffer_append_text(out, "?");
		else
			buffer_append(out, text, each.size);
	}
	return columns;
}

void text_append_valid(struct buffer *out, const char *text)
{
	for (struct character each; *text; text += each.size) {
		each = decode(text);
		if (each.code == INVALID)
			buffer_append_text(out, "\xef\xbf\xbd");
		else
			buffer_append(out, text, each.size);
	}
}
