/* Reads lists of licences. */
#include "conf/keys/licenses.h"

#include <string.h>

#include "base/text/number.h"
#include "conf/syntax/values.h"

void license_list_release(struct license_list *list)
{
	free(list->items);
	free(list->names);
	*list = (struct license_list){0};
}

int license_list_find(const struct license_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i].name, name) == 0)
			return (int)i;
	return -ENOENT;
}

static bool is_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if ((unsigned char)*at <= ' ' || *at == '\x7f' || *at == '|')
			return false;
	return *name;
}

static int add(struct license_list *list, char *item, struct error *error)
{
	const char *name = strsep(&item, ":*");
	uint64_t count = 1;

	if (!is_name(name))
		return FAIL(error, EINVAL,
			    "a list of licenses is NAME[:COUNT],... with no blanks and no '|'");
	if (item && number_parse(item, 0, LICENSE_MOST_COUNT, &count, error) < 0) {
		error_prefix(error, "the count of %.64s", name);
		return -EINVAL;
	}
	int place = license_list_find(list, name);

	if (place >= 0 && list->items) {
		count += list->items[place].count;
		list->items[place].count = MIN(count, LICENSE_MOST_COUNT);
		return 0;
	}
	if (list->count == LICENSES_MOST)
		return FAIL(error, E2BIG, "there are more than %d licenses", LICENSES_MOST);
	RESERVE(list->items, list->capacity, list->count + 1);
	list->items[list->count++] = (struct license_count){name, count};
	return 0;
}

int license_list_parse(const char *text, struct license_list *list, struct error *error)
{
	int result = 0;

	list->names = xstrdup(text);
	for (char *rest = list->names, *item; result == 0 && (item = strsep(&rest, ",;"));)
		if (*item)
			result = add(list, item, error);
	return result;
}

int licenses_parse_setting(const struct setting *setting, struct error *error)
{
	AUTO_LICENSE_LIST struct license_list list = {0};

	return license_list_parse(setting->value, &list, error) ?: value_text(setting, error);
}
