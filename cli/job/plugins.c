/* Loads a command's plugins, and makes a table of their options. */
#include "cli/job/plugins.h"

#include <unistd.h>

#include "base/log.h"
#include "wire/variables.h"
#include <string.h>

/* A process has one set of plugins, and each of its components has their options. */
static struct option_group group = {"From plugins", NULL, OPTIONS_OBEYED};
static struct option_binding binding;

static int give(void *option, const char *value, struct error *error)
{
	return plugin_option_give(option, value, error);
}

static void bind_options(struct plugins *plugins)
{
	struct option_spec *table = xcalloc(plugins->option_count + 1, sizeof(*table));

	for (size_t i = 0; i < plugins->option_count; i++) {
		const struct spank_option *declared = &plugins->options[i].declared;

		table[i] = (struct option_spec){
			declared->name,	 0,    declared->arginfo,
			declared->usage, give, .offset = i * sizeof(*plugins->options)};
	}
	group.options = table;
	binding = (struct option_binding){&group, plugins->options};
}

static void warn_of_rivals(const struct option_group *own)
{
	for (const struct option_spec *added = group.options; added->name; added++)
		for (const struct option_spec *option = own->options; option->name; option++)
			if (strcmp(option->name, added->name) == 0)
				log_warning("a SPANK plugin cannot have the option --%s",
					    added->name);
}

struct command job_plugins_extend(struct command command)
{
	static bool has_warned;
	size_t count = 0;

	if (!binding.group)
		return command;
	for (; command.groups[count].group; count++)
		if (!has_warned)
			warn_of_rivals(command.groups[count].group);
	has_warned = true;
	command.groups[count] = binding;
	return command;
}

int job_plugins_start(struct job_request *first, spank_context_t context, struct error *error)
{
	/* --help needs no configuration, so a fault in that is for later. */
	if (contact_configure(&first->contact, NULL, error) < 0) {
		contact_release(&first->contact);
		return 0;
	}
	const struct conf_extensions *conf = &first->contact.conf->extensions;
	int result = conf_load_plugins(first->contact.conf, error);

	if (result < 0 || !conf->plugin_count)
		return result;
	struct plugins *plugins = first->launch.plugins = plugins_create(context);

	for (const struct conf_plugin *each = conf->plugins;
	     result == 0 && each < conf->plugins + conf->plugin_count; each++)
		result = plugins_add(plugins, each->path, each->is_required, each->arguments.items,
				     each->arguments.count, error);
	if (result == 0)
		result = plugins_run(plugins, PLUGIN_INIT, NULL, error);
	if (plugins->option_count)
		bind_options(plugins);
	return result;
}

int job_plugins_settle(struct job_request *first, struct error *error)
{
	struct plugins *plugins = first->launch.plugins;

	if (!plugins)
		return 0;
	int result = plugins_inherit_options(plugins, environ, error)
			     ?: plugins_run(plugins, PLUGIN_INIT_POST_OPT, NULL, error);

	plugins_export_options(plugins, PLUGIN_VARIABLE_PREFIX, &plugins->control);
	first->launch.terms.plugin_variables = plugins->control.items;
	first->launch.terms.n_plugin_variables = plugins->control.count;
	for (const struct launch_options *each = first->launch.next; each; each = each->next)
		((struct launch_options *)each)->plugins = plugins;
	return result;
}

void job_plugins_stop(struct job_request *first)
{
	if (!first->launch.plugins)
		return;
	plugins_destroy(TAKE(first->launch.plugins));
	free((void *)TAKE(group.options));
	binding = (struct option_binding){0};
}
