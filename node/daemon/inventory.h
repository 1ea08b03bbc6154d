/* What the configuration says that this node has, in the form that supervisors get. */
#pragma once

#include "conf/conf.h"
#include "node/hardware.pb-c.h"

/* Fails if a file of gres.conf is missing. Free the result with message_free. */
int inventory_take(const struct conf *conf, const struct conf_node *own, Yh__Inventory **inventory,
		   struct error *error);
