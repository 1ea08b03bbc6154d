/* Holds jobs against a Recall. The database has only narrowed them down. */
#pragma once

#include "base/set/hostlist.h"
#include "ctl/acct/history/rows.h"

/* Zeroed, it may be released. */
struct job_filter_of_history {
	const Yh__Recall *request;
	int64_t from, until;
	struct hostlist *nodes;
};

int history_filter_prepare(struct job_filter_of_history *filter, const Yh__Recall *request,
			   struct error *error);
void history_filter_release(struct job_filter_of_history *filter);

bool history_filter_admits(const struct job_filter_of_history *filter, const Yh__Annal__Job *job);
