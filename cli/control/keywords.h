/* Words that may be typed in any case and cut to any unique prefix, alone or as KEY=VALUE. */
#pragma once

#include "base/error.h"

/* Any array whose rows begin with `const char *name`, and that ends with a NULL name. */
struct keywords {
	const void *rows;
	size_t row_size;
};

#define KEYWORDS(array) ((struct keywords){array, sizeof(*(array))})

/* The index of the row that `typed` stands for. Failing, it names the nearest. */
int keywords_find(struct keywords keywords, const char *typed, struct error *error);
/* The same for the key of a KEY=VALUE word. *value points into the word. */
int keywords_find_pair(struct keywords keywords, char *word, char **value, struct error *error);
