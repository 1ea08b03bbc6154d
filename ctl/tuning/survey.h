/* Timing the fan-out: which pings to send, and what to make of them. Its driver sends them. */
#pragma once

#include "ctl/core/core.h"

struct survey;

int survey_create(const struct core *core, const Yh__TimeFanout *request, struct survey **created,
		  struct error *error);
void survey_destroy(struct survey *survey);
DEFINE_AUTO(survey)

/* The next ping, or NULL once there have been enough. One is under way at a time. */
struct order *survey_next_order(struct survey *survey, struct core *core);
/* How it went, if no node was lost: its whole time, and each node's delay in answering. */
void survey_take_times(struct survey *survey, const struct order *order, int64_t duration,
		       const int64_t *delays);
/* Or else the places in it of those that were. */
void survey_take_losses(struct survey *survey, const struct order *order,
			const struct rangeset *lost);

/* Makes suspects of the slow nodes. Free the report with message_free. */
Yh__FanoutTimes *survey_conclude(struct survey *survey, struct core *core);
