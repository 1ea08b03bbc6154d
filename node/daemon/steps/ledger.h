/*
 * Which steps have started on this node, and which are revoked. It is kept in a file so that it
 * holds across a restart of yhd. The file is never synced: no credential outlives a reboot.
 */
#pragma once

#include "base/error.h"
#include "node/node.pb-c.h"

struct ledger;

int ledger_open(const char *path, struct ledger **opened, struct error *error);
void ledger_destroy(struct ledger *ledger);

/* On failure the entry is still obeyed, until a restart. One with a slot is held. */
int ledger_add(struct ledger *ledger, const Yh__LedgerEntry *entry, int64_t now,
	       struct error *error);

/* Whether an entry is about a step. */
bool ledger_entry_covers(const Yh__LedgerEntry *entry, uint64_t issuer, const Yh__StepId *id);
/* Whether `scope`, which is a job or one of its steps, takes in what `entry` is about. */
bool ledger_scope_covers(const Yh__LedgerEntry *scope, const Yh__LedgerEntry *entry);
/* Whether both are about the same run of a job. */
bool ledger_same_job(const Yh__LedgerEntry *a, const Yh__LedgerEntry *b);
/* An entry about that step, a revocation if there is one; or NULL. */
const Yh__LedgerEntry *ledger_find(const struct ledger *ledger, uint64_t issuer,
				   const Yh__StepId *id);

/* Keeps a slot's entry past its expiry, while its supervisor lives. NULL if it has none. */
const Yh__LedgerEntry *ledger_hold(struct ledger *ledger, uint32_t slot);
void ledger_let_go(struct ledger *ledger, uint32_t slot);
/* Lets go of a step's slot, and records that whatever is found there from now on is not that step.
 */
int ledger_vacate(struct ledger *ledger, const Yh__LedgerEntry *step, int64_t now);
/* Above every slot that it knows. */
uint32_t ledger_next_slot(const struct ledger *ledger);
