/* Jobs, arrays and tasks that a user has named, in the form that requests take. */
#pragma once

#include "base/error.h"
#include "wire/proto/job.pb-c.h"

/* Zeroed, it is empty. */
struct job_names {
	Yh__JobName **items;
	size_t count, capacity;
	size_t given; /* with repeats */
};

void job_names_release(struct job_names *names);
#define AUTO_JOB_NAMES __attribute__((cleanup(job_names_release)))

/* Takes over a name that message_free can free. */
void job_names_add(struct job_names *names, Yh__JobName *name);
void job_names_add_id(struct job_names *names, uint32_t id);
/* Adds those of a list such as "7,8_[1,3]". It serves as an option's setter. */
int job_names_parse(void *names, const char *list, struct error *error);
/* Sorts them by id and makes one of those that share an id, as the controller requires. */
void job_names_merge(struct job_names *names);

/* Adds the tasks of another name of the same array. One without tasks stands for them all. */
void job_name_widen(Yh__JobName *name, const Yh__JobName *other);

/* The length of a list's first item. A comma in brackets does not end it. */
size_t job_names_measure(const char *list);
