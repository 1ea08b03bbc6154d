/* Asking the controller to act on jobs, for yhcancel and yhcontrol. */
#pragma once

#include "cli/contact.h"

struct petition {
	Yh__ManageJobs body; /* it owns the targets and the settings */
	size_t target_capacity, setting_capacity;
	size_t named;		    /* jobs, some of which may share a target */
	uint32_t matched, left_out; /* as in Managed, once it has been sent */
};

struct petition petition_begin(Yh__ManageJobs__Action action);
void petition_release(struct petition *petition);
#define AUTO_PETITION __attribute__((cleanup(petition_release)))

/* Adds the targets of a list such as "7,8.0,9_[1-3,5],10.batch". */
int petition_add_jobs(struct petition *petition, const char *list, struct error *error);
/* Adds a word of the form KEY=VALUE, KEY+=VALUE or KEY-=VALUE. */
int petition_add_setting(struct petition *petition, const char *word, struct error *error);

typedef void outcome_reader(void *owner, const Yh__Managed__Outcome *outcome);

/* It fails only if the request does as a whole. */
int petition_send(struct petition *petition, outcome_reader *read, void *owner,
		  struct error *error);
/* The same, and it also fails for any job. It logs each such failure but the last. */
int petition_present(struct petition *petition, struct error *error);
