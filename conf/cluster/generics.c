/* Reads, writes and counts lists of generic resources. */
#include "conf/cluster/generics.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text/number.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+"

/* A type may begin with a digit too, as "1g.5gb" does. Large counts all come out too large. */
static bool read_count(const char *text, uint64_t *count)
{
	static const char units[] = "kKmMgGtTpP";
	uint64_t number = 0;

	if (!number_scan(&text, &number) || strlen(text) > 1)
		return false;
	const char *unit = strchr(units, *text);

	for (int i = 0; *text && unit && i <= (unit - units) / 2; i++)
		number = MIN(number, UINT32_MAX) * KIB;
	if (unit)
		*count = number;
	return unit != NULL;
}

static bool read_word(const char *text, char word[GENERIC_WORD_SIZE])
{
	size_t length = strspn(text, WORD_CHARACTERS);

	if (!length || length >= GENERIC_WORD_SIZE || text[length])
		return false;
	memcpy(word, text, length + 1);
	return true;
}

char *generic_fold_name(char *name)
{
	for (char *at = name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return name;
}

static bool read_item(const char *text, struct generic *item, uint64_t *count)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy, *last = strrchr(copy, ':');

	if (last && read_count(last + 1, count))
		*last = '\0';
	/* yhqueue writes "gres/gpu:2", and people paste it. */
	if (!strncasecmp(rest, "gres/", strlen("gres/")))
		rest += strlen("gres/");
	return read_word(generic_fold_name(strsep(&rest, ":")), item->name) &&
	       (!rest || read_word(rest, item->type));
}

static int add_item(const char *text, struct generics **list, struct error *error)
{
	uint32_t length = *list ? (*list)->count : 0;
	struct generic item = {0};
	uint64_t count = 1;

	if (!read_item(text, &item, &count))
		return FAIL(error, EINVAL, "'%.200s' is not NAME[:TYPE][:COUNT]", text);
	uint32_t first = generics_total(*list, item.name, "");

	if (count > INT32_MAX - first)
		return FAIL(error, ERANGE, "'%.200s' makes more than %d", text, INT32_MAX);
	if (length == GENERICS_MOST)
		return FAIL(error, E2BIG, "the list has more than %d items", GENERICS_MOST);
	item.units = (struct range){first, first + count};
	*list = xrealloc(*list, sizeof(**list) + (length + 1) * sizeof(item));
	(*list)->items[length] = item;
	(*list)->count = length + 1;
	return 0;
}

int generics_parse(const char *text, struct generics **list, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(text);
	int result = 0;

	if (strcasecmp(text, "none") == 0)
		return 0;
	for (char *rest = copy; rest && result == 0;)
		result = add_item(strsep(&rest, ","), list, error);
	return result;
}

char *generics_format(const struct generics *list)
{
	struct buffer text = {0};

	GENERICS_FOR_EACH(item, list)
		buffer_printf(&text, "%s%s:%s%s%u", item == list->items ? "" : ",", item->name,
			      item->type, *item->type ? ":" : "", generic_count(item));
	return list ? buffer_take_text(&text) : NULL;
}

bool generic_matches(const struct generic *generic, const char *name, const char *type)
{
	return strcmp(generic->name, name) == 0 && (!*type || strcasecmp(generic->type, type) == 0);
}

uint32_t generics_total(const struct generics *list, const char *name, const char *type)
{
	uint32_t total = 0;

	GENERICS_FOR_EACH(item, list)
		if (generic_matches(item, name, type))
			total += generic_count(item);
	return total;
}

bool generic_is_declared(const char *types, const char *name)
{
	for (size_t length; types && *types; types += length + (types[length] == ',')) {
		length = strcspn(types, ",");
		if (length == strlen(name) && strncasecmp(types, name, length) == 0)
			return true;
	}
	return false;
}
