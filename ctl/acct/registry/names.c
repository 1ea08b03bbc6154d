/* A list keeps its order, since an association's first QOS is its default. */
#include "ctl/acct/registry/names.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

void names_split(struct strings *items, const char *list)
{
	for (; list && *list; list += strspn(list, ",")) {
		size_t length = strcspn(list, ",");

		if (length)
			strings_add(items, xstrndup(list, length));
		list += length;
	}
}

bool names_have(const struct strings *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->items[i], name) == 0)
			return true;
	return false;
}

char *names_join(const struct strings *names)
{
	struct buffer text = {0};

	for (size_t i = 0; i < names->count; i++)
		buffer_printf(&text, "%s%s", i ? "," : "", names->items[i]);
	return names->count ? buffer_take_text(&text) : NULL;
}

static void drop(struct strings *items, const char *name)
{
	size_t kept = 0;

	for (size_t i = 0; i < items->count; i++) {
		if (strcmp(name_without_sign(items->items[i]), name) == 0)
			free(items->items[i]);
		else
			items->items[kept++] = items->items[i];
	}
	items->count = kept;
}

static bool is_relative(const char *list)
{
	return !list || name_without_sign(list) != list;
}

void names_apply(struct strings *names, const char *list)
{
	AUTO_STRINGS struct strings items = {0};

	names_split(&items, list);
	if (!is_relative(list))
		strings_release(names);
	for (size_t i = 0; i < items.count; i++) {
		const char *name = name_without_sign(items.items[i]);

		if (*items.items[i] == '-')
			drop(names, name);
		else if (!names_have(names, name))
			strings_add(names, xstrdup(name));
	}
}

char *names_forget(const char *list, const char *name)
{
	AUTO_STRINGS struct strings items = {0};

	names_split(&items, list);
	drop(&items, name);
	return names_join(&items);
}

int names_change(const char *list, const Yh__Amendment__Word *word, bool may_be_relative,
		 char **changed, struct error *error)
{
	AUTO_STRINGS struct strings given = {0}, items = {0};
	bool replaces = !word->sign && !is_relative(word->value);
	bool stays_relative = may_be_relative && !replaces && is_relative(list);

	names_split(&given, word->value);
	names_split(&items, replaces ? NULL : list);
	for (size_t i = 0; i < given.count; i++) {
		char *item = given.items[i];
		bool is_removed = *item == '-' || (word->sign < 0 && *item != '+');

		for (char *letter = item; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
		AUTO_FREE char *signed_item =
			xasprintf("%c%s", is_removed ? '-' : '+', name_without_sign(item));

		if (stays_relative) {
			drop(&items, signed_item + 1);
			strings_add(&items, TAKE(signed_item));
		} else {
			names_apply(&items, signed_item);
		}
	}
	if (may_be_relative && !items.count)
		return FAIL(error, EINVAL,
			    "none would be left; an empty value returns to the parent's");
	*changed = names_join(&items);
	return 0;
}
