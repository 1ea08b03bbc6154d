/* An annal as a row. Its body is a packed Annals with only that one, so bodies can be joined. */
#pragma once

#include "ctl/acct/history/history.h"

/* The `ended` of what has not. */
#define UNFINISHED INT64_MAX

/*
 * Jobs are indexed by their end, within classes of the time from submission to end. So of those
 * that ended after a span of time, a search looks at only the few that could reach back into it.
 */
enum { SPAN_OF_UNFINISHED = 0, SPAN_CLASSES = 9 };
/* The longest time of a class, or UNFINISHED if it has no bound. */
int64_t span_longest(unsigned span);

/* `cluster` stands for any that the annal names. */
int row_put(const struct visit *visit, const char *cluster, const Yh__Annal *annal);
/* For message_free. It fails unless the body has one annal of that kind, or with 0 of any. */
int row_read(const struct visit *visit, struct bytes body, Yh__Annal__BodyCase kind,
	     Yh__Annals **annals);
/* Deletes the rows whose bodies are joined in `bodies`. */
int rows_delete(const struct visit *visit, struct bytes bodies);
