/* What only a few jobs go through, and so is kept behind a pointer: see Course in records.proto. */
#pragma once

#include "ctl/core/core.h"

/* The caller saves the job. */
Yh__Store__Course *course_edit(struct job *job);
/* What a new record of the same job takes over from the old. */
void course_inherit(struct job *job, const struct job *original);

/* For a change that must not be made twice if its request is sent again. */
void course_note_request(struct job *job, const uint8_t *token);
bool course_has_seen(const struct job *job, const uint8_t *token);

/* What the nodes of a started job are yet to be told. */
enum duty { DUTY_SUSPENSION = 1, DUTY_WARNING = 2 };

void duty_owe(struct core *core, struct job *job, enum duty duty);
/* All that a node may have missed or forgotten, of one job or of all. Accepts NULL. */
void duties_renew(struct core *core, struct job *job);
void duties_renew_all(struct core *core);
/* The job with the next that is due, or NULL. */
struct job *duty_take(struct core *core, enum duty *duty);
/* The warning of its time limit has reached a node, or has nowhere to go. */
void duty_note_warned(struct core *core, struct job *job);
