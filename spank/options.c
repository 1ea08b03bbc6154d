/* Plugins' options. Each travels in a variable, so the steps of a job inherit it too. */
#include <ctype.h>
#include <string.h>

#include "spank/private.h"
#include "wire/variables.h"

static struct plugin_option *find(const struct plugins *plugins, const char *name)
{
	for (size_t i = 0; i < plugins->option_count; i++)
		if (strcmp(plugins->options[i].declared.name, name) == 0)
			return &plugins->options[i];
	return NULL;
}

static char *name_variable(const struct plugin *plugin, const char *option)
{
	char *name = xasprintf("_SLURM_SPANK_OPTION_%s_%s", plugin->name, option);

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return name;
}

spank_err_t plugins_declare_option(struct plugins *plugins, const struct plugin *plugin,
				   const struct spank_option *option)
{
	if (!option || !option->name || !*option->name ||
	    strlen(option->name) > SPANK_OPTION_MAXLEN)
		return ESPANK_BAD_ARG;
	AUTO_FREE char *variable = name_variable(plugin, option->name);
	const struct plugin_option *rival = find(plugins, option->name);

	if (rival) /* a plugin may have it in its table, and register it as well */
		return strcmp(rival->variable, variable) == 0 ? ESPANK_SUCCESS : ESPANK_BAD_ARG;
	RESERVE(plugins->options, plugins->option_capacity, plugins->option_count + 1);
	struct plugin_option *added = &plugins->options[plugins->option_count++];

	*added = (struct plugin_option){*option, .variable = TAKE(variable)};
	added->declared.name = xstrdup(option->name);
	added->declared.usage = xstrdup(option->usage ?: "");
	added->declared.arginfo =
		option->has_arg
			? xasprintf(option->has_arg == 1 ? "%s" : "[%s]",
				    option->arginfo && *option->arginfo != '[' ? option->arginfo
									       : "VALUE")
			: NULL;
	return ESPANK_SUCCESS;
}

void plugins_release_options(struct plugins *plugins)
{
	for (size_t i = 0; i < plugins->option_count; i++) {
		struct plugin_option *option = &plugins->options[i];

		free(option->declared.name);
		free(option->declared.usage);
		free(option->declared.arginfo);
		free(option->variable);
		free(option->value);
	}
	free(plugins->options);
}

spank_err_t spank_option_register(spank_t spank, struct spank_option *option)
{
	if (!spank || spank->hook != PLUGIN_INIT)
		return ESPANK_BAD_ARG;
	return plugins_declare_option(spank->plugins, spank->plugin, option);
}

spank_err_t spank_option_getopt(spank_t spank, struct spank_option *option, char **value)
{
	if (!spank || !option || !option->name)
		return ESPANK_BAD_ARG;
	if (spank->hook == PLUGIN_INIT)
		return ESPANK_NOT_AVAIL;
	const struct plugin_option *found = find(spank->plugins, option->name);

	if (!found || !found->is_given)
		return ESPANK_ERROR;
	if (value)
		*value = found->value;
	return ESPANK_SUCCESS;
}

int plugin_option_give(struct plugin_option *option, const char *value, struct error *error)
{
	const struct spank_option *declared = &option->declared;

	free(option->value);
	option->value = xstrdup(value);
	option->is_given = true;
	if (declared->cb &&
	    declared->cb(declared->val, option->value, spank_context() == S_CTX_REMOTE))
		return FAIL(error, EINVAL, "its plugin refuses '%s'", value ?: "");
	return 0;
}

/* Slurm writes "(null)" for an option without a value. */
int plugins_inherit_options(struct plugins *plugins, char *const *variables, struct error *error)
{
	for (size_t i = 0; i < plugins->option_count; i++) {
		struct plugin_option *option = &plugins->options[i];
		const char *value = plugins_find_variable(variables, option->variable);

		if (option->is_given || !value)
			continue;
		bool is_bare = option->declared.has_arg != 1 && strcmp(value, "(null)") == 0;

		if (plugin_option_give(option, is_bare ? NULL : value, error) < 0) {
			error_prefix(error, "--%s", option->declared.name);
			return -EINVAL;
		}
	}
	return 0;
}

void plugins_export_options(const struct plugins *plugins, const char *prefix,
			    struct strings *variables)
{
	for (size_t i = 0; i < plugins->option_count; i++) {
		const struct plugin_option *option = &plugins->options[i];
		AUTO_FREE char *name = xasprintf("%s%s", prefix, option->variable);

		if (option->is_given)
			variables_set(variables, name, option->value ?: "(null)");
	}
}
