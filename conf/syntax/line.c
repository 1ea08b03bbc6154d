/* Splits a line into words. */
#include "conf/syntax/line.h"

#include <string.h>
#include <strings.h>

/* Besides ASCII's blanks, those that editors, web pages and input methods slip in unseen. */
static size_t blank_length(const char *text)
{
	static const char *const unseen[] = {"\u00a0", "\u200b", "\u202f", "\u3000", "\ufeff"};

	if (*text == ' ' || (*text >= '\t' && *text <= '\r'))
		return 1;
	for (size_t i = 0; (*text & 0x80) && i < ARRAY_SIZE(unseen); i++)
		if (strncmp(text, unseen[i], strlen(unseen[i])) == 0)
			return strlen(unseen[i]);
	return 0;
}

void line_skip_blanks(struct line *line)
{
	for (size_t length; (length = blank_length(line->text));)
		line->text += length;
}

static size_t word_length(const char *text, char stop)
{
	size_t length = 0;

	while (text[length] && text[length] != stop && !blank_length(text + length))
		length++;
	return length;
}

size_t line_key_length(const struct line *line)
{
	return word_length(line->text, '=');
}

bool line_starts_with(const struct line *line, const char *key)
{
	if ((*line->text | 0x20) != (*key | 0x20)) /* the usual case, told without a call */
		return false;
	size_t length = strlen(key);

	return strncasecmp(line->text, key, length) == 0 && !word_length(line->text + length, '=');
}

char *line_take_key(struct line *line, bool *has_equals)
{
	char *key = line->text, *end = key + line_key_length(line);

	line->text = end;
	line_skip_blanks(line);
	*has_equals = *line->text == '=';
	line->text += *has_equals;
	line_skip_blanks(line);
	*end = '\0';
	return key;
}

char *line_take_value(struct line *line)
{
	bool quoted = *line->text == '"';
	char *value = line->text + quoted;
	char *end = quoted ? strchrnul(value, '"') : value + word_length(value, '\0');

	line->text = end;
	if (quoted && !*end)
		return NULL;
	line->text += quoted;
	line_skip_blanks(line);
	*end = '\0';
	return value;
}
