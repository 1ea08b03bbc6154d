/* Reads the common types of value into their fields. */
#include "conf/syntax/values.h"

#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text/duration.h"
#include "base/text/number.h"

const struct choice value_yes_or_no[] = {
	{"YES", .value = true},
	{"NO", .value = false},
	{"TRUE", .value = true},
	{"FALSE", .value = false},
	{"1", .value = true},
	{"0", .value = false},
	{0},
};

static int store(const struct setting *setting, uint32_t value)
{
	if (setting->key->size == sizeof(bool))
		*(bool *)setting->field = value;
	else
		*(uint32_t *)setting->field = value;
	return 0;
}

int value_text(const struct setting *setting, struct error *error UNUSED)
{
	const char *text = *setting->value ? setting->value : setting->key->initial;

	*(char **)setting->field = text ? pool_copy(setting->line->pool, text) : NULL;
	return 0;
}

int value_number(const struct setting *setting, struct error *error)
{
	const struct key *key = setting->key;
	uint64_t number;
	int result = number_parse(setting->value, key->least, key->most, &number, error);

	return result < 0 ? result : store(setting, number);
}

int value_limit(const struct setting *setting, struct error *error)
{
	const char *text = setting->value;

	if (!strcasecmp(text, "UNLIMITED") || !strcasecmp(text, "INFINITE") || !strcmp(text, "-1"))
		return store(setting, UINT32_MAX);
	return value_number(setting, error);
}

int value_megabytes(const struct setting *setting, struct error *error)
{
	uint64_t megabytes;
	int result = number_parse_megabytes(setting->value, &megabytes, error);

	if (result < 0)
		return result;
	if (megabytes > UINT32_MAX)
		return FAIL(error, ERANGE, "\"%s\" is over %u megabytes", setting->value,
			    UINT32_MAX);
	return store(setting, megabytes);
}

int value_time_limit(const struct setting *setting, struct error *error)
{
	uint32_t seconds;
	int result = duration_parse(setting->value, &seconds, error);

	if (result < 0)
		return result;
	return store(setting, MIN(roundup((uint64_t)seconds, 60), DURATION_UNLIMITED));
}

static bool is_chosen(const struct choice *choice, const char *value)
{
	size_t length = strlen(choice->word);

	return strncasecmp(value, choice->word, length) == 0 &&
	       (!value[length] || (choice->unimplemented && value[length] == ':'));
}

int value_choice(const struct setting *setting, struct error *error)
{
	const struct choice *choices = setting->key->choices;
	AUTO_BUFFER struct buffer words = {0};

	for (const struct choice *choice = choices; choice->word; choice++) {
		if (!is_chosen(choice, setting->value))
			continue;
		if (choice->unimplemented)
			setting_unimplemented(setting, setting->value);
		return store(setting, choice->value);
	}
	for (const struct choice *choice = choices; choice->word; choice++)
		buffer_printf(&words, "%s%s", choice > choices ? ", " : "", choice->word);
	return FAIL(error, EINVAL, "\"%.64s\" is not one of %s", setting->value,
		    buffer_text(&words));
}

int value_add_choice(const struct setting *item, const struct choice *choices, struct error *error)
{
	struct key key = *item->key;
	struct setting alone = *item;
	uint32_t value = 0;

	key.choices = choices;
	alone.key = &key;
	alone.field = &value;
	int result = value_choice(&alone, error);

	*(uint32_t *)item->field |= value;
	return result;
}

int value_each_item(const struct setting *setting,
		    int (*parse)(const struct setting *item, struct error *error),
		    struct error *error)
{
	AUTO_FREE char *items = xstrdup(setting->value);
	struct setting item = *setting;
	int result = 0;

	for (char *rest = items; result == 0 && (item.value = strsep(&rest, ","));)
		if (*item.value)
			result = parse(&item, error);
	return result;
}
