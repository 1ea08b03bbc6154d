/*
 * The roll: a file in the spool with a line for each of a step's tasks on this node. Its supervisor
 * writes it and yhd reads it, so neither waits for the other, and it outlasts both.
 */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "wire/usage.h"

/* A supervisor may be of an earlier release, so this layout is fixed. */
struct roll_line {
	/* The supervisor's part */
	uint32_t rank;
	int32_t pid; /* or 0 if it never started */
	uint64_t has_exited;
	uint64_t reaped[USAGE_MEASURES]; /* by wait4 */

	/* yhd's part: the highest sums over the task's processes that it has sampled */
	uint64_t sampled_rss, sampled_vm;
};

/* The supervisor's side. A line that cannot be written costs figures, and never the step. */

int roll_create(const char *path);
void roll_add_reaped(struct roll_line *line, const struct rusage *usage);
void roll_write_task(int roll, uint32_t index, const struct roll_line *line);

/* yhd's side */

struct roll {
	int fd;
	struct roll_line *lines;
	uint32_t count;
};

/* One that cannot be read has no lines. */
struct roll roll_read(const char *path);
void roll_write_peaks(const struct roll *roll, uint32_t index);
/* Leaves it with no lines, for the next step. */
void roll_wipe(const char *path);
void roll_release(struct roll *roll);
#define AUTO_ROLL __attribute__((cleanup(roll_release)))

/* The index of the task that was started as `pid`. What belongs to none is counted with the first.
 */
uint32_t roll_find(const struct roll *roll, pid_t pid);
uint32_t roll_count_running(const struct roll *roll);
