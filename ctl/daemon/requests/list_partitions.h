/* The partitions in the view of nodes. */
#pragma once

#include "conf/conf.h"
#include "wire/proto/cluster.pb-c.h"

/* They borrow from `conf`. */
void node_list_add_partitions(const struct conf *conf, Yh__NodeList *list);
void node_list_release_partitions(Yh__NodeList *list);
