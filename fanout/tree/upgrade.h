/* Moving a link from its socket to verbs. It is tried once, and until the switch nothing is at
 * stake. */
#pragma once

#include "fanout/tree/link.h"

/* `peers` is how many links the process has in this tree. */

/* At the parent. `settled` is called once, perhaps at once, unless the link is closed first. */
void upgrade_begin(struct link *link, int64_t timeout, upgrade_settled *settled);
int upgrade_take_from_child(struct link *link, const Yh__Upgrade *message, uint32_t peers);

int upgrade_take_from_parent(struct link *link, const Yh__Upgrade *message, uint32_t peers);

/* When the socket has ended: first delivers what has come by verbs. That may close the link. */
void upgrade_collect(struct link *link);
