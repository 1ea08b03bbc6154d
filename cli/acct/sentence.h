/* The words of one command of yhacctmgr or yhreport, or of one line of a file. */
#pragma once

#include "ctl/acct/registry/registry.h"

struct words {
	Yh__Amendment__Word **items;
	size_t count, capacity;
};

/* Zeroed, it is empty. */
struct sentence {
	struct words where, set;
};

void sentence_release(struct sentence *sentence);
#define AUTO_SENTENCE __attribute__((cleanup(sentence_release)))

/* Sorts arguments by the `where` or `set` that they follow. With `adds`, both mean the same. */
void sentence_read(struct sentence *sentence, char *const *arguments, bool adds);
void words_add(struct words *words, const char *key, const char *value);
/* Adds KEY=VALUE, KEY+=VALUE, KEY-=VALUE or a bare name. */
void words_add_typed(struct words *words, const char *text);

/* Whether `typed` is `word` in any case, or a beginning of it with at least so many letters. */
bool word_means(const char *typed, const char *word, size_t least);
/* Each removes all such words. The value is the last one's, for the caller to free; or NULL. */
bool words_take_flag(struct words *words, const char *name, size_t least);
char *words_take_value(struct words *words, const char *key, size_t least);

/* Removes only the first word that has no key. It is for the caller to free; or NULL. */
char *words_take_name(struct words *words);

/* For message_free. */
Yh__Amendment *sentence_to_amendment(const struct sentence *sentence, Yh__Amendment__Verb verb,
				     Yh__Entity__Kind kind);
