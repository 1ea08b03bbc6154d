/* Reads an attribute's value as it was typed, and gives it back in one form. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text/duration.h"
#include "base/text/number.h"
#include "ctl/acct/registry/attributes.h"
#include "ctl/acct/registry/names.h"
#include "wire/message.h"

enum { LIMIT_VALUE = 4096, MOST_FACTOR = 1000000 };

static size_t find(const Yh__Entity *entity, const char *name)
{
	size_t place = 0;

	while (place < entity->n_attributes && strcmp(entity->attributes[place]->name, name) != 0)
		place++;
	return place;
}

const char *entity_text(const Yh__Entity *entity, const char *name)
{
	size_t place = find(entity, name);

	return place < entity->n_attributes ? entity->attributes[place]->value : NULL;
}

void entity_set_text(Yh__Entity *entity, const char *name, const char *value)
{
	Yh__Entity__Attribute attribute = YH__ENTITY__ATTRIBUTE__INIT;
	size_t place = find(entity, name);

	attribute.name = (char *)name;
	attribute.value = (char *)value;
	Yh__Entity__Attribute *copy = value ? message_copy(&attribute) : NULL;

	if (place < entity->n_attributes) {
		message_free(entity->attributes[place]);
		entity->attributes[place] = copy ?: entity->attributes[--entity->n_attributes];
	} else if (copy) {
		entity->attributes =
			xrealloc(entity->attributes, ++entity->n_attributes * sizeof(void *));
		entity->attributes[place] = copy;
	}
}

static void get_tres(const Yh__Entity *entity, Yh__Limit__Span span, uint64_t values[TRES_COUNT])
{
	for (int resource = 0; resource < TRES_COUNT; resource++)
		values[resource] = limit_get(entity, span, resource);
}

char *attribute_get(const Yh__Entity *entity, const struct attribute *attribute)
{
	uint64_t values[TRES_COUNT],
		value = limit_get(entity, attribute->span, attribute->resource);

	if (attribute->type == AS_LIMIT)
		return value == NO_LIMIT
			       ? NULL
			       : limit_format(value, attribute->span, attribute->resource);
	if (attribute->type != AS_TRES)
		return xstrdup(entity_text(entity, attribute->name));
	get_tres(entity, attribute->span, values);
	AUTO_FREE char *text = tres_format(values);

	return *text ? TAKE(text) : NULL;
}

static int check_printable(const char *text, struct error *error)
{
	for (; *text; text++)
		if (iscntrl((unsigned char)*text))
			return FAIL(error, EINVAL, "it has a control character");
	return 0;
}

int name_tidy(char *name, bool keeps_case, struct error *error)
{
	if (strlen(name) > LIMIT_ENTITY_NAME)
		return FAIL(error, E2BIG, "'%.32s...' is longer than %d bytes", name,
			    LIMIT_ENTITY_NAME);
	if (!*name || strchr("+-", *name) || strchr(name, ',') || check_printable(name, NULL) < 0)
		return FAIL(error, EINVAL,
			    "a name may not be empty, begin with + or -, or have a comma or a "
			    "control character");
	for (; *name && !keeps_case; name++)
		*name = (char)tolower((unsigned char)*name);
	return 0;
}

static int read_choice(const char *choices, const char *text, char **value, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(choices);
	const char *meant = NULL;

	for (char *rest = copy, *word; (word = strsep(&rest, "|"));) {
		meant = *word == '=' ? meant : word;
		if (strcasecmp(word + (*word == '='), text) == 0) {
			*value = xstrdup(meant);
			return 0;
		}
	}
	return FAIL(error, EINVAL, "'%.64s' is not one of %.*s", text,
		    (int)((strstr(choices, "|=") ?: strchr(choices, '\0')) - choices), choices);
}

/* With '*' or "class" in it, the cluster is a classified one. */
static int read_class(const char *choices, const char *text, char **value, struct error *error)
{
	bool is_classified = strchr(text, '*') || strcasestr(text, "class");
	const char *start = strcasestr(text, "cap") ?: text;
	AUTO_FREE char *word = xstrndup(start, strcspn(start, "*,_- ")), *chosen = NULL;
	int result = read_choice(choices, word, &chosen, error);

	if (result == 0)
		*value = xasprintf("%s%s", is_classified ? "*" : "", chosen);
	return result;
}

static int read_count(const char *text, char **value, struct error *error)
{
	uint64_t count = 0;
	int result = number_parse(text, 0, INT32_MAX, &count, error);

	*value = xasprintf("%" PRIu64, count);
	return result;
}

static int read_duration(const char *text, char **value, struct error *error)
{
	uint32_t seconds = 0;
	int result = duration_parse(text, &seconds, error);

	*value = result ? NULL : xasprintf("%u", seconds);
	return result;
}

static int read_factor(const char *text, char **value, struct error *error)
{
	char *end;
	double factor = strtod(text, &end);

	if (*end || !(factor >= 0 && factor <= MOST_FACTOR))
		return FAIL(error, EINVAL, "'%.64s' is not a number from 0 to %d", text,
			    MOST_FACTOR);
	*value = xasprintf("%f", factor);
	return 0;
}

static int read_value(const Yh__Entity *entity, const struct attribute *attribute,
		      const Yh__Amendment__Word *word, char **value, struct error *error)
{
	const char *text = word->value;

	switch (attribute->type) {
	case AS_NAME:
		return name_tidy(*value = xstrdup(text), false, error);
	case AS_NAMES:
		return names_change(entity_text(entity, attribute->name), word,
				    entity->kind == KIND(ASSOCIATION), value, error);
	case AS_SHARES:
		/* Slurm's files have that number for it. */
		if (strcasecmp(text, "parent") == 0 || strcmp(text, "2147483647") == 0)
			return read_choice("parent", "parent", value, error);
		return read_count(text, value, error);
	case AS_SECONDS:
		return strchr(text, ':') ? read_duration(text, value, error)
					 : read_count(text, value, error);
	case AS_COUNT:
		return read_count(text, value, error);
	case AS_FACTOR:
		return read_factor(text, value, error);
	case AS_CHOICE:
		return read_choice(attribute->choices, text, value, error);
	case AS_CLASS:
		return read_class(attribute->choices, text, value, error);
	case AS_NOTED:
		return FAIL(error, EPERM, "only the cluster's controller sets it");
	default:
		*value = xstrdup(text);
		return check_printable(text, error);
	}
}

static int set_limits(Yh__Entity *entity, const struct attribute *attribute, const char *text,
		      bool clears, struct error *error)
{
	uint64_t values[TRES_COUNT];
	int result;

	if (attribute->type == AS_LIMIT) {
		result = limit_parse(text, attribute->span, attribute->resource, values, error);
		limit_set(entity, attribute->span, attribute->resource, *values);
		return result;
	}
	get_tres(entity, attribute->span, values);
	result = clears ? 0 : tres_parse(text, values, error);
	for (int resource = 0; resource < TRES_COUNT; resource++)
		limit_set(entity, attribute->span, resource, clears ? NO_LIMIT : values[resource]);
	return result;
}

int attribute_set(Yh__Entity *entity, const struct attribute *attribute,
		  const Yh__Amendment__Word *word, struct error *error)
{
	bool clears = !word->sign && attribute->type != AS_NOTED &&
		      (!*word->value || strcmp(word->value, "-1") == 0);
	AUTO_FREE char *value = NULL;
	int result;

	if (strlen(word->value) > LIMIT_VALUE)
		result = FAIL(error, E2BIG, "it is longer than %d bytes", LIMIT_VALUE);
	else if (word->sign && attribute->type != AS_NAMES)
		result = FAIL(error, EINVAL, "only a list takes += and -=");
	else if (attribute->type == AS_LIMIT || attribute->type == AS_TRES)
		result = set_limits(entity, attribute, word->value, clears, error);
	else if ((result = clears ? 0 : read_value(entity, attribute, word, &value, error)) == 0)
		entity_set_text(entity, attribute->name, value);
	if (result < 0)
		error_prefix(error, "Bad %s", attribute->name);
	return result;
}
