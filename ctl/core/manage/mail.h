/* The mail that jobs ask for (manual, §4.3). It is MailProg -s SUBJECT ADDRESS, with no body. */
#pragma once

#include "ctl/core/core.h"

/* Refuses what a mail program could take for an option, a file or a command. NULL passes. */
int mail_check_address(const char *address, struct error *error);

void mail_note_event(struct core *core, const struct job *job, enum job_event event);
/* It has used so much of its time limit. */
void mail_remind(struct core *core, const struct job *job, int percent);
