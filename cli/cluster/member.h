/* One daemon of a local cluster, by its name: "munge", "ctl", "backup" or a node's. */
#pragma once

#include "cli/cluster/directory.h"
#include "cli/options/values.h"

enum member_start {
	MEMBER_AS_IT_WAS, /* a node prefers a slurm.conf in its own folder */
	MEMBER_AFRESH,	  /* with the cluster's slurm.conf, and the controller with no jobs */
};

bool member_is_node(const char *name);

/* Its command line, ending with NULL. The first word is the program's bare name. */
void member_arguments(const struct cluster *cluster, const char *name, enum member_start how,
		      struct strings *arguments);

/* A pidfd of the daemon; -ESRCH if its pid file is missing, or names some other process. */
int member_find(const struct cluster *cluster, const char *name);
bool member_is_running(const struct cluster *cluster, const char *name);
