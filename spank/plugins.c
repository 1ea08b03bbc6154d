/* Loads plugins, and calls their hooks. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "spank/private.h"

static const char *const hook_names[PLUGIN_HOOKS] = {
	"slurm_spank_init",	 "slurm_spank_init_post_opt", "slurm_spank_local_user_init",
	"slurm_spank_user_init", "slurm_spank_task_init",     "slurm_spank_task_post_fork",
	"slurm_spank_task_exit", "slurm_spank_exit",
};

/* A supervisor is root no longer once it has read a launch, and yhd loads no plugin. */
static const char *const lacking_hooks[] = {"slurm_spank_task_init_privileged",
					    "slurm_spank_job_prolog", "slurm_spank_job_epilog",
					    "slurm_spank_slurmd_exit"};

int spank_symbol_supported(const char *name)
{
	for (size_t i = 0; name && i < PLUGIN_HOOKS; i++)
		if (strcmp(name, hook_names[i]) == 0)
			return 1;
	return 0;
}

struct plugins *plugins_create(spank_context_t context)
{
	struct plugins *plugins = plugins_at_work = NEW(struct plugins);

	plugins->context = context;
	plugins->inner = NEW(struct plugins_private);
	plugins->job.uid = getuid();
	plugins->job.gid = getgid();
	return plugins;
}

/* The libraries stay loaded, since they may have left threads or handlers behind. */
void plugins_destroy(struct plugins *plugins)
{
	if (!plugins)
		return;
	struct plugins_private *inner = plugins->inner;

	plugins_run(plugins, PLUGIN_EXIT, NULL, NULL);
	plugins_at_work = NULL;
	for (size_t i = 0; i < inner->count; i++) {
		free(inner->each[i].path);
		strings_release(&inner->each[i].arguments);
	}
	plugins_release_options(plugins);
	strings_release(&plugins->environment);
	strings_release(&plugins->arguments);
	strings_release(&plugins->untold);
	strings_release(&plugins->control);
	strings_release(&inner->fallbacks);
	free(inner->pids);
	free(inner->each);
	free(inner);
	free(plugins);
}

static int open_library(const char *path, void **library, struct error *error)
{
	*library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!*library)
		return FAIL(error, access(path, F_OK) < 0 ? ENOENT : ENOEXEC,
			    "cannot load a SPANK plugin: %s", dlerror());
	if (!dlsym(*library, "plugin_name"))
		return FAIL(error, ENOEXEC, "%s is no SPANK plugin: it lacks SPANK_PLUGIN()", path);
	for (size_t i = 0; i < ARRAY_SIZE(lacking_hooks); i++)
		if (dlsym(*library, lacking_hooks[i]))
			return FAIL(error, ENOTSUP,
				    "the SPANK plugin %s needs %s, which is not supported", path,
				    lacking_hooks[i]);
	return 0;
}

int plugins_add(struct plugins *plugins, const char *path, bool is_required, char *const *arguments,
		size_t count, struct error *error)
{
	struct plugins_private *inner = plugins->inner;
	void *library;
	int result = open_library(path, &library, error);

	if (result < 0 && !is_required)
		(result == -ENOENT ? log_verbose : log_warning)("%s; going on without it",
								error->text);
	if (result < 0)
		return is_required ? result : 0;
	RESERVE(inner->each, inner->capacity, inner->count + 1);
	struct plugin *plugin = &inner->each[inner->count++];
	const struct spank_option *table = dlsym(library, "spank_options");

	*plugin = (struct plugin){xstrdup(path), dlsym(library, "plugin_name"),
				  .is_required = is_required};
	for (size_t i = 0; i < count; i++)
		strings_add(&plugin->arguments, xstrdup(arguments[i]));
	for (size_t i = 0; i < PLUGIN_HOOKS; i++)
		plugin->hooks[i] = (spank_f *)dlsym(library, hook_names[i]);
	for (; table && table->name && plugins->context != S_CTX_ALLOCATOR; table++)
		plugins_declare_option(plugins, plugin, table);
	return 0;
}

static void note_pid(struct plugins *plugins, const struct plugin_task *task)
{
	struct plugins_private *inner = plugins->inner;

	inner->pids = inner->pids ?: xcalloc(plugins->job.task_count, sizeof(pid_t));
	inner->pids[task->index] = task->pid;
}

int plugins_run(struct plugins *plugins, enum plugin_hook hook, const struct plugin_task *task,
		struct error *error)
{
	struct plugins_private *inner = plugins->inner;

	if (hook == PLUGIN_EXIT && !inner->owes_exit)
		return 0;
	if (hook == PLUGIN_INIT || hook == PLUGIN_EXIT)
		inner->owes_exit = hook == PLUGIN_INIT;
	if (task)
		note_pid(plugins, task);
	for (const struct plugin *plugin = inner->each; plugin < inner->each + inner->count;
	     plugin++) {
		struct spank_handle handle = {plugins, plugin, hook, task};
		char **arguments = plugin->arguments.items ?: (char *[]){NULL};
		int code = plugin->hooks[hook]
				   ? plugin->hooks[hook](&handle, (int)plugin->arguments.count,
							 arguments)
				   : 0;
		struct error failure;

		if (code >= 0 && code < ESPANK_ERROR)
			continue;
		error_set(&failure, "the SPANK plugin %s has failed in %s", plugin->name,
			  hook_names[hook]);
		if (plugin->is_required && error)
			return FAIL(error, ECANCELED, "%s", failure.text);
		plugins_tell("warning: ", failure.text);
	}
	return 0;
}
