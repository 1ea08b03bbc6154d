/* Where there is no eBPF: the living processes of a step, as /proc shows them. */
#pragma once

#include "node/usage/roll.h"

struct task_sample {
	uint64_t values[USAGE_MEASURES];
	uint64_t vm; /* now, summed over its processes */
};

/* Adds each descendant of the supervisor to the sample of its task, in the roll's order. */
void proc_sample(pid_t supervisor, const struct roll *roll, struct task_sample *samples);
/* Their pids, parents before children, for the caller to free. */
uint32_t *proc_list(pid_t supervisor, size_t *count);

/* The number after `key`, which starts a line of `text`; or 0. */
uint64_t proc_number(const char *text, const char *key);
