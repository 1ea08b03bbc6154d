/* The mail that jobs ask for (manual, §4.3). Each letter leaves as an ORDER_MAIL. */
#pragma once

#include "base/text/strings.h"
#include "ctl/core/core.h"

struct letter {
	struct list_item item;
	char *subject, *address;
	struct strings environment;
};

/* Accepts NULL. */
void letter_destroy(struct letter *letter);

/* Refuses what a mail program could take for an option, a file or a command. NULL passes. */
int mail_check_address(const char *address, struct error *error);

/* The next ORDER_MAIL, or NULL. */
struct order *mail_next_order(struct core *core);

void mail_note_event(struct core *core, const struct job *job, enum job_event event);
/* It has used so much of its time limit. */
void mail_remind(struct core *core, const struct job *job, int percent);
