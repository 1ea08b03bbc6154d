/* What checkpoints.c and automatic.c share. */
#pragma once

#include "ctl/daemon/checkpoint/checkpoints.h"

struct checkpoints {
	struct controller *controller;
	struct shelf *shelf;
	struct list under_way;
	struct loop_timer tick;
	int64_t ticked; /* on the wall's clock */
};

/* Whether one of that job is under way. */
bool checkpoints_are_taking(const struct checkpoints *checkpoints, uint32_t job);
