/*
 * The final figures of the steps that have ended on this node, kept in the spool until the
 * controller is sure to have them. Like the ledger, the file is never synced.
 *
 * A controller that loses a node's answer to a release repeats the release. So it acknowledges by
 * not asking again: figures that it has asked for are dropped once it has gone on giving other
 * orders for a while. Time in which it is away does not count.
 */
#pragma once

#include "node/daemon/steps/ledger.h"
#include "wire/usage.h"

struct finals;

/* It borrows the ledger, which says what has been released. */
struct finals *finals_open(const char *path, const struct ledger *ledger);
void finals_destroy(struct finals *finals);

void finals_add(struct finals *finals, const Yh__LedgerEntry *step, const Yh__Usage *usage);

typedef void usage_sink(void *owner, const Yh__Usage *usage);
/* Shows all that `scope` covers. With `is_release`, the controller has now asked for them. */
void finals_show(struct finals *finals, const Yh__LedgerEntry *scope, bool is_release,
		 usage_sink *sink, void *owner);
/* An order has come from the controller of that issuer. `now` is monotonic. */
void finals_age(struct finals *finals, uint64_t issuer, int64_t now);
