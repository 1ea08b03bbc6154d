/* What the controller measures of its own work, for yhdiag. Counting allocates nothing. */
#pragma once

#include "ctl/core/model.h"
#include "ctl/daemon/meters/histogram.h"

enum {
	METERED_TYPES = 256, /* above the number of any request's field */
	METERED_USERS = 512, /* further users are counted together */
};

struct request_meter {
	uint64_t count, refused, total, longest;
};

struct user_meter {
	bool is_taken;
	uint32_t uid;
	struct request_meter requests;
};

struct meters {
	int64_t since; /* on the wall's clock */
	struct histogram turns, passes, commit_times, commit_sizes;
	Yh__Diagnosis__Jobs jobs;
	struct request_meter types[METERED_TYPES];
	struct user_meter users[2 * METERED_USERS]; /* a hash table, never over half full */
	uint32_t user_count;
	struct request_meter other_users;
};

/* Also makes them ready for their first use. */
void meters_reset(struct meters *meters, int64_t now);

enum request_work { REQUEST_TAKEN, REQUEST_REFUSED, REQUEST_CONTINUED };

/* A request has held the loop for `duration`. */
void meters_note_request(struct meters *meters, Yh__Request__BodyCase type, uint32_t uid,
			 enum request_work work, int64_t duration);
void meters_note_job(struct meters *meters, const struct job *job, enum job_event event);
/* A loop_turn_observer. */
void meters_note_turn(void *meters, int64_t duration);
