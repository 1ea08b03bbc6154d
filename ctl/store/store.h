/*
 * The controller's state on disk: numbered records and the issuer's secret, in an SQLite database
 * under StateSaveLocation/epoch-N/. Every call blocks, and only one thread may be in one.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "wire/seal.h"

struct store;

enum store_entry {
	STORE_ALONE,	    /* in the latest epoch, whose lock keeps out others on this host */
	STORE_AS_SUCCESSOR, /* in a new one, with a copy */
	STORE_AS_ORDERED,   /* the same, and the controller that it bars is to stay away */
};

/* Where there is no epoch it makes the first. A state that it refuses is left untouched. */
int store_open(const char *directory, enum store_entry entry, struct store **opened,
	       struct error *error);
/* Once all of it has been found sound, and before a commit. The earlier epochs are removed. */
int store_settle(struct store *store, struct error *error);
/* For a clean stop: the database is then whole without its log. */
void store_consolidate(struct store *store);
void store_destroy(struct store *store);
DEFINE_AUTO(store)

uint64_t store_epoch(const struct store *store);
/* A number that no other cluster's store has. */
int64_t store_identity(const struct store *store);
/* Of a file beside it, for the caller to free. */
char *store_path_of(const struct store *store, const char *name);
const struct key *store_secret(const struct store *store);

typedef int store_visitor(void *owner, int64_t key, struct bytes record, struct error *error);

/* Visits the records from a key on, in order, until a visit fails or returns 1. */
int store_read(struct store *store, int64_t from, store_visitor *visit, void *owner,
	       struct error *error);

/* Appends one record. */
int store_fetch(struct store *store, int64_t key, struct buffer *record, struct error *error);

/* Adds to a list of changes: a message to put under `key`, or NULL to delete what is there. */
void store_add_change(struct buffer *changes, int64_t key, const void *message);
/*
 * Makes all of the changes durable, or fails and may be tried again. -ESTALE means that a later
 * epoch exists, so that nothing written here counts any more.
 */
int store_commit(struct store *store, struct bytes changes, struct error *error);
/* That look for a later epoch, by itself. Any thread may call this at any time. */
int store_check_tenure(const struct store *store, struct error *error);

/* Writes a compact copy of the database into another epoch's directory. */
int store_copy(struct store *store, const char *directory, struct error *error);
