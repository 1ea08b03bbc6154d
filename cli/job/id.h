/* The ids of jobs and steps, as people write them. */
#pragma once

#include "base/error.h"
#include "wire/proto/job.pb-c.h"

struct job_id {
	uint32_t job, step;
	bool has_step;
};

/* "7". */
int job_id_parse(const char *text, uint32_t *job, struct error *error);
/* "7", "7.0" or "7.batch". */
int job_id_parse_with_step(const char *text, struct job_id *id, struct error *error);
enum { STEP_NAME_SIZE = 11 };
/* What follows the dot. */
const char *step_name(uint32_t step, char name[STEP_NAME_SIZE]);
/* "7", "7+1", "7_3" or "7_[1-3,9]", as a message. Free it with message_free. */
int job_name_parse(const char *text, Yh__JobName **name, struct error *error);
/* Unless *job is set: that of the job which this command runs in, if any. */
int job_id_find_enclosing(uint32_t *job, struct error *error);
