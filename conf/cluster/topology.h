/* topology.conf, and what slurm.conf says of its use. */
#pragma once

#include "conf/private.h"
#include "conf/syntax/keys.h"

/* Parsers for TopologyPlugin and RoutePlugin. */
int topology_parse_plugin(const struct setting *setting, struct error *error);
int topology_parse_route(const struct setting *setting, struct error *error);

/* Reads the file beside slurm.conf, if it is there and is wanted. The nodes must be known. */
void topology_load(struct conf_private *inner, struct report *report);
