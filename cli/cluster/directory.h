/*
 * A local cluster's directory. It has a folder for each daemon, and a marker file that lists the
 * nodes from the time that `up` starts them until `down` has cleaned up after them.
 */
#pragma once

#include <sys/types.h>

#include "base/set/hostlist.h"

#define CLUSTER_CONTROLLER "ctl"
#define CLUSTER_BACKUP "backup"
#define CLUSTER_MUNGE "munge"
#define CLUSTER_SCRATCH "tmp" /* in each node's folder */

struct cluster {
	char *path; /* absolute, with no symbolic links */
	int fd;	    /* locked, so that commands on one cluster take turns */
	struct hostlist *nodes;
	bool was_empty, was_made;
};
#define CLUSTER_INIT     \
	{                \
		.fd = -1 \
	}

void cluster_release(struct cluster *cluster);
#define AUTO_CLUSTER __attribute__((cleanup(cluster_release)))

/* For the caller to free. */
char *cluster_default_path(void);

/* Opens a cluster's directory. */
int cluster_open(struct cluster *cluster, const char *path, struct error *error);
/* The same, but an empty or missing directory becomes a cluster's. */
int cluster_claim(struct cluster *cluster, const char *path, struct error *error);

/* Writes `cluster->nodes` to the marker. */
int cluster_record_nodes(const struct cluster *cluster, struct error *error);
/* Replaces a file in the directory. */
int cluster_write(const struct cluster *cluster, const char *name, struct bytes contents,
		  mode_t mode, struct error *error);
/* Removes all that the directory holds, and with `itself` the directory too. */
int cluster_erase(const struct cluster *cluster, bool itself, struct error *error);
