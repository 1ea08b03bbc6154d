/*
 * yhrun --timing. A phase ends when yhrun hears that the last node is through it, and each node's
 * delays are measured on one clock, so the hosts' clocks need not agree.
 */
#pragma once

#include "fanout/tree.h"
#include "launch/step/sink.h"

enum phase { PHASE_ALLOCATE, PHASE_FAN_OUT, PHASE_SPAWN, PHASE_FIRST_FENCE, PHASE_EXIT, PHASES };

struct timing;

struct timing *timing_create(int64_t began, uint32_t node_count);

/* These two accept NULL. Only a phase's first end counts. */
void timing_end_phase(struct timing *timing, enum phase phase);
void timing_note_answer(struct timing *timing, uint32_t node, int64_t delay);

void timing_tell(struct timing *timing, const struct tree *tree, const char *step,
		 struct sink *sink);
