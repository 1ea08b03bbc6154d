/* Reads NodeName lines, and builds the table of nodes in the order of their names. */
#include "conf/cluster/nodes.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text/number.h"

enum { MAX_CPUS = UINT16_MAX };

/* Names end up in paths and in the environment of jobs. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

struct node_line {
	struct conf_node node; /* what its nodes have in common; counts not given are 0 */
	uint32_t boards;
	char *names, *hostnames, *addresses, *ports;
	struct place place;
	struct hostlist *name_list;
};

struct node_lines {
	struct node_line defaults;
	struct node_line *items;
	size_t count, capacity;
	struct hostlist *names; /* of all lines */
};

const struct choice node_states[] = {
	{"UNKNOWN", .value = false},
	{"IDLE", .value = false},
	{"DOWN", .value = true},
	{"DRAIN", .value = true},
	{"DRAINED", .value = true},
	{"FAIL", .value = true},
	{"FAILING", .value = true},
	{"FUTURE", .value = true},
	{"CLOUD", .unimplemented = true},
	{"EXTERNAL", .unimplemented = true},
	{0},
};

static int parse_generic(const struct setting *item, struct error *error)
{
	if (!strstr(item->value, ":no_consume"))
		return generics_parse(item->value, item->field, error);
	setting_unimplemented(item, item->value);
	return 0;
}

static int parse_generics(const struct setting *setting, struct error *error)
{
	struct generics *list = NULL;
	struct setting growing = *setting;

	growing.field = &list;
	int result = value_each_item(&growing, parse_generic, error);

	*(const struct generics **)setting->field = list;
	pool_adopt(setting->line->pool, (char *)list);
	return result;
}

#define RECORD struct node_line
static const struct key keys[] = {
	{"NodeName", TEXT(names)},
	{"NodeHostname", TEXT(hostnames)},
	{"NodeAddr", TEXT(addresses)},
	{"Port", TEXT(ports)},
	{"CPUs", "Procs", NUMBER(node.cpus, 1, MAX_CPUS)},
	{"Boards", NUMBER(boards, 1, MAX_CPUS), .initial = "1"},
	{"SocketsPerBoard", "Sockets", NUMBER(node.sockets, 1, MAX_CPUS)},
	{"CoresPerSocket", NUMBER(node.cores_per_socket, 1, MAX_CPUS), .initial = "1"},
	{"ThreadsPerCore", NUMBER(node.threads_per_core, 1, MAX_CPUS), .initial = "1"},
	{"RealMemory", MEGABYTES(node.memory), .initial = "1"},
	{"Gres", .parse = parse_generics, FIELD(node.generics, const struct generics *)},
	{"TmpDisk", NUMBER(node.temporary_disk, 0, UINT32_MAX)},
	{"Weight", LIMIT(node.weight), .initial = "1"},
	{"Features", "Feature", TEXT(node.features)},
	{"State", CHOICE(node.down, bool, node_states)},
	{"Reason", TEXT(node.reason)},

	{"BcastAddr", UNIMPLEMENTED},
	{"CoreSpecCount", UNIMPLEMENTED, .honoured = "0"},
	{"CpuBind", UNIMPLEMENTED, .honoured = "none"},
	{"CpuSpecList", UNIMPLEMENTED},
	{"MemSpecLimit", UNIMPLEMENTED, .honoured = "0"},
	{"Parameters", UNIMPLEMENTED},
	{"RestrictedCoresPerGPU", UNIMPLEMENTED},
	{"Topology", UNIMPLEMENTED},
};
static const struct key_table table = {keys, ARRAY_SIZE(keys)};

struct node_lines *node_lines_create(struct pool *pool)
{
	struct node_lines *lines = NEW(struct node_lines);

	keys_initialize(&table, &lines->defaults, pool);
	lines->names = hostlist_create();
	return lines;
}

void node_lines_destroy(struct node_lines *lines)
{
	if (!lines)
		return;
	for (size_t i = 0; i < lines->count; i++)
		hostlist_destroy(lines->items[i].name_list);
	free(lines->items);
	hostlist_destroy(lines->names);
	free(lines);
}

/* Works out the counts that were not given. CPUs may count threads, cores or sockets. */
static void settle_processors(struct node_line *item, struct report *report)
{
	struct conf_node *node = &item->node;
	uint64_t per_socket = (uint64_t)node->cores_per_socket * node->threads_per_core;

	if (!node->sockets)
		node->sockets = MAX(1, node->cpus / per_socket / item->boards);
	node->sockets *= item->boards;
	uint64_t threads = node->sockets * per_socket;

	if (threads > MAX_CPUS) {
		report_at(report, CONF_ERROR, item->place,
			  "sockets, cores and threads make %" PRIu64 " CPUs; the limit is %d",
			  threads, MAX_CPUS);
		return;
	}
	if (node->cpus == node->sockets || node->cpus == node->sockets * node->cores_per_socket)
		return;
	if (node->cpus && node->cpus != threads)
		report_at(report, CONF_WARNING, item->place,
			  "CPUs=%u is not the count of sockets, cores or threads; using %" PRIu64,
			  node->cpus, threads);
	node->cpus = threads;
}

static int add_names(struct node_lines *lines, struct node_line *item, struct error *error)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];

	if (hostlist_parse(item->names ? item->names : "", &names, error) < 0)
		return -EINVAL;
	uint32_t count = hostlist_count(names);

	if (!count)
		return FAIL(error, EINVAL, "it names no node");
	if (count > CONF_MAX_NODES - hostlist_count(lines->names))
		return FAIL(error, E2BIG, "there are more than %d nodes", CONF_MAX_NODES);
	if (item->names[strspn(item->names, NAME_CHARACTERS "[], ")])
		return FAIL(error, EINVAL,
			    "\"%.64s\" has more than letters, digits, '-', '_' and '.'",
			    item->names);
	if (hostlist_find(names, "ALL") >= 0)
		return FAIL(error, EINVAL, "ALL stands for every node, so it cannot name one");
	for (uint32_t i = 0; i < count; i++)
		hostlist_append(lines->names, hostlist_name(names, i, name));
	item->name_list = TAKE(names);
	return 0;
}

void node_lines_take(struct node_lines *lines, struct line *line)
{
	struct node_line item = lines->defaults;
	enum key_use uses[ARRAY_SIZE(keys)] = {0};
	struct error error;

	item.names = NULL;
	item.place = line->place;
	bool is_valid = keys_apply(&table, line, &item, uses);

	if (item.names && strcasecmp(item.names, "DEFAULT") == 0) {
		lines->defaults = item;
		return;
	}
	if (add_names(lines, &item, &error) < 0) {
		report_at(line->report, CONF_ERROR, line->place, "NodeName: %s", error.text);
		return;
	}
	if (is_valid)
		settle_processors(&item, line->report);
	RESERVE(lines->items, lines->capacity, lines->count + 1);
	lines->items[lines->count++] = item;
}

/* Parses a list with one entry for each node of a line, or one for all. NULL if absent or bad. */
static struct hostlist *parse_column(const struct node_line *item, const char *key,
				     const char *expression, struct report *report)
{
	AUTO(hostlist) column = NULL;
	struct error error;

	if (!expression)
		return NULL;
	if (hostlist_parse(expression, &column, &error) < 0) {
		report_at(report, CONF_ERROR, item->place, "%s: %s", key, error.text);
		return NULL;
	}
	uint32_t count = hostlist_count(column), needed = hostlist_count(item->name_list);

	if (count != 1 && count != needed)
		report_at(report, count < needed ? CONF_ERROR : CONF_WARNING, item->place,
			  "%s has %u entries for the %u of NodeName", key, count, needed);
	return count == 1 || count >= needed ? TAKE(column) : NULL;
}

/* Ports are listed like host names, but the brackets may be left out. */
static struct hostlist *parse_ports(const struct node_line *item, struct report *report)
{
	const char *ports = item->ports;
	AUTO_FREE char *bracketed = NULL;

	if (ports && strchr(ports, '-') && !strchr(ports, '['))
		ports = bracketed = xasprintf("[%s]", ports);
	return parse_column(item, "Port", ports, report);
}

static char *column_entry(const struct hostlist *column, uint32_t index, char name[HOST_NAME_SIZE])
{
	return hostlist_name(column, hostlist_count(column) == 1 ? 0 : index, name);
}

struct builder {
	struct conf_private *inner;
	struct report *report;
	struct place *origins; /* the line that defined each node */
};

static char *keep_entry(struct builder *builder, const struct hostlist *column, uint32_t index,
			char *otherwise)
{
	char name[HOST_NAME_SIZE];

	if (!column)
		return otherwise;
	return pool_copy(&builder->inner->strings, column_entry(column, index, name));
}

static int read_port(const struct hostlist *ports, uint32_t index, uint32_t *port,
		     struct error *error)
{
	char text[HOST_NAME_SIZE];
	uint64_t number;

	if (number_parse(column_entry(ports, index, text), 1, UINT16_MAX, &number, error) < 0) {
		error_prefix(error, "Port");
		return -EINVAL;
	}
	*port = number;
	return 0;
}

static void check_generics(const struct builder *builder, const struct node_line *item)
{
	GENERICS_FOR_EACH(generic, item->node.generics)
		if (!generic_is_declared(builder->inner->conf.generic_names, generic->name))
			report_at(builder->report, CONF_WARNING, item->place,
				  "Gres has %s, which no job can ask for until GresTypes lists it",
				  generic->name);
}

static int define_nodes(struct builder *builder, const struct node_line *item, struct error *error)
{
	struct conf *conf = &builder->inner->conf;
	AUTO(hostlist) hosts = parse_column(item, "NodeHostname", item->hostnames, builder->report);
	AUTO(hostlist) addresses = parse_column(item, "NodeAddr", item->addresses, builder->report);
	AUTO(hostlist) ports = parse_ports(item, builder->report);

	check_generics(builder, item);
	for (uint32_t i = 0; i < hostlist_count(item->name_list); i++) {
		char *name = keep_entry(builder, item->name_list, i, NULL);
		int index = conf_find_node(conf, name);
		struct conf_node *node = &conf->nodes[index];
		struct place *origin = &builder->origins[index];

		if (origin->file)
			return FAIL(error, EEXIST, "node %s is already defined at %s:%u", name,
				    origin->file, origin->line);
		*origin = item->place;
		*node = item->node;
		node->name = name;
		node->hostname = keep_entry(builder, hosts, i, name);
		node->address = keep_entry(builder, addresses, i, node->hostname);
		node->port = conf->node_port;
		if (ports && read_port(ports, i, &node->port, error) < 0)
			return -EINVAL;
	}
	return 0;
}

void node_lines_finish(struct node_lines *lines, struct conf_private *inner, struct report *report)
{
	struct conf *conf = &inner->conf;

	hostlist_sort_unique(lines->names);
	hostlist_destroy(inner->node_names);
	inner->node_names = TAKE(lines->names);
	conf->node_count = hostlist_count(inner->node_names);
	conf->nodes = xcalloc(conf->node_count, sizeof(*conf->nodes));

	AUTO_FREE struct place *origins = xcalloc(conf->node_count, sizeof(*origins));
	struct builder builder = {inner, report, origins};
	struct error error;

	for (const struct node_line *item = lines->items; item < lines->items + lines->count;
	     item++)
		if (define_nodes(&builder, item, &error) < 0)
			report_at(report, CONF_ERROR, item->place, "%s", error.text);
	if (!conf->node_count)
		report_at(report, CONF_WARNING, (struct place){conf->path, 0},
			  "no nodes are defined, so no job can run: add a NodeName line");
}
