/* A JobList, packed a row at a time. */
#pragma once

#include "ctl/core/choice/sieve.h"

/* It must not outlast a turn of the loop, since it remembers its last row's strings. */
struct page {
	const struct core *core;
	const struct sieve *sieve;
	uint32_t parts; /* as in ListJobs */
	int64_t now;
	struct buffer packed, brief_rows;
	uint32_t whole_row_count;
	const char *name, *partition, *user, *reason;
};

void page_release(struct page *page);
#define AUTO_PAGE __attribute__((cleanup(page_release)))

/* Adds a row in the state `shown` for the job, or for each component, that the sieve admits. */
bool page_offer(struct page *page, const struct job *job, unsigned shown);
/* Adds `head`, which has no rows, and the time. The reply borrows from page.packed. */
Yh__Reply page_finish(struct page *page, Yh__JobList *head);
