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

/* Of a job's own claim, the step's part is the job's. */
void shares_describe(const struct claim *claim, struct share_list *list);
