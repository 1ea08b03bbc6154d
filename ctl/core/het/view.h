/* One component of a heterogeneous job, in the guise of an ordinary job that can be described. */
#pragma once

#include "ctl/core/model.h"

/* Zeroed, it is empty. It borrows from the whole, and is only for reading. */
struct het_view {
	struct job job;
	Yh__Allocate request;
};

void het_view_release(struct het_view *view);
#define AUTO_HET_VIEW __attribute__((cleanup(het_view_release)))

/* It has the component's demand, partition and nodes, and all else of the whole's. */
const struct job *het_view(struct het_view *view, const struct job *whole, uint32_t component);
