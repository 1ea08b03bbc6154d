/*
 * The network namespaces of a cluster with `--netns`. Each lives by being mounted on a file:
 * NODE/netns, ctl/netns for the hub, and netns for the commands. Without those files a cluster is
 * on loopback, and entering or removing does nothing.
 */
#pragma once

#include "cli/cluster/directory.h"
#include "conf/conf.h"

#define NETWORK_FILE "netns"
#define NETWORK_HUB CLUSTER_CONTROLLER
#define NETWORK_COMMANDS "."

/* Makes them all, and leaves the caller in the hub. After a failure, remove them. */
int network_build(const struct cluster *cluster, const struct conf *conf, uint64_t rate,
		  struct error *error);
/* Moves the caller into the namespace of a node, or one of the above. -ESTALE if that has gone. */
int network_enter(const char *directory, const char *name, struct error *error);
/* Moves the caller into a new one, where it can listen on any address and reach none. */
int network_isolate(struct error *error);

/* Lets each namespace end with its last process. The files stay, and entering fails. */
int network_unmount(const struct cluster *cluster, struct error *error);
/* The same, and the files go too. */
int network_remove(const struct cluster *cluster, struct error *error);
