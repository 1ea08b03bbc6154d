/* What the words mean is for whoever keeps the registry to say. Here they are only parted. */
#include "cli/acct/sentence.h"

#include <string.h>

#include "wire/message.h"

static void words_release(struct words *words)
{
	while (words->count)
		message_free(words->items[--words->count]);
	free(words->items);
}

void sentence_release(struct sentence *sentence)
{
	words_release(&sentence->where);
	words_release(&sentence->set);
}

void words_add(struct words *words, const char *key, const char *value)
{
	Yh__Amendment__Word word = YH__AMENDMENT__WORD__INIT;

	word.key = (char *)key;
	word.value = (char *)value;
	RESERVE(words->items, words->capacity, words->count + 1);
	words->items[words->count++] = message_copy(&word);
}

void words_add_typed(struct words *words, const char *text)
{
	const char *equals = strchr(text, '=');
	int sign = equals && equals > text ? (equals[-1] == '+') - (equals[-1] == '-') : 0;
	AUTO_FREE char *key = xstrndup(text, equals ? equals - text - abs(sign) : 0);

	words_add(words, key, equals ? equals + 1 : text);
	MESSAGE_SET(words->items[words->count - 1], sign, sign);
}

void sentence_read(struct sentence *sentence, char *const *arguments, bool adds)
{
	struct words *words = &sentence->where;

	for (; *arguments; arguments++) {
		if (strcasecmp(*arguments, "where") == 0)
			words = &sentence->where;
		else if (strcasecmp(*arguments, "set") == 0)
			words = adds ? &sentence->where : &sentence->set;
		else
			words_add_typed(words, *arguments);
	}
}

bool word_means(const char *typed, const char *word, size_t least)
{
	return strlen(typed) >= least && strncasecmp(typed, word, strlen(typed)) == 0;
}

static char *take(struct words *words, const char *name, size_t least, bool is_flag)
{
	char *value = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < words->count; i++) {
		Yh__Amendment__Word *word = words->items[i];

		if (is_flag ? *word->key || !word_means(word->value, name, least)
			    : !word_means(word->key, name, least)) {
			words->items[kept++] = word;
			continue;
		}
		free(value);
		value = xstrdup(word->value);
		message_free(word);
	}
	words->count = kept;
	return value;
}

bool words_take_flag(struct words *words, const char *name, size_t least)
{
	AUTO_FREE char *found = take(words, name, least, true);

	return found;
}

char *words_take_value(struct words *words, const char *key, size_t least)
{
	return take(words, key, least, false);
}

char *words_take_name(struct words *words)
{
	for (size_t i = 0; i < words->count; i++) {
		Yh__Amendment__Word *word = words->items[i];

		if (*word->key)
			continue;

		char *name = xstrdup(word->value);

		message_free(word);
		words->count--;
		memmove(words->items + i, words->items + i + 1,
			(words->count - i) * sizeof(void *));
		return name;
	}
	return NULL;
}

Yh__Amendment *sentence_to_amendment(const struct sentence *sentence, Yh__Amendment__Verb verb,
				     Yh__Entity__Kind kind)
{
	Yh__Amendment amendment = YH__AMENDMENT__INIT;

	amendment.verb = verb;
	amendment.kind = kind;
	amendment.where = sentence->where.items;
	amendment.n_where = sentence->where.count;
	amendment.set = sentence->set.items;
	amendment.n_set = sentence->set.count;
	return message_copy(&amendment);
}
