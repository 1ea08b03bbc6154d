/* One broadcast's files on this node, from the offer until they are in place. It knows no tree. */
#pragma once

#include "base/set/rangeset.h"
#include "fanout/bcast/chunk.h"
#include "node/node.pb-c.h"
#include "node/supervisor/bcast/target.h"

struct intake;

/* Borrows the offer, which has entries, and the setup. A step's program is only lent. */
struct intake *intake_create(const Yh__Offer *offer, const Yh__Parcel__Setup *setup, bool is_lent);
/* Discards whatever is not in place, and withdraws what is lent. */
void intake_destroy(struct intake *intake);

int intake_begin(struct intake *intake, const struct pattern_facts *facts, struct error *error);
/* Does a little of what needs nothing to be sent. Returns 1 while there is more, and then 0. */
int intake_prepare(struct intake *intake, struct error *error);
/* After that: the entries that it still lacks. */
const struct rangeset *intake_wants(const struct intake *intake);

/* One that it does not want is ignored. */
int intake_write(struct intake *intake, struct chunk *chunk, struct error *error);
/* Once it wants nothing: moves a little into place. Returns 1 while there is more, and then 0. */
int intake_install(struct intake *intake, struct error *error);

/* Where the first entry is to be. */
const char *intake_path(const struct intake *intake);
