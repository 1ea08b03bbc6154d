/* Reading a batch job's two documents back from the store, off the loop. */
#pragma once

#include "base/io/worker.h"
#include "ctl/core/model.h"
#include "ctl/store/store.h"

enum paper_kind { PAPER_SCRIPT, PAPER_SURROUNDINGS, PAPER_KINDS };

/* It keeps the last of each kind: the tasks of an array, or a loop's jobs, have the same. */
struct shelf *shelf_create(struct store *store, struct worker *worker);
void shelf_destroy(struct shelf *shelf);

struct papers;

/* `failure` is NULL if both have been read. */
typedef void papers_done(struct papers *papers, const char *failure);

/* Its owner embeds it, zeroed, and keeps it until it is done. Its fields are private. */
struct papers {
	struct worker_task task;
	struct shelf *shelf;
	struct paper *each[PAPER_KINDS];
	papers_done *done;
	char *failure;
};

/* For a job whose submission is on disk. `done` may be called at once. */
void papers_fetch(struct papers *papers, struct shelf *shelf, const struct job *job,
		  papers_done *done);
struct bytes papers_body(const struct papers *papers, enum paper_kind kind);
void papers_release(struct papers *papers);
