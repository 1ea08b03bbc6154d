/* Each limit, in the words of v2 and of v1. */
#include "node/daemon/limits/confine.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The groups of one hierarchy, from the outside in. */
struct nest {
	bool is_v1;
	const char *node;
	char *job, *step;
};

static char *job_path(const struct hierarchy *hierarchy, uint32_t job_group)
{
	return xasprintf("%s/%u", hierarchy->path, job_group);
}

char *confine_path(const struct hierarchy *hierarchy, struct groups groups)
{
	return xasprintf("%s/%u/%u", hierarchy->path, groups.job, groups.step);
}

/* A kernel that does not count swap has no file for it, and then there is nothing to be done. */
static int limit_group(const char *group, bool is_v1, struct memory_limit limit)
{
	if (limit.memory == UINT64_MAX)
		return 0;
	int result = hierarchy_put(group, is_v1 ? "memory.limit_in_bytes" : "memory.max",
				   "%" PRIu64, limit.memory);

	if (result < 0 || limit.swap == UINT64_MAX)
		return result;
	result = is_v1 ? hierarchy_put(group, "memory.memsw.limit_in_bytes", "%" PRIu64,
				       limit.memory + limit.swap)
		       : hierarchy_put(group, "memory.swap.max", "%" PRIu64, limit.swap);
	return result == -ENOENT ? 0 : result;
}

/* As a job's group is if its first step came before cgroup.conf asked for a limit. */
static bool is_unlimited(const char *group, bool is_v1)
{
	AUTO_FREE char *text = hierarchy_get(group, is_v1 ? "memory.limit_in_bytes" : "memory.max");

	return is_v1 ? strtoull(text, NULL, 10) > INT64_MAX / 2 : strcmp(text, "max\n") == 0;
}

static int limit_memory(const struct nest *nest, const struct confinement *confinement,
			bool is_first)
{
	if (nest->is_v1 && is_first) /* which older kernels do not assume */
		hierarchy_put(nest->job, "memory.use_hierarchy", "1");
	if (nest->is_v1 && confinement->swappiness != UINT32_MAX)
		hierarchy_put(nest->step, "memory.swappiness", "%u", confinement->swappiness);
	int result = is_first || is_unlimited(nest->job, nest->is_v1)
			     ? limit_group(nest->job, nest->is_v1, confinement->job_memory)
			     : 0;

	return result ?: limit_group(nest->step, nest->is_v1, confinement->step_memory);
}

/* A new v1 cpuset is empty, and takes no process until it has both. */
static int fill_cpuset(const char *group, const char *cpus)
{
	AUTO_FREE char *parent = xstrndup(group, strrchr(group, '/') - group);
	AUTO_FREE char *all_cpus = hierarchy_get(parent, "cpuset.cpus");
	AUTO_FREE char *all_memory = hierarchy_get(parent, "cpuset.mems");

	return hierarchy_put(group, "cpuset.cpus", "%s", cpus ?: all_cpus)
		       ?: hierarchy_put(group, "cpuset.mems", "%s", all_memory);
}

static int limit_cpus(const struct nest *nest, const struct confinement *confinement,
		      bool is_first UNUSED)
{
	if (nest->is_v1)
		return fill_cpuset(nest->node, NULL)
			       ?: fill_cpuset(nest->job, confinement->job_cpus)
			       ?: fill_cpuset(nest->step, confinement->step_cpus);
	return hierarchy_put(nest->node, "cgroup.subtree_control", "+cpuset")
		       ?: hierarchy_put(nest->job, "cgroup.subtree_control", "+cpuset")
		       ?: hierarchy_put(nest->job, "cpuset.cpus", "%s", confinement->job_cpus)
		       ?: hierarchy_put(nest->step, "cpuset.cpus", "%s", confinement->step_cpus);
}

static int limit_devices(const struct nest *nest, const struct confinement *confinement,
			 bool is_first UNUSED)
{
	return (nest->is_v1 ? devices_deny_v1 : devices_deny_v2)(nest->step, confinement->denied,
								 confinement->denied_count);
}

static int make_groups(const struct nest *nest)
{
	const char *const paths[] = {nest->node, nest->job, nest->step};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (mkdir(paths[i], 0755) < 0 && errno != EEXIST)
			return -errno;
	}
	return 0;
}

int confine(const struct hierarchies *hierarchies, struct groups groups,
	    const struct confinement *confinement, struct strings *to_join, struct error *error)
{
	const struct {
		const char *what;
		bool is_wanted;
		typeof(&limit_memory) apply;
	} limits[CONTROLLERS] = {
		[CONTROLLER_MEMORY] = {"memory", confinement_limits_memory(confinement),
				       limit_memory},
		[CONTROLLER_CPUSET] = {"CPUs", confinement->step_cpus, limit_cpus},
		[CONTROLLER_DEVICES] = {"devices", confinement->denied_count, limit_devices},
	};

	for (int i = 0; i < CONTROLLERS; i++) {
		const struct hierarchy *hierarchy = &hierarchies->of[i];

		if (!limits[i].is_wanted || !hierarchy->path)
			continue;
		AUTO_FREE char *job = job_path(hierarchy, groups.job);
		AUTO_FREE char *step = confine_path(hierarchy, groups);
		struct nest nest = {hierarchy->is_v1, hierarchy->path, job, step};
		int result = nest.is_v1 ? make_groups(&nest) : 0;

		if (result < 0 ||
		    (result = limits[i].apply(&nest, confinement, groups.job == groups.step)) < 0)
			return FAIL(error, -result, "cannot limit the step's %s: %s",
				    limits[i].what, strerror(-result));
		if (nest.is_v1)
			strings_add(to_join, TAKE(step));
	}
	return 0;
}

void confine_remove_step(const struct hierarchies *hierarchies, struct groups groups)
{
	for (const struct hierarchy *each = hierarchies->of; each < hierarchies->of + CONTROLLERS;
	     each++) {
		AUTO_FREE char *path =
			each->path && each->is_v1 ? confine_path(each, groups) : NULL;

		if (path)
			rmdir(path);
	}
}

void confine_remove_job(const struct hierarchies *hierarchies, uint32_t job_group)
{
	for (const struct hierarchy *each = hierarchies->of; each < hierarchies->of + CONTROLLERS;
	     each++) {
		AUTO_FREE char *path = each->path && each->is_v1 ? job_path(each, job_group) : NULL;

		if (path)
			rmdir(path);
	}
}
