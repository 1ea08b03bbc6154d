/* The keys about priority, backfill and preemption. Times are seconds. */
#pragma once

#include "base/util.h"

/* These numbers travel on the wire. */
enum factor {
	FACTOR_AGE,
	FACTOR_FAIR_SHARE,
	FACTOR_SIZE,
	FACTOR_PARTITION,
	FACTOR_QOS,
	FACTOR_COUNT
};

struct conf_priority {
	bool is_basic; /* so the weights count for nothing */
	uint32_t weights[FACTOR_COUNT];
	uint32_t max_age, period;
	bool favors_small, uses_fair_tree;
};

/* SchedulerParameters. A limit of 0 is none. */
struct conf_parameters {
	uint32_t most_tested, most_planned, most_started; /* in one pass */
	uint32_t most_of_user, most_of_partition, most_of_user_in_partition;
	uint32_t most_of_array, horizon;
	uint32_t switch_wait;
	bool short_first, is_backfill_paused, kills_on_invalid_dependency;
	uint32_t short_first_guard;
};

enum preempt_type { PREEMPT_NOTHING, PREEMPT_BY_QOS, PREEMPT_BY_PARTITION };

enum preempt_mode {
	PREEMPT_AS_THE_CLUSTER,
	PREEMPT_OFF,
	PREEMPT_CANCEL,
	PREEMPT_REQUEUE,
	PREEMPT_SUSPEND,
	PREEMPT_CHECKPOINT,
};

struct conf_scheduling {
	bool backfills;
	struct conf_priority priority;
	struct conf_parameters parameters;
	uint32_t complete_wait;
	uint32_t reservation_overrun; /* minutes, or CONF_UNLIMITED */
	enum preempt_type preempt_type;
	enum preempt_mode preempt_mode;
	uint32_t preempt_exemption;
};

static inline bool priority_is_weighted(const struct conf_priority *priority)
{
	uint32_t any = 0;

	for (int factor = 0; factor < FACTOR_COUNT; factor++)
		any |= priority->weights[factor];
	return any && !priority->is_basic;
}

/* "CANCEL", and back from any case. An unknown name is PREEMPT_AS_THE_CLUSTER. */
const char *preempt_mode_name(enum preempt_mode mode);
enum preempt_mode preempt_mode_find(const char *name);
