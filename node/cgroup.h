/*
 * A step's cgroups, on the v2 tree, which can track and kill even where it has no controllers:
 *
 *   yhrm-NODE-ID/       beneath the group in which yhd was started
 *     SLOT/             one step: root's, and the place for limits
 *       supervisor/
 *       tasks/          a leaf of their own, so that killing them spares the relay
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Finds or makes the node's group. `spool` tells it from other clusters', and gets a link to it. */
int cgroup_prepare_node(const char *node, const char *spool, char **path, struct error *error);

/* Makes a step's group and its leaves, and returns the supervisor's leaf, open. */
int cgroup_create_step(const char *path, struct error *error);
void cgroup_kill_step(const char *path);
/* Removes a group and all below it. -EBUSY while there are processes in it. */
int cgroup_remove(const char *path);

/* The supervisor's hold on its step's group. Each is -1 on a node without cgroups. */
struct task_cgroup {
	int step, tasks, kill;
};

int task_cgroup_open(struct task_cgroup *cgroup, const char *path, struct error *error);
void task_cgroup_close(struct task_cgroup *cgroup);
/* Lets `uid` start processes in the tasks' leaf, and nothing more. */
int task_cgroup_delegate(const struct task_cgroup *cgroup, uid_t uid, struct error *error);
void task_cgroup_kill(const struct task_cgroup *cgroup);
