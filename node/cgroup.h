/*
 * A step's cgroups, on the v2 tree, which can track and kill even where it has no controllers:
 *
 *   yhrm-NODE-ID/       beneath its home: yhd's --cgroup, or else the group in which it was started
 *     JOB/              one job, by the slot of its first step: root's, and a place for limits
 *       SLOT/           one step: likewise
 *         supervisor/
 *         tasks/        a leaf of their own, so that killing them spares the relay
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/set/rangeset.h"

/* The directory of the group `chosen`, as in "/a/b", or if that is NULL of our own; or NULL. */
char *cgroup_find_home(const char *chosen);
/* Finds or makes the node's group. `spool` tells it from other clusters', and gets a link to it. */
int cgroup_prepare_node(const char *home, const char *node, const char *spool, char **path,
			struct error *error);

/* The path of the node's group beneath `own`, for the caller to free; or NULL. */
char *cgroup_name_node(const char *own, const char *node, const char *spool);

/* `controllers` are for its steps, as in "+memory"; or NULL. */
int cgroup_create_job(const char *path, const char *controllers, struct error *error);
/* Makes a step's group and its leaves, and returns the supervisor's leaf, open. */
int cgroup_create_step(const char *path, struct error *error);
/* Removes the tasks' leaf. Returns whether the rest is empty, and ours alone again. */
bool cgroup_vacate_step(const char *path);
/* As cgroup_create_step, for one that was vacated. */
int cgroup_renew_step(const char *path, struct error *error);
void cgroup_kill_step(const char *path);
/* Removes a group and all below it. -EBUSY while there are processes in it. */
int cgroup_remove(const char *path);

/* Gives a process the cgroups and CPUs of `task`, which must be beneath the node's group. */
int cgroup_follow(const char *node_group, pid_t task, pid_t follower, struct error *error);
/* Moves this thread, which must be the only one, into a v1 group. */
int cgroup_join_v1(const char *path, struct error *error);

/* The supervisor's hold on its step's group. Each is -1 on a node without cgroups. */
struct task_cgroup {
	int step, tasks, kill, freeze;
};
#define TASK_CGROUP_NONE ((struct task_cgroup){-1, -1, -1, -1})

int task_cgroup_open(struct task_cgroup *cgroup, const char *path, struct error *error);
void task_cgroup_close(struct task_cgroup *cgroup);
/* Lets `uid` start processes in the tasks' leaf, and nothing more. */
int task_cgroup_delegate(const struct task_cgroup *cgroup, uid_t uid, struct error *error);
void task_cgroup_kill(const struct task_cgroup *cgroup);
/*
 * Stops the tasks' processes, unknown to them, and waits briefly for that. A kill still takes them,
 * so a group whose supervisor dies does not stay frozen. Without cgroups these three do nothing.
 */
void task_cgroup_freeze(const struct task_cgroup *cgroup);
void task_cgroup_thaw(const struct task_cgroup *cgroup);
/* Adds their pids. */
void task_cgroup_list(const struct task_cgroup *cgroup, struct rangeset *processes);
