/* A thread for calls that block, so that the loop never does. It starts with its first task. */
#pragma once

#include "base/io/loop.h"

struct worker;

/* Embedded in the caller's own struct, which must live until `done`. */
struct worker_task {
	void (*work)(struct worker_task *task); /* on the thread */
	void (*done)(struct worker_task *task); /* afterwards, on the loop */
	struct list_item item;
};

struct worker *worker_create(struct loop *loop);
/* Waits for the tasks already submitted, and calls their `done`. */
void worker_destroy(struct worker *worker);

/* Tasks run one at a time, in order. */
void worker_submit(struct worker *worker, struct worker_task *task);
