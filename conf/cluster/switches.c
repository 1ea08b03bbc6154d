/*
 * Reads SwitchName lines, and builds the table of switches in the order of the file. A fabric may
 * have several tops, and a node or switch several switches above it, but no switch is above itself.
 */
#include "conf/cluster/switches.h"

#include <string.h>

#include "conf/syntax/values.h"

struct switch_line {
	char *name, *nodes, *switches;
	uint32_t link_speed;
	struct place place;
};

struct switch_lines {
	struct switch_line *items;
	size_t count, capacity;
	struct hostlist *names; /* sorted, once all are read */
	uint32_t *by_name;	/* for each of those, its index among the items */
};

#define RECORD struct switch_line
static const struct key keys[] = {
	{"SwitchName", TEXT(name)},
	{"Nodes", TEXT(nodes)},
	{"Switches", TEXT(switches)},
	{"LinkSpeed", NUMBER(link_speed, 0, UINT32_MAX)},
};
static const struct key_table table = {keys, ARRAY_SIZE(keys)};

struct switch_lines *switch_lines_create(void)
{
	struct switch_lines *lines = NEW(struct switch_lines);

	lines->names = hostlist_create();
	return lines;
}

void switch_lines_destroy(struct switch_lines *lines)
{
	if (!lines)
		return;
	hostlist_destroy(lines->names);
	free(lines->by_name);
	free(lines->items);
	free(lines);
}

static int add(struct switch_lines *lines, const struct switch_line *item, struct error *error)
{
	if (!item->name)
		return FAIL(error, EINVAL, "the line names no switch: it needs SwitchName=NAME");
	if (strlen(item->name) >= HOST_NAME_SIZE || strpbrk(item->name, "[], \t"))
		return FAIL(error, EINVAL, "\"%.64s\" is not one name of at most %d characters",
			    item->name, HOST_NAME_SIZE - 1);
	if (!item->nodes == !item->switches)
		return FAIL(error, EINVAL, "switch %s needs either Nodes or Switches%s", item->name,
			    item->nodes ? ", not both" : "");
	if (lines->count == CONF_MAX_SWITCHES)
		return FAIL(error, E2BIG, "there are more than %d switches", CONF_MAX_SWITCHES);
	RESERVE(lines->items, lines->capacity, lines->count + 1);
	lines->items[lines->count++] = *item;
	hostlist_append(lines->names, item->name);
	return 0;
}

void switch_lines_take(struct switch_lines *lines, struct line *line)
{
	struct switch_line item = {.place = line->place};
	enum key_use uses[ARRAY_SIZE(keys)] = {0};
	struct error error;

	if (keys_apply(&table, line, &item, uses) && add(lines, &item, &error) < 0)
		report_at(line->report, CONF_ERROR, line->place, "%s", error.text);
}

static void index_names(struct switch_lines *lines, struct report *report)
{
	hostlist_sort_unique(lines->names);
	lines->by_name = xmalloc(lines->count * sizeof(*lines->by_name));
	for (size_t i = lines->count; i-- > 0;)
		lines->by_name[hostlist_find(lines->names, lines->items[i].name)] = i;
	for (size_t i = 0; i < lines->count; i++) {
		const struct switch_line *item = &lines->items[i];
		const struct switch_line *first =
			&lines->items[lines->by_name[hostlist_find(lines->names, item->name)]];

		if (first != item)
			report_at(report, CONF_ERROR, item->place,
				  "switch %s is already defined at %s:%u", item->name,
				  first->place.file, first->place.line);
	}
}

/* Marks the names of `expression` that `all` has. The rest go in `*unknown`, or it is NULL. */
static int look_up(const struct hostlist *all, const char *expression, struct bitmap *found,
		   char **unknown, struct error *error)
{
	AUTO(hostlist) names = NULL;
	AUTO(hostlist) others = hostlist_create();
	char name[HOST_NAME_SIZE];
	int result = hostlist_parse(expression, &names, error);

	if (result < 0)
		return result;
	for (uint32_t i = hostlist_mark(all, names, found); i < hostlist_count(names); i++)
		if (hostlist_find(all, hostlist_name(names, i, name)) < 0)
			hostlist_append(others, name);
	*unknown = hostlist_count(others) ? hostlist_format(others) : NULL;
	return 0;
}

/* Sites list hosts that are no compute nodes, and nodes that they have retired. */
static void attach_nodes(const struct switch_line *item, uint32_t index, struct conf *conf,
			 struct report *report)
{
	AUTO(bitmap) nodes = bitmap_create(conf->node_count);
	AUTO_FREE char *unknown = NULL;
	struct error error;

	if (look_up(conf->inner->node_names, item->nodes, nodes, &unknown, &error) < 0)
		report_at(report, CONF_ERROR, item->place, "Nodes: %s", error.text);
	if (unknown)
		report_at(report, CONF_WARNING, item->place,
			  "nodes that are not defined are left out: %s", unknown);
	BITMAP_FOR_EACH(node, nodes) {
		rangeset_add(&conf->switches[index].nodes, node);
		conf->nodes[node].leaf_switch =
			conf->nodes[node].leaf_switch ?: &conf->switches[index];
	}
}

static void attach_switches(const struct switch_lines *lines, uint32_t index, struct conf *conf,
			    struct report *report)
{
	const struct switch_line *item = &lines->items[index];
	AUTO(bitmap) names = bitmap_create(hostlist_count(lines->names));
	AUTO_FREE char *unknown = NULL;
	struct error error;

	if (look_up(lines->names, item->switches, names, &unknown, &error) < 0)
		report_at(report, CONF_ERROR, item->place, "Switches: %s", error.text);
	if (unknown)
		report_at(report, CONF_ERROR, item->place, "Switches: no line defines %s", unknown);
	BITMAP_FOR_EACH(name, names) {
		struct conf_switch *child = &conf->switches[lines->by_name[name]];

		rangeset_add(&conf->switches[index].children, lines->by_name[name]);
		child->parent = child->parent ?: &conf->switches[index];
	}
}

enum visit { UNSEEN, OPEN, SETTLED };

/* Works out a switch's level and nodes from those below it. `depth` bounds the recursion. */
static int settle(struct conf *conf, uint32_t index, uint32_t depth, enum visit *visits,
		  struct error *error)
{
	struct conf_switch *upper = &conf->switches[index];

	if (visits[index] == OPEN)
		return FAIL(error, ELOOP, "switch %s is beneath itself", upper->name);
	if (depth + upper->level >= CONF_MAX_SWITCH_LEVELS)
		return FAIL(error, ELOOP, "there are more than %d levels of switches",
			    CONF_MAX_SWITCH_LEVELS);
	if (visits[index] == SETTLED)
		return 0;
	visits[index] = OPEN;
	RANGESET_FOR_EACH(child, &upper->children) {
		if (settle(conf, child, depth + 1, visits, error) < 0)
			return -ELOOP;
		upper->level = MAX(upper->level, conf->switches[child].level + 1);
		rangeset_add_set(&upper->nodes, &conf->switches[child].nodes);
	}
	visits[index] = SETTLED;
	conf->switch_levels = MAX(conf->switch_levels, upper->level + 1);
	return 0;
}

static void settle_all(const struct switch_lines *lines, struct conf *conf, struct report *report)
{
	AUTO_FREE enum visit *visits = xcalloc(lines->count, sizeof(*visits));
	struct error error;

	for (uint32_t i = 0; i < lines->count; i++) {
		if (settle(conf, i, 0, visits, &error) < 0) {
			report_at(report, CONF_ERROR, lines->items[i].place, "%s", error.text);
			return;
		}
	}
}

void switch_lines_finish(struct switch_lines *lines, struct conf *conf, struct report *report)
{
	index_names(lines, report);
	conf->switches = xcalloc(lines->count, sizeof(*conf->switches));
	conf->switch_count = lines->count;
	for (uint32_t i = 0; i < lines->count; i++) {
		const struct switch_line *item = &lines->items[i];

		conf->switches[i].name = item->name;
		conf->switches[i].link_speed = item->link_speed;
		if (item->nodes)
			attach_nodes(item, i, conf, report);
		else
			attach_switches(lines, i, conf, report);
	}
	settle_all(lines, conf, report);
}
