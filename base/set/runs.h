/*
 * A number for each node of a job or step, such as its tasks or its CPUs, held as runs of equal
 * values: "4(x2),3". Zeroed, it has no nodes.
 */
#pragma once

#include "base/util.h"

struct run {
	uint32_t value, length;
};

struct runs {
	struct run *items;
	size_t count, capacity;
};

void runs_release(struct runs *runs);
#define AUTO_RUNS __attribute__((cleanup(runs_release)))

/* Adds the next node's value. */
void runs_append(struct runs *runs, uint32_t value);

uint32_t runs_length(const struct runs *runs);
uint32_t runs_value(const struct runs *runs, uint32_t index);
/* The sum of the values before `index`: under a block layout, that node's first rank. */
uint32_t runs_sum_before(const struct runs *runs, uint32_t index);
uint32_t runs_sum(const struct runs *runs);
/* The index whose share of the sum holds `position`: under a block layout, a rank's node. */
uint32_t runs_index_of(const struct runs *runs, uint32_t position);

/* "4(x2),3", for the caller to free. */
char *runs_format(const struct runs *runs);

/* On the wire runs are a list of words: value, length, value, length... These three borrow. */
uint32_t *runs_words(const struct runs *runs, size_t *word_count);
/* For words that are known to be well formed. */
struct runs runs_borrow(uint32_t *words, size_t word_count);
/* Fails with -EINVAL unless the words describe `length` nodes and their sum fits in an int. */
int runs_view(struct runs *view, uint32_t *words, size_t word_count, uint32_t length);
