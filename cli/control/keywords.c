/* Finds what a word of yhcontrol stands for. */
#include "cli/control/keywords.h"

#include <string.h>

#include "base/text/nearest.h"

static const char *name_at(struct keywords keywords, int index)
{
	return *(const char *const *)((const char *)keywords.rows + index * keywords.row_size);
}

int keywords_find(struct keywords keywords, const char *typed, struct error *error)
{
	struct nearest nearest = {.typed = typed};
	size_t length = strlen(typed);
	int first = -1, second = -1;
	const char *name;

	for (int i = 0; (name = name_at(keywords, i)); i++) {
		nearest_offer(&nearest, name);
		if (!length || strncasecmp(name, typed, length) != 0)
			continue;
		if (!name[length])
			return i;
		*(first < 0 ? &first : &second) = i;
	}
	if (second >= 0)
		return FAIL(error, EINVAL, "the keyword '%s' is ambiguous: it may be %s or %s",
			    typed, name_at(keywords, first), name_at(keywords, second));
	if (first >= 0)
		return first;
	if (nearest.best)
		return FAIL(error, EINVAL, "invalid keyword '%.64s'; did you mean %s?", typed,
			    nearest.best);
	return FAIL(error, EINVAL, "invalid keyword '%.64s'; see --help", typed);
}

int keywords_find_pair(struct keywords keywords, char *word, char **value, struct error *error)
{
	int length = (int)strcspn(word, "=");

	if (!length || !word[length])
		return FAIL(error, EINVAL, "'%.64s' is not of the form KEY=VALUE", word);
	AUTO_FREE char *key = xasprintf("%.*s", length, word);

	*value = word + length + 1;
	return keywords_find(keywords, key, error);
}
