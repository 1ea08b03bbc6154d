/* Carrying out a ManageJobs request, a slice at a time, so that a large one holds up no launch. */
#pragma once

#include "ctl/core/core.h"

/* Who asks, and the driver's ways to what is outside the core. */
struct manager {
	uint32_t uid;
	const char *administrator; /* the caller's name if it is one, or else NULL */
	const struct user *user;   /* the caller, if settings_need_user says so */
	const uint8_t *token;
	/* Takes a signal or a message, which may leave at once. */
	void (*send)(void *owner, struct order *order, const char *job);
	void (*tell)(void *owner, struct holder *holder, const char *text);
	/* Or NULL. It may refuse an update, or give further settings in a message for us to free.
	 */
	int (*vet)(void *owner, const struct job *job, const Yh__Allocate *before,
		   const Yh__Allocate *wanted, Yh__ManageJobs **amendments, struct error *error);
	void *owner;
};

/* Whether the request moves jobs to a partition, which may be closed to the caller's groups. */
bool settings_need_user(const Yh__ManageJobs *request);

struct sweep;

/* Borrows `request` for the sweep's life. It fails if that is faulty whatever the jobs are. */
int sweep_create(const struct core *core, const Yh__ManageJobs *request, struct sweep **sweep,
		 struct error *error);
void sweep_destroy(struct sweep *sweep);
DEFINE_AUTO(sweep)

/* Does a slice, and returns whether there is more. */
bool sweep_advance(struct core *core, struct sweep *sweep, const struct manager *manager);
/* Adds an outcome. `text` may be NULL if `result` is 0. */
void sweep_report(struct sweep *sweep, const char *job, int result, const char *text);
/* Those since the last time, for message_free. */
Yh__Managed *sweep_take_outcomes(struct sweep *sweep);
