/* Tells plugins about the step, as far as it is known at each hook. */
#include "node/supervisor/plugins.h"

#include <unistd.h>

#include "base/log.h"
#include "spank/credential.h"
#include <stdio.h>

int step_plugins_load(const Yh__Parcel__Setup *setup, struct plugins **plugins, struct error *error)
{
	int result = 0;

	*plugins = plugins_create(S_CTX_REMOTE);
	for (size_t i = 0; i < setup->n_plugins && result == 0; i++) {
		const Yh__Parcel__Setup__Plugin *plugin = setup->plugins[i];

		result = plugins_add(*plugins, plugin->path, plugin->is_required, plugin->arguments,
				     plugin->n_arguments, error);
	}
	return result;
}

static void hold(void *plugins, const char *text)
{
	strings_add(&((struct plugins *)plugins)->untold, xstrdup(text));
}

/* A refusal is the only way to the user then, so it takes their last words along. */
int step_plugins_init(struct plugins *plugins, const Yh__Credential *credential,
		      struct error *error)
{
	const struct strings *untold = &plugins->untold;
	struct error failure;

	plugins_take_credential(plugins, credential);
	plugins->tell = hold;
	plugins->owner = plugins;
	int result = plugins_run(plugins, PLUGIN_INIT, NULL, &failure);

	if (result < 0)
		error_set(error, "%s%s%s", failure.text, untold->count ? ": " : "",
			  untold->count ? untold->items[untold->count - 1] : "");
	return result;
}

static void tell_user(void *step, const char *text)
{
	step_warn(step, 0, text);
}

int step_plugins_enter(const struct step *step, struct error *error)
{
	struct plugins *plugins = step->plugins;
	const Yh__Launch *launch = step->launch;
	struct plugin_job *job = &plugins->job;

	for (size_t i = 0; i < launch->n_arguments; i++)
		strings_add(&plugins->arguments, xstrdup(launch->arguments[i]));
	job->arguments = plugins->arguments.items;
	job->argument_count = plugins->arguments.count;
	job->ranks = step->ranks;
	job->task_count = step->task_count;
	job->node = step->node;
	job->cpus = step->cpus;
	job->cpus_per_task = launch->cpus_per_task ?: 1;
	plugins_take_environment(plugins, launch->environment, launch->n_environment);
	return plugins_inherit_options(plugins, plugins->environment.items, error)
		       ?: plugins_run(plugins, PLUGIN_INIT_POST_OPT, NULL, error)
		       ?: plugins_run(plugins, PLUGIN_USER_INIT, NULL, error);
}

void step_plugins_connect(const struct step *step)
{
	struct plugins *plugins = step->plugins;

	plugins->tell = tell_user;
	plugins->owner = (void *)step;
	for (size_t i = 0; i < plugins->untold.count; i++)
		step_warn(step, 0, plugins->untold.items[i]);
	strings_release(&plugins->untold);
}

char *const *step_plugins_start_task(const struct step *step, uint32_t task,
				     char *const *environment)
{
	struct plugins *plugins = step->plugins;
	struct error error;

	plugins->tell = NULL; /* our stderr is the task's */
	strings_release(&plugins->environment);
	for (; *environment; environment++)
		strings_add(&plugins->environment, xstrdup(*environment));
	int result = plugins_run(plugins, PLUGIN_TASK_INIT,
				 &(struct plugin_task){task, getpid(), 0}, &error);

	fflush(NULL);
	if (result < 0)
		log_error("%s", error.text);
	return result < 0 ? NULL : plugins->environment.items;
}

void step_plugins_leave(const struct step *step)
{
	plugins_run(step->plugins, PLUGIN_EXIT, NULL, NULL);
	step->plugins->tell = NULL;
}
