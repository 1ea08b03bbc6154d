/* Carries stored annals to history, each exactly once, however long history is away. */
#pragma once

#include "base/io/worker.h"
#include "ctl/daemon/context.h"

struct archivist;

/* `worker` is the one that has the store. */
struct archivist *archivist_create(struct controller *controller, struct worker *worker);
/* It starts nothing more. Destroy it once the worker and the ledger are gone. */
void archivist_halt(struct archivist *archivist);
void archivist_destroy(struct archivist *archivist);

/* The core's changes have been taken for a commit; and that commit is on disk. */
void archivist_note_taken(struct archivist *archivist);
void archivist_note_stored(struct archivist *archivist);

/* Embedded in its owner, zeroed but for `done`, whose `failure` is NULL if all has gone well. */
struct archive_wait {
	void (*done)(struct archive_wait *wait, const char *failure);
	int64_t sequence;
	struct archivist *archivist;
	struct list_item item;
};

/* Waits for history to have all that has happened so far. It may be done at once. */
void archivist_await(struct archivist *archivist, struct archive_wait *wait);
/* It need not be in progress. */
void archivist_cancel(struct archive_wait *wait);
