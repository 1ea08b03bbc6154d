/* A claim's shares as messages, in which neighbouring nodes that have the same are one. */
#pragma once

#include "ctl/core/model.h"

/* Zeroed, it is empty. The messages borrow from the claim. */
struct share_list {
	Yh__Share **items;
	size_t count, capacity;
};

void share_list_release(struct share_list *list);
#define AUTO_SHARE_LIST __attribute__((cleanup(share_list_release)))

/* For a credential. Of a job's own claim, the step's part is the job's. */
void shares_describe(const struct claim *claim, struct share_list *list);
/* For the store: only the claim's own, in the job's fields even if it is a step's. */
void shares_save(const struct claim *claim, struct share_list *list);

/* Reads what shares_save wrote, a node at a time. Set the first two, and zero the rest. */
struct share_reader {
	Yh__Share *const *items;
	size_t count;
	uint32_t used; /* nodes of the first item */
	const struct holding *holding;
};

/* Gives a share of `claim` the next node's memory and holding. */
int shares_read(struct share_reader *reader, struct claim *claim, struct share *share);
