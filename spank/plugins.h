/* A process's SPANK plugins. It has at most one set, since some of their calls name no handle. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text/strings.h"
#include "spank/include/slurm/spank.h"

/* In the order in which they come. */
enum plugin_hook {
	PLUGIN_INIT,
	PLUGIN_INIT_POST_OPT,
	PLUGIN_LOCAL_USER_INIT,
	PLUGIN_USER_INIT,
	PLUGIN_TASK_INIT,
	PLUGIN_TASK_POST_FORK,
	PLUGIN_TASK_EXIT,
	PLUGIN_EXIT,
	PLUGIN_HOOKS,
};

/* What plugins may ask about. The pointers are borrowed, and NULL until their part is known. */
struct plugin_job {
	uid_t uid;
	gid_t gid;
	const gid_t *groups;
	size_t group_count;
	uint32_t id, step, node_count, total_task_count; /* with an id of 0, these are not known */
	char *const *arguments;
	size_t argument_count;
	const uint32_t *ranks; /* of this node's tasks; the rest go with it */
	uint32_t task_count, node, cpus, cpus_per_task;
};

struct plugin_task {
	uint32_t index; /* on its node */
	pid_t pid;
	int wait_status;
};

struct plugin_option {
	struct spank_option declared; /* with texts of our own */
	char *variable;		      /* that carries it to the nodes */
	bool is_given;
	char *value; /* or NULL */
};

struct plugins {
	spank_context_t context;
	struct plugin_job job;
	/* Takes messages for the user in place of stderr; or NULL. */
	void (*tell)(void *owner, const char *text);
	void *owner;
	struct strings untold; /* for it to keep messages in */
	struct plugin_option *options;
	size_t option_count, option_capacity;
	struct strings environment, arguments; /* the tasks', on a node */
	struct strings control;		       /* for prologs and epilogs, in a command */
	struct plugins_private *inner;
};

struct plugins *plugins_create(spank_context_t context);
/* Runs the exit hooks, if they are due. */
void plugins_destroy(struct plugins *plugins);
DEFINE_AUTO(plugins)
/* An optional plugin that cannot be loaded is left out, and is no failure. */
int plugins_add(struct plugins *plugins, const char *path, bool is_required, char *const *arguments,
		size_t count, struct error *error);
/*
 * It stops at a required plugin that fails, unless `error` is NULL. Other failures draw a warning.
 * `task` is NULL but for the hooks of tasks.
 */
int plugins_run(struct plugins *plugins, enum plugin_hook hook, const struct plugin_task *task,
		struct error *error);

/* options.c */
/* `value` may be NULL. */
int plugin_option_give(struct plugin_option *option, const char *value, struct error *error);
/* Gives those that have not been given, and that the variables carry. */
int plugins_inherit_options(struct plugins *plugins, char *const *variables, struct error *error);
/* Sets a variable for each that has been given, with `prefix` before its name. */
void plugins_export_options(const struct plugins *plugins, const char *prefix,
			    struct strings *variables);

/* variables.c. On a node: what plugins have set so far stays. */
void plugins_take_environment(struct plugins *plugins, char *const *variables, size_t count);
