/* Finds topology.conf, and reads it unless TopologyPlugin says that the network is no tree. */
#include "conf/cluster/topology.h"

#include <string.h>
#include <sys/stat.h>

#include "conf/cluster/switches.h"
#include "conf/syntax/reader.h"

/* Slurm has had many plugins, and some sites have their own, so no name is an error. */
static void parse_plugin(const struct setting *setting, const char *prefix, const char *wanted)
{
	const char *name = setting->value;
	enum plugin_use *use = setting->field;

	if (strncasecmp(name, prefix, strlen(prefix)) == 0)
		name += strlen(prefix);
	*use = !*name ? PLUGIN_UNSET : strcasecmp(name, wanted) == 0 ? PLUGIN_ON : PLUGIN_OFF;
	if (*use == PLUGIN_OFF && strcasecmp(name, "none") != 0 &&
	    strcasecmp(name, "default") != 0 && strcasecmp(name, "flat") != 0)
		setting_unimplemented(setting, setting->value);
}

int topology_parse_plugin(const struct setting *setting, struct error *error UNUSED)
{
	parse_plugin(setting, "topology/", "tree");
	return 0;
}

int topology_parse_route(const struct setting *setting, struct error *error UNUSED)
{
	parse_plugin(setting, "route/", "topology");
	return 0;
}

static void take_line(void *lines, struct line *line)
{
	if (line_starts_with(line, "BlockName") || line_starts_with(line, "BlockSizes"))
		report_once(line->report, CONF_WARNING, line->place, "blocks are not implemented");
	else
		switch_lines_take(lines, line);
}

static void report_omitted(const struct conf *conf, struct place file, struct report *report)
{
	AUTO(bitmap) omitted = bitmap_create(conf->node_count);

	for (uint32_t i = 0; i < conf->node_count; i++)
		if (!conf->nodes[i].leaf_switch)
			bitmap_set(omitted, i);
	if (!bitmap_count(omitted))
		return;
	AUTO_FREE char *names = conf_format_nodes(conf, omitted);

	report_at(report, CONF_WARNING, file,
		  "nodes that no switch lists are taken to share one of their own: %s", names);
}

static void read_switches(struct conf_private *inner, struct place file, struct report *report)
{
	struct conf *conf = &inner->conf;
	AUTO(switch_lines) lines = switch_lines_create();
	uint32_t errors = report->counts[CONF_ERROR];
	struct reader reader = {
		.take = take_line,
		.owner = lines,
		.report = report,
		.pool = &inner->strings,
		.cluster_name = &conf->cluster_name,
	};

	/* After a bad line, what seems to be missing may not be. */
	if (reader_read(&reader, file.file) < 0 || report->counts[CONF_ERROR] > errors)
		return;
	switch_lines_finish(lines, conf, report);
	if (report->counts[CONF_ERROR] == errors)
		report_omitted(conf, file, report);
}

/* A link that leads nowhere, or a file that cannot be read, is for the reader to complain of. */
static bool is_absent(const char *path)
{
	struct stat status;

	return lstat(path, &status) < 0 && errno == ENOENT;
}

void topology_load(struct conf_private *inner, struct report *report)
{
	AUTO_FREE char *path = conf_path_beside(&inner->conf, "topology.conf");
	struct place file = {path, 0};

	if (is_absent(path)) {
		if (inner->topology_plugin == PLUGIN_ON || inner->route_plugin == PLUGIN_ON)
			report_at(report, CONF_WARNING, file,
				  "%s asks for this file, but it does not exist",
				  inner->topology_plugin == PLUGIN_ON ? "TopologyPlugin"
								      : "RoutePlugin");
	} else if (inner->topology_plugin == PLUGIN_OFF) {
		report_at(report, inner->route_plugin == PLUGIN_ON ? CONF_WARNING : CONF_NOTE, file,
			  "it is not read, since TopologyPlugin is not topology/tree");
	} else {
		read_switches(inner, file, report);
	}
	inner->conf.trees_follow_switches =
		inner->conf.switch_count && inner->route_plugin != PLUGIN_OFF;
}
