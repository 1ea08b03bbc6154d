/* The jobs that have not concluded, by user, name and age, so that singleton scans no queue. */
#pragma once

#include "ctl/core/model.h"

/* For a job that is new or has a new name. One that has concluded is let be. */
void namesakes_file(struct core *core, struct job *job);
/* Accepts one that is not filed. */
void namesakes_drop(struct core *core, struct job *job);

/* The latest that the same user submitted earlier under the same name; or NULL. */
struct job *namesakes_find_earlier(const struct core *core, const struct job *job);
