/* What yhcluster's verbs do. Call process_prepare and seal_init first. */
#pragma once

#include "cli/cluster/directory.h"
#include "cli/cluster/plan.h"

/* Returns when the controller has every node. If it fails, it leaves nothing running. */
int cluster_up(struct cluster *cluster, const char *path, const struct plan *plan,
	       struct error *error);
/* Ends every job and daemon. It keeps the files, and does all that it can despite a failure. */
int cluster_down(struct cluster *cluster, struct error *error);

/* -ESRCH if it is down. */
int cluster_check_up(const struct cluster *cluster, struct error *error);

int cluster_stop(const struct cluster *cluster, const char *name, struct error *error);
int cluster_start(const struct cluster *cluster, const char *name, struct error *error);
