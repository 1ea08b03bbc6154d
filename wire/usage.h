/* Merging the usage of tasks, and of nodes. */
#pragma once

#include "base/set/rangeset.h"
#include "wire/message.h"
#include "wire/proto/order.pb-c.h"
#include "wire/proto/usage.pb-c.h"

enum { USAGE_MEASURES = YH__MEASURE__MEASURE_SWITCHES + 1 };

/* Whether it has tasks, and every figure. The functions below take only such. */
bool usage_is_whole(const Yh__Usage *usage);

/* Adds the places in an order of `count` nodes that a finding covers. False if it is malformed. */
bool usage_find_places(const Yh__Finding__NodeUsage *found, uint32_t count,
		       struct rangeset *places);

/* A node's usage with no task yet, to be freed with message_free. */
Yh__Usage *usage_create(uint32_t step);
void usage_add_task(Yh__Usage *usage, uint32_t rank, const uint64_t values[USAGE_MEASURES]);

/* Both of these change a message that message_free could free. */
void usage_name_node(Yh__Usage *usage, const char *node);
/* Adds the usage of other nodes. *sum may be NULL. Of equal extremes the lowest rank is kept. */
void usage_merge(Yh__Usage **sum, const Yh__Usage *part);
