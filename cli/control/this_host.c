/* yhcontrol show aliases and show daemons: what the configuration says of a host. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text/strings.h"
#include "cli/control/control.h"
#include "cli/table/json.h"
#include "conf/conf.h"

/* Domains do not count. */
static bool is_host(const char *name, const char *host)
{
	size_t length = strcspn(host, ".");

	return name && strcspn(name, ".") == length && strncmp(name, host, length) == 0;
}

static bool is_here(const char *name)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	return is_host(name, host) || is_host(name, "localhost");
}

static void print_names(const struct control_settings *settings, const char *noun,
			const struct strings *names)
{
	if (settings->json) {
		json_t *array = json_array();

		for (size_t i = 0; i < names->count; i++)
			json_array_append_new(array, json_from_text(names->items[i]));
		json_print(json_pack("{so}", noun, array));
		return;
	}
	for (size_t i = 0; i < names->count; i++)
		printf("%s%s", i ? " " : "", names->items[i]);
	putchar('\n');
}

int control_show_aliases(const struct control_settings *settings, const char *host,
			 struct error *error)
{
	AUTO_STRINGS struct strings names = {0};
	AUTO(conf) conf = NULL;
	int result = conf_load(NULL, CONF_WHOLE, NULL, &conf, error);

	if (result < 0)
		return result;
	for (const struct conf_node *node = conf->nodes; node < conf->nodes + conf->node_count;
	     node++)
		if (host ? is_host(node->hostname, host) : is_here(node->hostname))
			strings_add(&names, xstrdup(node->name));
	if (names.count || settings->json)
		print_names(settings, "aliases", &names);
	return 0;
}

int control_show_daemons(const struct control_settings *settings, const char *argument UNUSED,
			 struct error *error)
{
	AUTO_STRINGS struct strings names = {0};
	AUTO(conf) conf = NULL;
	bool is_node = false;
	int result = conf_load(NULL, CONF_WHOLE, NULL, &conf, error);

	if (result < 0)
		return result;
	if (is_here(conf->controller_host) || is_here(conf->backup_host))
		strings_add(&names, xstrdup("slurmctld"));
	for (uint32_t i = 0; i < conf->node_count && !is_node; i++)
		is_node = is_here(conf->nodes[i].hostname);
	if (is_node)
		strings_add(&names, xstrdup("slurmd"));
	print_names(settings, "daemons", &names);
	return 0;
}
