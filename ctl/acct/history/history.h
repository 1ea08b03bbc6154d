/* Jobs, steps and events in the database. Each reply is for message_free. */
#pragma once

#include "conf/accounting.h"
#include "ctl/acct/visit.h"

/* take.c */

int history_take(const struct visit *visit, const Yh__Chronicle *chronicle);

/* rows.c */

typedef int job_visitor(void *owner, const char *cluster, const Yh__Annal__Job *job,
			struct error *error);

int history_visit_unfinished(const struct visit *visit, const char *cluster, job_visitor *take,
			     void *owner);

/* recall.c */

int history_recall(const struct visit *visit, const Yh__Recall *request, Yh__Recalled **reply);

/* purge.c */

int history_purge(const struct visit *visit, const struct conf_retention *retention,
		  Yh__Purged **reply);
