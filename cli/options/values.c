/* Setters for the common kinds of value. */
#include "cli/options/values.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "base/text/date.h"
#include "base/text/number.h"

void words_split(struct strings *words, const char *list)
{
	while (*(list += strspn(list, ","))) {
		size_t length = strcspn(list, ",");

		strings_add(words, xstrndup(list, length));
		list += length;
	}
}

bool words_contain(const struct strings *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (strcmp(words->items[i], word) == 0)
			return true;
	return false;
}

int option_set_flag(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	*(bool *)field = true;
	return 0;
}

int option_clear_flag(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	*(bool *)field = false;
	return 0;
}

int option_set_text(void *field, const char *value, struct error *error)
{
	if (!*value)
		return FAIL(error, EINVAL, "the value is empty");
	*(const char **)field = value;
	return 0;
}

int option_set_text_or_none(void *field, const char *value, struct error *error UNUSED)
{
	*(const char **)field = *value ? value : NULL;
	return 0;
}

int option_set_yes_or_no(void *field, const char *value, struct error *error)
{
	static const char *const words[] = {"no", "yes", "off", "on", "0", "1"};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(value ?: "yes", words[i]) == 0) {
			*(bool *)field = i % 2;
			return 0;
		}
	}
	return FAIL(error, EINVAL, "'%s' is neither yes nor no", value);
}

int option_set_count(void *field, const char *value, struct error *error)
{
	uint64_t count;
	int result = number_parse(value, 1, INT32_MAX, &count, error);

	if (result == 0)
		*(uint32_t *)field = count;
	return result;
}

/* An empty list is refused: as a filter it would choose everything, as with `-u "$UNSET"`. */
int option_add_list(void *field, const char *value, struct error *error)
{
	struct strings *words = field;
	size_t before = words->count;

	words_split(words, value);
	return words->count > before ? 0 : FAIL(error, EINVAL, "the list is empty");
}

int option_add_lower_list(void *field, const char *value, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(value);

	for (char *letter = copy; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return option_add_list(field, copy, error);
}

int option_set_past_moment(void *field, const char *value, struct error *error)
{
	time_t moment = 0;
	int result = date_parse_past(value, clock_wall() / SECOND, &moment, error);

	*(int64_t *)field = strcasecmp(value, "now") ? MAX(moment * SECOND, 1) : clock_wall();
	return result;
}

int option_set_megabytes(void *field, const char *value, struct error *error)
{
	uint64_t megabytes = 0;
	int result = number_parse_megabytes(value, &megabytes, error);

	if (result == 0 && megabytes > UINT32_MAX)
		return FAIL(error, ERANGE, "'%s' is more than any node can have", value);
	*(uint32_t *)field = megabytes;
	return result;
}
