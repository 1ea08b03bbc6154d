/* Nodes and licences that are set aside for some users for some time (manual, chapter 13). */
#pragma once

#include "ctl/core/core.h"
#include "wire/proto/scheduling.pb-c.h"

#define RESERVED(flag) YH__RESERVATION__FLAG__##flag
#define RESERVATION_INVALID "Requested reservation is invalid"

struct reservation {
	Yh__Reservation *facts;
	struct recurrence times;
	struct interval current; /* the occurrence that is under way, or else the next */
	bool is_active;
	uint32_t number;      /* 1 + its place among the core's */
	struct bitmap *nodes; /* or NULL if it has only licences */
	struct license_list licenses;
	int64_t *licenses_used; /* beside those, by its own jobs */
};

struct reservations {
	struct reservation **items;
	size_t count, capacity;
	uint32_t made;
	uint8_t latest_token[RPC_TOKEN_SIZE]; /* as in Reservations */
	char *latest_name;
	struct record record;
	struct alarm alarm;
};

#define FOR_EACH_RESERVATION(each, core)                                               \
	for (struct reservation **at_ = (core)->reservations->items, *(each);          \
	     at_ && at_ < (core)->reservations->items + (core)->reservations->count && \
	     ((each) = *at_);                                                          \
	     at_++)

/* reservation.c */

struct reservations *reservations_create(void);
void reservations_destroy(struct reservations *reservations);
/* Copies the facts. Nodes that the configuration lacks are left out. */
struct reservation *reservation_create(const struct core *core, const Yh__Reservation *facts);
void reservation_destroy(struct reservation *reservation);
DEFINE_AUTO(reservation)

/* NULL if there is none, or for NULL. */
struct reservation *reservation_find(const struct core *core, const char *name);
/* Its place among the reservation's licences, or -ENOENT. The reservation may be NULL. */
int reservation_find_license(const struct reservation *reservation, const char *name);
void reservations_save(const struct core *core, record_sink *sink, void *owner);
void reservations_restore(struct core *core, const Yh__Store__Reservations *stored);

static inline struct reservation *job_reservation(const struct core *core, const struct job *job)
{
	return reservation_find(core, job_terms(job)->reservation);
}

/* access.c */

/* Refuses an admitted job that names one which it may not use, or would never fit in. */
int reservation_check_job(const struct core *core, struct job *job, struct error *error);
/* The same for one that has started, and would have `terms`. */
int reservation_check_started(const struct core *core, const struct job *job,
			      const Yh__Terms *terms, struct error *error);

/* hindrance.c */

/* Whether the job would fit on its nodes, which it must have. */
bool reservation_could_hold(const struct core *core, const struct reservation *reservation,
			    const struct job *job);
/* Has a started job end with its reservation, if it has one. The caller plans its clock. */
void reservation_bind(const struct core *core, struct job *job);

/* The nodes that a job cannot have if it starts now, for the caller to destroy; or NULL. */
struct bitmap *reservations_bar(const struct core *core, const struct job *job);
/* Whether that leaves it too few, even if no other job ran. */
bool reservations_hinder(const struct core *core, const struct job *job);
/* For such a job: the longest time limit with which it would not be so, or 0; and why it is. */
uint32_t reservations_leave_time(const struct core *core, const struct job *job);
char *reservations_explain(const struct core *core, const struct job *job);

/* watch.c */

/* For reservations.alarm, and after any change to them or to the configuration's nodes. */
void reservations_watch(struct core *core);
void reservations_configure(struct core *core);

/* settings.c */

/* A reservation as it would be. */
struct reservation_draft {
	const struct core *core;
	Yh__Reservation *facts;
	int64_t duration;    /* if one was given: NEVER for no end. Otherwise 0 */
	uint32_t node_count; /* likewise */
	bool has_start, has_end, has_nodes;
};

int reservation_draft_apply(struct reservation_draft *draft, const Yh__EditReservation *request,
			    struct error *error);

/* nodes.c */

/* Chooses so many for one whose facts have none yet, keeping those of `old` if it can. */
int reservation_choose_nodes(const struct core *core, const struct reservation *reservation,
			     const struct reservation *old, uint32_t count, char **nodes,
			     struct error *error);
/* Refuses one whose nodes are another's or a job's at the time. */
int reservation_check_nodes(const struct core *core, const struct reservation *reservation,
			    struct error *error);

/* edit.c */

/* The event. *name borrows from the core or the request. A repeated request does nothing. */
int core_edit_reservation(struct core *core, const Yh__EditReservation *request,
			  const uint8_t *token, const char **name, struct error *error);
