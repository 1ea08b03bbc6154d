/* Reads plugstack.conf, whose lines are "required|optional PLUGIN [ARGUMENT]...". */
#include "conf/plugstack.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "conf/private.h"
#include "conf/syntax/reader.h"

enum { MOST_PLUGINS = 64 };

/* One that is in no directory gets the last, so that whoever loads it can name a file. */
static char *locate(const struct conf *conf, const char *name)
{
	const char *rest = conf->extensions.plugin_directories;
	char *path = NULL;

	while (*name != '/' && rest && *rest && (!path || access(path, F_OK) < 0)) {
		size_t length = strcspn(rest, ":");

		free(path);
		path = xasprintf("%.*s/%s", (int)length, rest, name);
		rest += length + (rest[length] == ':');
	}
	return path ?: *name == '/' ? xstrdup(name) : xasprintf(YH_PLUGIN_DIRECTORY "/%s", name);
}

static int read_plugin(const struct conf *conf, struct line *line, struct conf_plugin *plugin,
		       struct error *error)
{
	const char *kind = line_take_value(line) ?: "";

	plugin->is_required = strcasecmp(kind, "required") == 0;
	if (!plugin->is_required && strcasecmp(kind, "optional") != 0)
		return FAIL(error, EINVAL, "a line starts with required, optional or include");
	if (!*line->text)
		return FAIL(error, EINVAL, "the plugin's file is missing after \"%s\"", kind);
	while (*line->text) {
		const char *word = line_take_value(line);

		if (!word)
			return FAIL(error, EINVAL, "the closing quote is missing");
		if (plugin->path)
			strings_add(&plugin->arguments, xstrdup(word));
		else
			plugin->path = pool_adopt(line->pool, locate(conf, word));
	}
	if (conf->extensions.plugin_count == MOST_PLUGINS)
		return FAIL(error, E2BIG, "there are more than %d plugins", MOST_PLUGINS);
	return 0;
}

static void take_line(void *owner, struct line *line)
{
	struct conf *conf = owner;
	struct conf_extensions *all = &conf->extensions;
	struct conf_plugin plugin = {0};
	struct error error;

	if (read_plugin(conf, line, &plugin, &error) < 0) {
		report_at(line->report, CONF_ERROR, line->place, "%s", error.text);
		strings_release(&plugin.arguments);
		return;
	}
	all->plugins = xrealloc(all->plugins, (all->plugin_count + 1) * sizeof(plugin));
	all->plugins[all->plugin_count++] = plugin;
}

void plugstack_load(struct conf *conf, struct report *report)
{
	AUTO_FREE char *path = conf_path_beside(conf, conf->extensions.plugin_file);
	struct reader reader = {take_line, conf, report, &conf->inner->strings,
				.cluster_name = &conf->cluster_name};

	if (access(path, F_OK) == 0 || errno != ENOENT)
		reader_read(&reader, path);
}

int conf_load_plugins(struct conf *conf, struct error *error)
{
	struct report report = {.first_error = error, .brief = true};

	plugstack_load(conf, &report);
	int result = report.counts[CONF_ERROR] ? -EINVAL : 0;

	report_release(&report);
	return result;
}

void plugstack_release(struct conf *conf)
{
	for (size_t i = 0; i < conf->extensions.plugin_count; i++)
		strings_release(&conf->extensions.plugins[i].arguments);
	free(conf->extensions.plugins);
}
