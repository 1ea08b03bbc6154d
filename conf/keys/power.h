/* The keys of power saving. */
#pragma once

#include "conf/conf.h"
#include "conf/syntax/keys.h"
#include "conf/syntax/report.h"

int power_parse_idle_time(const struct setting *setting, struct error *error);
/* Once there are nodes and partitions: checks the keys, and marks the nodes that stay awake. */
void power_finish(struct conf *conf, struct report *report);
