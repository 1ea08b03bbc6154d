/* Counts the cluster's licences. A job has its own from its start until it has left its nodes. */
#pragma once

#include "ctl/core/model.h"

/* Takes core->conf's licences, and counts what the jobs have of them. */
void licenses_configure(struct core *core);
void licenses_release(struct core *core);

/* Refuses a list, which may be NULL, that the cluster could never grant. */
int licenses_check(const struct core *core, const char *text, struct error *error);

/* So many of the licence at that place in core.licenses. */
struct license_want {
	uint32_t license, count;
};

/* For that job, from now until its time limit. */
uint32_t licenses_free(const struct core *core, const struct job *job, uint32_t license);
/* Whether a licence is kept from the asker, be it free or not. */
typedef bool license_bar(const void *asker, uint32_t license);
/* Whether some of a list are not to be had, and if so the first. The list or `bar` may be NULL. */
bool licenses_lacking(const struct core *core, const struct job *job, const char *text,
		      license_bar *bar, const void *asker, struct license_want *want);

/* Each does nothing if it is already so. */
void licenses_take(struct core *core, struct job *job);
void licenses_give_back(struct core *core, struct job *job);
