/* The core's deadlines, soonest first. */
#pragma once

#include "ctl/sched/calendar.h"

enum alarm_kind {
	ALARM_JOB,
	ALARM_STEP,
	ALARM_LEASE,
	ALARM_NODES,
	ALARM_HEALTH,
	ALARM_IDLENESS,
	ALARM_POLICY,
	ALARM_PRIORITY,
	ALARM_RESERVATIONS,
	ALARM_RETRY,
	ALARM_POWER,
	ALARM_TRIGGERS,
};

/* Embedded in its owner. Set `kind` and zero the rest. */
struct alarm {
	int64_t at;
	uint32_t place; /* in the heap, from 1; 0 while it is not set */
	enum alarm_kind kind;
};

/* Zeroed, it is empty. */
struct agenda {
	struct alarm **heap;
	size_t count, capacity;
};

void agenda_release(struct agenda *agenda);

/* Sets or moves an alarm. NEVER clears it. */
void agenda_set(struct agenda *agenda, struct alarm *alarm, int64_t at);
int64_t agenda_next(const struct agenda *agenda);
/* Clears and returns the soonest alarm if it is due, or else NULL. */
struct alarm *agenda_take_due(struct agenda *agenda, int64_t now);

static inline int64_t alarm_time(const struct alarm *alarm)
{
	return alarm->place ? alarm->at : NEVER;
}

/* Sets an alarm, unless it is set for sooner. */
static inline void agenda_set_by(struct agenda *agenda, struct alarm *alarm, int64_t at)
{
	if (at < alarm_time(alarm))
		agenda_set(agenda, alarm, at);
}
