/* Composes a local cluster's slurm.conf. */
#include "cli/cluster/plan.h"

#include <ctype.h>
#include <string.h>

#include "base/set/hostlist.h"
#include "cli/cluster/directory.h"
#include "cli/cluster/wiring.h"

enum { DEFAULT_NODES = 4, DEFAULT_CPUS = 2, DEFAULT_MEMORY = 1024 };
#define BLANKS " \t"
#define LOOPBACK "127.0.0.1"
#define OTHER_LOOPBACK "127.0.0.2"
#define NODE_KEY "NodeName="
#define PARTITION_KEY "PartitionName="
#define PORT_KEY "SlurmctldPort="

static bool starts_with(const char *line, const char *prefix)
{
	return strncasecmp(line, prefix, strlen(prefix)) == 0;
}

static bool is_record(const char *line)
{
	return starts_with(line, NODE_KEY) || starts_with(line, PARTITION_KEY);
}

static bool sets_defaults(const char *line)
{
	const char *name = strchrnul(line, '=');

	return is_record(line) && strcspn(name, BLANKS) == strlen("=DEFAULT") &&
	       starts_with(name, "=DEFAULT");
}

/* Whether two lines have the same key, and if they are records the same name too. */
static bool replaces(const char *line, const char *old)
{
	size_t key = strcspn(line, "=" BLANKS), word = strcspn(line, BLANKS);

	if (line[key] != '=' || strncasecmp(line, old, key + 1) != 0)
		return false;
	return !is_record(line) ||
	       (strcspn(old, BLANKS) == word && strncmp(line + key, old + key, word - key) == 0);
}

/* Defaults count only for the records that follow them, so they go before the first. */
static size_t place_for(const struct strings *lines, const char *line)
{
	for (size_t i = 0; sets_defaults(line) && i < lines->count; i++)
		if (is_record(lines->items[i]))
			return i;
	return lines->count;
}

static void set_line(struct strings *lines, const char *line)
{
	for (size_t i = 0; i < lines->count; i++) {
		if (replaces(line, lines->items[i])) {
			free(lines->items[i]);
			lines->items[i] = xstrdup(line);
			return;
		}
	}

	size_t place = place_for(lines, line);

	strings_add(lines, NULL);
	memmove(lines->items + place + 1, lines->items + place,
		(lines->count - 1 - place) * sizeof(*lines->items));
	lines->items[place] = xstrdup(line);
}

static void draft_paths(const struct plan *plan, const char *directory, struct strings *lines)
{
	const char *controller = plan->backup ? "%n" : CLUSTER_CONTROLLER;
	const struct {
		const char *key, *folder, *name;
	} paths[] = {
		{"AuthInfo=socket", CLUSTER_MUNGE, "socket"},
		{"StateSaveLocation", CLUSTER_CONTROLLER, "state"},
		{"SlurmctldPidFile", controller, "pid"},
		{"SlurmctldLogFile", controller, "log"},
		{"SlurmdSpoolDir", "%n", "spool"},
		{"SlurmdPidFile", "%n", "pid"},
		{"SlurmdLogFile", "%n", "log"},
		{"TmpFS", "%n", CLUSTER_SCRATCH},
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		strings_add(lines, xasprintf("%s=%s/%s/%s", paths[i].key, directory,
					     paths[i].folder, paths[i].name));
}

void plan_draft(const struct plan *plan, const char *directory, const char *user,
		struct strings *lines)
{
	uint32_t last = (plan->nodes ?: DEFAULT_NODES) - 1;
	AUTO_FREE char *nodes = last ? xasprintf("cn[0-%u]", last) : xstrdup("cn0");

	strings_add(lines, xstrdup("ClusterName=local"));
	strings_add(lines, xasprintf("SlurmctldHost=%s(%s)",
				     plan->backup ? CLUSTER_CONTROLLER : "localhost",
				     plan->netns ? WIRING_HUB_ADDRESS : LOOPBACK));
	if (plan->backup)
		strings_add(lines, xasprintf("SlurmctldHost=" CLUSTER_BACKUP "(%s)",
					     plan->netns ? WIRING_BACKUP_ADDRESS : OTHER_LOOPBACK));
	strings_add(lines, xstrdup(PORT_KEY));
	strings_add(lines, xstrdup("CommunicationParameters=NoInAddrAny,NoCtldInAddrAny"));
	strings_add(lines, xasprintf("SlurmUser=%s", user));
	strings_add(lines, xasprintf("SlurmdUser=%s", user));
	strings_add(lines, xstrdup("SlurmdParameters=cpu_overrides"));
	draft_paths(plan, directory, lines);
	strings_add(lines, xasprintf(NODE_KEY "%s CPUs=%u RealMemory=%u", nodes,
				     plan->cpus ?: DEFAULT_CPUS, plan->memory ?: DEFAULT_MEMORY));
	strings_add(lines, xstrdup(PARTITION_KEY "work Nodes=ALL Default=YES"));
	for (size_t i = 0; i < plan->settings.count; i++) {
		const char *line = plan->settings.items[i];

		set_line(lines, line + strspn(line, BLANKS));
	}
}

/* `key` ends with '='. */
static bool has_key(const char *line, const char *key)
{
	for (const char *at = line; (at = strcasestr(at, key)); at++)
		if (at > line && isblank((unsigned char)at[-1]))
			return true;
	return false;
}

/* How many nodes a line declares. */
static int count_nodes(const char *line, struct error *error)
{
	if (!starts_with(line, NODE_KEY) || sets_defaults(line))
		return 0;

	const char *value = line + strlen(NODE_KEY);
	AUTO_FREE char *expression = xstrndup(value, strcspn(value, BLANKS));
	AUTO(hostlist) names = NULL;
	int result = hostlist_parse(expression, &names, error);

	return result < 0 ? result : (int)hostlist_count(names);
}

int plan_count_ports(const struct strings *lines, uint32_t *count, struct error *error)
{
	uint32_t all_nodes = 0;

	*count = 1;
	for (size_t i = 0; i < lines->count; i++) {
		int nodes = count_nodes(lines->items[i], error);

		if (nodes < 0)
			return nodes;
		all_nodes += nodes;
		if (all_nodes > PLAN_MAX_NODES)
			return FAIL(error, E2BIG, "a local cluster has at most %d nodes",
				    PLAN_MAX_NODES);
		if (!has_key(lines->items[i], "Port="))
			*count += nodes;
	}
	return 0;
}

static void finish_nodes(const char *line, uint32_t nodes, const char *addresses, uint32_t *port,
			 struct buffer *text)
{
	AUTO_FREE char *bare = xstrndup(line, strcspn(line, "#"));

	buffer_append_text(text, bare);
	if (!has_key(bare, "NodeAddr="))
		buffer_printf(text, " NodeAddr=%s", addresses);
	if (has_key(line, "Port="))
		return;
	if (nodes == 1)
		buffer_printf(text, " Port=%u", *port);
	else
		buffer_printf(text, " Port=[%u-%u]", *port, *port + nodes - 1);
	*port += nodes;
}

void plan_finish(const struct plan *plan, const struct strings *lines, uint32_t first_port,
		 struct buffer *text)
{
	uint32_t node_port = first_port + 1, nodes_before = 0;

	buffer_append_text(text, "# Written by `yhcluster up`.\n");
	for (size_t i = 0; i < lines->count; i++) {
		const char *line = lines->items[i];
		int nodes = count_nodes(line, NULL);

		if (nodes > 0) {
			AUTO_FREE char *addresses =
				plan->netns ? wiring_node_addresses(nodes_before, nodes)
					    : xstrdup(LOOPBACK);

			finish_nodes(line, nodes, addresses, &node_port, text);
			nodes_before += nodes;
		} else if (strcmp(line, PORT_KEY) == 0) {
			buffer_printf(text, PORT_KEY "%u", first_port);
		} else {
			buffer_append_text(text, line);
		}
		buffer_append_text(text, "\n");
	}
}
