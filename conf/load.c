/*
 * Loads slurm.conf in two passes. The first sorts lines by kind and reads their keys; the second
 * settles what they say of each other, so that their order does not matter.
 */
#include "conf/conf.h"

#include "base/file.h"
#include "conf/cluster/nodes.h"
#include "conf/cluster/partitions.h"
#include "conf/cluster/topology.h"
#include "conf/gres_file.h"
#include "conf/keys/accounting_keys.h"
#include "conf/keys/global.h"
#include "conf/keys/power.h"
#include "conf/keys/scheduling_keys.h"
#include "conf/plugstack.h"
#include "conf/syntax/reader.h"
#include "conf/transcript.h"
#include <string.h>
#include <unistd.h>

#define DEFAULT_PATH "/etc/slurm/slurm.conf"
#define CACHED_PATH CONF_CACHE "/slurm.conf"

struct loader {
	enum conf_scope scope;
	const char *more; /* or NULL */
	bool has_file;
	struct conf_private *inner;
	struct report report;
	enum key_use *global_uses;
	struct node_lines *nodes;
};

static void take_node(struct loader *loader, struct line *line)
{
	node_lines_take(loader->nodes, line);
}

static void take_partition(struct loader *loader, struct line *line)
{
	partition_lines_take(loader->inner->partition_lines, line);
}

static void take_node_set(struct loader *loader, struct line *line)
{
	node_sets_take_set(loader->inner->node_sets, line);
}

static void take_down_nodes(struct loader *loader, struct line *line)
{
	node_sets_take_down(loader->inner->node_sets, line);
}

static void take_frontend(struct loader *loader, struct line *line)
{
	report_once(&loader->report, CONF_NOTE, line->place,
		    "FrontendName has no meaning here: every node runs its own daemon");
}

/* The lines that describe something other than the cluster as a whole, by their first key. */
static const struct {
	const char *key;
	void (*take)(struct loader *loader, struct line *line);
} line_kinds[] = {
	{"NodeName", take_node},	 {"PartitionName", take_partition},
	{"NodeSet", take_node_set},	 {"DownNodes", take_down_nodes},
	{"FrontendName", take_frontend},
};

static void take_line(void *owner, struct line *line)
{
	struct loader *loader = owner;

	for (size_t i = 0; i < ARRAY_SIZE(line_kinds); i++) {
		if (!line_starts_with(line, line_kinds[i].key))
			continue;
		if (loader->scope != CONF_COMMAND)
			line_kinds[i].take(loader, line);
		return;
	}
	line->given = loader->inner->given;
	keys_apply(&global_keys, line, loader->inner, loader->global_uses);
}

/* Absolute, since daemons change directory; but links are kept, as Include is relative to it. */
char *conf_choose_path(const char *path)
{
	if (!path)
		path = getenv("SLURM_CONF");
	if (!path || !*path)
		path = access(DEFAULT_PATH, F_OK) < 0 && access(CACHED_PATH, F_OK) == 0
			       ? CACHED_PATH
			       : DEFAULT_PATH;
	return file_absolute(path);
}

static struct conf_private *create_conf(const char *path)
{
	struct conf_private *inner = NEW(struct conf_private);

	inner->conf.inner = inner;
	inner->conf.path = pool_adopt(&inner->strings, conf_choose_path(path));
	inner->node_names = hostlist_create();
	inner->node_sets = node_sets_create();
	inner->partition_lines = partition_lines_create(&inner->strings);
	keys_initialize(&global_keys, inner, &inner->strings);
	return inner;
}

void conf_destroy(struct conf *conf)
{
	if (!conf)
		return;
	partitions_release(conf);
	partition_lines_destroy(conf->inner->partition_lines);
	node_sets_destroy(conf->inner->node_sets);
	for (uint32_t i = 0; i < conf->switch_count; i++) {
		rangeset_release(&conf->switches[i].nodes);
		rangeset_release(&conf->switches[i].children);
	}
	free(conf->switches);
	free(conf->nodes);
	hostlist_destroy(conf->inner->node_names);
	gres_file_release(conf->inner);
	plugstack_release(conf);
	free(conf->inner->given);
	pool_release(&conf->inner->strings);
	free(conf->inner);
}

static int load(struct loader *loader)
{
	struct conf *conf = &loader->inner->conf;
	struct report *report = &loader->report;
	struct reader reader = {
		.take = take_line,
		.owner = loader,
		.report = report,
		.pool = &loader->inner->strings,
		.cluster_name = &conf->cluster_name,
	};
	int result = loader->has_file ? reader_read(&reader, conf->path) : 0;

	if (result == 0 && loader->more)
		result = reader_read_text(&reader, "(added lines)", loader->more);
	/* With part of the text unread, what seems to be missing may not be. */
	if (result < 0)
		return result;
	conf->owner = reader.file_owner;
	global_finish(loader->inner, report);
	if (loader->scope != CONF_COMMAND) {
		node_lines_finish(loader->nodes, loader->inner, report);
		node_sets_finish(loader->inner->node_sets, conf, report);
		partition_lines_finish(loader->inner->partition_lines, conf, report);
		conf_cgroup_load(conf, report);
		gres_file_load(loader->inner, report);
		accounting_check_retention(&conf->accounting.retention, conf->path, report);
		scheduling_check(conf, report);
		power_finish(conf, report);
		plugstack_load(conf, report);
	}
	if (loader->scope == CONF_WITH_TOPOLOGY)
		topology_load(loader->inner, report);
	if (loader->scope == CONF_WITH_TOPOLOGY && !report->counts[CONF_ERROR])
		transcripts_take(conf, report);
	return report->counts[CONF_ERROR] ? -EINVAL : 0;
}

/* `loader` has what is to be read. */
static int run(struct loader loader, const char *path, const struct conf_listener *listener,
	       struct conf **conf, struct error *error)
{
	struct conf_private *inner = loader.inner = create_conf(path);
	AUTO(conf) loaded = &inner->conf;
	enum conf_scope scope = loader.scope;

	loader.report = (struct report){listener, error, .brief = scope == CONF_COMMAND};
	loader.global_uses = xcalloc(global_keys.count, sizeof(enum key_use));
	loader.nodes = node_lines_create(&inner->strings);
	inner->given = scope == CONF_COMMAND ? NULL : xcalloc(global_keys.count, sizeof(char *));
	int result = load(&loader);

	node_lines_destroy(loader.nodes);
	free(loader.global_uses);
	report_release(&loader.report);
	if (result == -ENOENT && strcmp(loaded->path, DEFAULT_PATH) == 0 &&
	    access(DEFAULT_PATH, F_OK) < 0)
		error_set(error,
			  "there is no " DEFAULT_PATH
			  ": copy the cluster's there, or name it in SLURM_CONF. 'yhctld --init' "
			  "writes a first one, and 'yhcluster run' starts a trial cluster");
	if (result == 0)
		*conf = TAKE(loaded);
	return result;
}

int conf_load(const char *path, enum conf_scope scope, const struct conf_listener *listener,
	      struct conf **conf, struct error *error)
{
	return run((struct loader){scope, .has_file = true}, path, listener, conf, error);
}

int conf_load_amended(const char *path, const char *more, const struct conf_listener *listener,
		      struct conf **conf, struct error *error)
{
	/* No file can lie beside that one. */
	return run((struct loader){CONF_WITH_TOPOLOGY, more, .has_file = path},
		   path ?: "/proc/slurm.conf", listener, conf, error);
}
