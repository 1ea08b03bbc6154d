/* What the files of this folder know of a configuration beyond its public fields. */
#pragma once

#include "base/set/hostlist.h"
#include "conf/conf.h"
#include "conf/syntax/pool.h"

struct conf_private {
	struct conf conf;
	struct pool strings;
	struct hostlist *node_names; /* sorted; in step with conf.nodes */

	/* Keys that stand in for SlurmctldHost or override part of it. */
	char *control_machine, *control_address, *service_address;
};
