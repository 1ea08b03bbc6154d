/* Reads NodeSet and DownNodes lines, and turns lists of nodes and sets into bitmaps. */
#include "conf/cluster/node_sets.h"

#include <string.h>
#include <strings.h>

#include "conf/cluster/nodes.h"

struct set_line {
	char *name, *nodes, *feature;
	struct place place;
	struct bitmap *members; /* NULL until its turn comes: a set may use those before it */
};

struct down_line {
	char *nodes, *reason;
	bool down;
	struct place place;
};

struct node_sets {
	struct set_line *sets;
	size_t set_count, set_capacity;
	struct down_line *downs;
	size_t down_count, down_capacity;
};

#define RECORD struct set_line
static const struct key set_keys[] = {
	{"NodeSet", TEXT(name)},
	{"Nodes", TEXT(nodes)},
	{"Feature", TEXT(feature)},
};
static const struct key_table set_table = {set_keys, ARRAY_SIZE(set_keys)};
#undef RECORD

#define RECORD struct down_line
static const struct key down_keys[] = {
	{"DownNodes", TEXT(nodes)},
	{"Reason", TEXT(reason)},
	{"State", CHOICE(down, bool, node_states), .initial = "DOWN"},
};
static const struct key_table down_table = {down_keys, ARRAY_SIZE(down_keys)};

struct node_sets *node_sets_create(void)
{
	return NEW(struct node_sets);
}

void node_sets_destroy(struct node_sets *sets)
{
	if (!sets)
		return;
	for (size_t i = 0; i < sets->set_count; i++)
		bitmap_destroy(sets->sets[i].members);
	free(sets->sets);
	free(sets->downs);
	free(sets);
}

static const struct set_line *find_set(const struct node_sets *sets, const char *name)
{
	for (size_t i = 0; i < sets->set_count; i++)
		if (strcmp(sets->sets[i].name, name) == 0)
			return &sets->sets[i];
	return NULL;
}

static int add_set(struct node_sets *sets, const struct set_line *set, struct error *error)
{
	if (!set->name)
		return FAIL(error, EINVAL, "NodeSet needs a name");
	const struct set_line *earlier = find_set(sets, set->name);

	if (earlier)
		return FAIL(error, EEXIST, "node set %s is already defined at %s:%u", set->name,
			    earlier->place.file, earlier->place.line);
	if (sets->set_count == CONF_MAX_NODE_SETS)
		return FAIL(error, E2BIG, "there are more than %d node sets", CONF_MAX_NODE_SETS);
	RESERVE(sets->sets, sets->set_capacity, sets->set_count + 1);
	sets->sets[sets->set_count++] = *set;
	return 0;
}

void node_sets_take_set(struct node_sets *sets, struct line *line)
{
	struct set_line set = {.place = line->place};
	enum key_use uses[ARRAY_SIZE(set_keys)] = {0};
	struct error error;

	keys_apply(&set_table, line, &set, uses);
	if (add_set(sets, &set, &error) < 0)
		report_at(line->report, CONF_ERROR, line->place, "%s", error.text);
}

void node_sets_take_down(struct node_sets *sets, struct line *line)
{
	struct down_line down = {.place = line->place};
	enum key_use uses[ARRAY_SIZE(down_keys)] = {0};

	keys_initialize(&down_table, &down, line->pool);
	keys_apply(&down_table, line, &down, uses);
	RESERVE(sets->downs, sets->down_capacity, sets->down_count + 1);
	sets->downs[sets->down_count++] = down;
}

/* Adds what a name that is no node's stands for. Returns false if it stands for nothing. */
static bool add_named(const struct node_sets *sets, const char *name, struct bitmap *nodes)
{
	const struct set_line *set = find_set(sets, name);

	if (set && set->members)
		bitmap_or(nodes, set->members);
	else if (strcasecmp(name, "ALL") == 0)
		bitmap_set_range(nodes, 0, bitmap_size(nodes));
	else
		return false;
	return true;
}

struct bitmap *node_sets_resolve(const struct node_sets *sets, const struct conf *conf,
				 const char *expression, struct place place, struct report *report)
{
	struct bitmap *nodes = bitmap_create(conf->node_count);
	AUTO(hostlist) names = NULL;
	AUTO(hostlist) undefined = hostlist_create();
	char name[HOST_NAME_SIZE];
	struct error error;

	if (hostlist_parse(expression ? expression : "", &names, &error) < 0) {
		report_at(report, CONF_ERROR, place, "%s", error.text);
		return nodes;
	}
	uint32_t first_unknown = hostlist_mark(conf->inner->node_names, names, nodes);

	for (uint32_t i = first_unknown; i < hostlist_count(names); i++)
		if (conf_find_node(conf, hostlist_name(names, i, name)) < 0 &&
		    !add_named(sets, name, nodes))
			hostlist_append(undefined, name);
	if (hostlist_count(undefined)) {
		AUTO_FREE char *text = hostlist_format(undefined);

		report_at(report, CONF_WARNING, place,
			  "nodes that are not defined are left out: %s", text);
	}
	return nodes;
}

static bool has_feature(const struct conf_node *node, const char *feature)
{
	size_t length = strlen(feature);

	for (const char *each = node->features; each && *each;) {
		const char *end = strchrnul(each, ',');

		if ((size_t)(end - each) == length && memcmp(each, feature, length) == 0)
			return true;
		each = *end ? end + 1 : end;
	}
	return false;
}

static void fill_set(const struct node_sets *sets, struct set_line *set, const struct conf *conf,
		     struct report *report)
{
	if (conf_find_node(conf, set->name) >= 0)
		report_at(report, CONF_ERROR, set->place, "node set %s has the name of a node",
			  set->name);
	set->members = node_sets_resolve(sets, conf, set->nodes, set->place, report);
	for (uint32_t i = 0; set->feature && i < conf->node_count; i++)
		if (has_feature(&conf->nodes[i], set->feature))
			bitmap_set(set->members, i);
}

static void mark_down(const struct node_sets *sets, const struct down_line *down, struct conf *conf,
		      struct report *report)
{
	AUTO(bitmap) nodes = node_sets_resolve(sets, conf, down->nodes, down->place, report);

	BITMAP_FOR_EACH(index, nodes) {
		conf->nodes[index].down = down->down;
		if (down->reason)
			conf->nodes[index].reason = down->reason;
	}
}

void node_sets_finish(struct node_sets *sets, struct conf *conf, struct report *report)
{
	for (size_t i = 0; i < sets->set_count; i++)
		fill_set(sets, &sets->sets[i], conf, report);
	for (size_t i = 0; i < sets->down_count; i++)
		mark_down(sets, &sets->downs[i], conf, report);
}
