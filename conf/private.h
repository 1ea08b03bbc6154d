/* What the files of this folder know of a configuration beyond its public fields. */
#pragma once

#include "base/set/hostlist.h"
#include "conf/conf.h"
#include "conf/syntax/pool.h"

/* Whether a plugin's key asks for the tree of switches. */
enum plugin_use { PLUGIN_UNSET, PLUGIN_ON, PLUGIN_OFF };

struct conf_private {
	struct conf conf;
	struct pool strings;
	char **given;		     /* beside global_keys: see struct line. Commands do without */
	struct hostlist *node_names; /* sorted; in step with conf.nodes */

	/* Keys that stand in for SlurmctldHost or override part of it. */
	char *control_machine, *control_address, *service_address;
	char *backup_controller, *backup_address;
	enum plugin_use topology_plugin, route_plugin;

	/* The partitions are made anew from these whenever they are edited. */
	struct node_sets *node_sets;
	struct partition_lines *partition_lines;
	struct pool edited_strings;

	struct gres_line *gres_lines;
	size_t gres_line_count, gres_line_capacity;
};
