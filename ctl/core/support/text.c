/* Comparing, replacing and vetting strings. */
#include "ctl/core/support/text.h"

#include <string.h>

bool text_replace(char **slot, const char *text)
{
	if (text_equals(*slot, text))
		return false;
	free(*slot);
	*slot = xstrdup(text);
	return true;
}

int text_check_length(const char *text, size_t limit, const char *what, struct error *error)
{
	size_t length = text ? strlen(text) : 0;

	if (length > limit)
		return FAIL(error, E2BIG, "%s is %zu bytes long, and the limit is %zu", what,
			    length, limit);
	return 0;
}

void text_make_printable(char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == 0x7f)
			*text = '?';
}

bool text_list_has(const char *list, const char *word)
{
	for (size_t length; *list; list += length + (list[length] == ',')) {
		length = strcspn(list, ",");
		if (length == strlen(word) && memcmp(list, word, length) == 0)
			return true;
	}
	return false;
}

char *text_name_jobs(const struct rangeset *ids)
{
	enum { MOST_RANGES = 8 };
	const struct rangeset first = {.ranges = ids->ranges,
				       .count = MIN(ids->count, MOST_RANGES)};
	uint32_t count = rangeset_size(ids), left_out = count - rangeset_size(&first);
	AUTO_FREE char *list = rangeset_format(&first);

	return left_out ? xasprintf("jobs %s and %u more", list, left_out)
			: xasprintf("job%s %s", plural(count), list);
}
