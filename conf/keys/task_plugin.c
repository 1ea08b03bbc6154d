/* There are no plugins to load, so each name stands for what Slurm's plugin would do. */
#include "conf/keys/task_plugin.h"

#include <string.h>

#include "conf/conf.h"
#include "conf/syntax/values.h"

static const char *after(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static int parse_plugin(const struct setting *item, struct error *error UNUSED)
{
	struct conf_binding *binding = item->field;
	const char *name = after(item->value, "task/");

	if (!strcasecmp(name, "affinity"))
		binding->automatic = true;
	else if (!strcasecmp(name, "none"))
		binding->unconfined = true;
	else if (strcasecmp(name, "cgroup") != 0)
		setting_unimplemented(item, item->value);
	return 0;
}

int task_plugin_parse(const struct setting *setting, struct error *error)
{
	struct conf_binding *binding = setting->field;

	binding->automatic = binding->unconfined = false;
	return value_each_item(setting, parse_plugin, error);
}

static int parse_parameter(const struct setting *item, struct error *error UNUSED)
{
	static const char *const kinds[] = {"none", "threads", "cores", "sockets"};
	struct conf_binding *binding = item->field;
	const char *name = after(item->value, "autobind=");

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcasecmp(name, kinds[i])) {
			binding->kind = kinds[i];
			binding->kind_is_fallback = name != item->value;
			return 0;
		}
	}
	if (!strcasecmp(name, "verbose"))
		binding->verbose = true;
	else if (strcasecmp(name, "sched") != 0) /* sched_setaffinity, which is what is used */
		setting_unimplemented(item, item->value);
	return 0;
}

int task_plugin_parse_parameters(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_parameter, error);
}
