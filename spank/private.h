/* What the files of this folder share. */
#pragma once

#include "spank/plugins.h"

struct plugin {
	char *path;
	const char *name;
	bool is_required;
	struct strings arguments;
	spank_f *hooks[PLUGIN_HOOKS];
};

struct plugins_private {
	struct plugin *each;
	size_t count, capacity;
	bool owes_exit, has_environment;
	struct strings fallbacks; /* set without `overwrite`, before the environment came */
	pid_t *pids;		  /* beside job.ranks, or NULL */
};

struct spank_handle {
	struct plugins *plugins;
	const struct plugin *plugin;
	enum plugin_hook hook;
	const struct plugin_task *task;
};

/* messages.c. The process's set, or NULL. */
extern struct plugins *plugins_at_work;
void plugins_tell(const char *label, const char *text);

/* options.c */
spank_err_t plugins_declare_option(struct plugins *plugins, const struct plugin *plugin,
				   const struct spank_option *option);
void plugins_release_options(struct plugins *plugins);

/* variables.c. In a list that ends with NULL, and may itself be NULL. */
const char *plugins_find_variable(char *const *variables, const char *name);
