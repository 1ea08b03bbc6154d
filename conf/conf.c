/* Questions that a loaded configuration answers about its nodes, partitions and switches. */
#include "conf/conf.h"

#include <string.h>

#include "base/buffer.h"
#include "conf/private.h"

int conf_find_node(const struct conf *conf, const char *name)
{
	return hostlist_find(conf->inner->node_names, name);
}

int conf_find_partition(const struct conf *conf, const char *name)
{
	for (uint32_t i = 0; i < conf->partition_count; i++) {
		const struct conf_partition *partition = &conf->partitions[i];

		if (name ? strcmp(partition->name, name) == 0 : partition->is_default)
			return (int)i;
	}
	return -ENOENT;
}

int conf_parse_nodes(const struct conf *conf, const char *expression, struct bitmap **nodes,
		     struct error *error)
{
	AUTO(hostlist) names = NULL;
	int result = hostlist_parse(expression, &names, error);

	if (result < 0)
		return result;
	AUTO(bitmap) found = bitmap_create(conf->node_count);
	uint32_t unknown = hostlist_mark(conf->inner->node_names, names, found);
	char name[HOST_NAME_SIZE];

	if (unknown < hostlist_count(names))
		return FAIL(error, ENOENT, "there is no node named %s",
			    hostlist_name(names, unknown, name));
	*nodes = TAKE(found);
	return 0;
}

char *conf_format_nodes(const struct conf *conf, const struct bitmap *nodes)
{
	AUTO(hostlist) names = hostlist_select(conf->inner->node_names, nodes);

	return hostlist_format(names);
}

const struct conf_switch *conf_switch_above(const struct conf_node *node, uint32_t level)
{
	const struct conf_switch *above = node->leaf_switch;

	while (above && above->parent && above->parent->level <= level)
		above = above->parent;
	return above;
}

char *conf_node_path(const struct conf_node *node, const char *pattern)
{
	struct buffer path = {0};

	if (!pattern)
		return NULL;
	for (; *pattern; pattern++) {
		if (pattern[0] == '%' && (pattern[1] == 'n' || pattern[1] == 'h'))
			buffer_append_text(&path, *++pattern == 'n' ? node->name : node->hostname);
		else
			buffer_append(&path, pattern, 1);
	}
	return buffer_take_text(&path);
}

char *conf_controller_path(const struct conf *conf, bool of_backup, const char *pattern)
{
	char *name = of_backup ? conf->backup_host : conf->controller_host;

	return conf_node_path(&(struct conf_node){.name = name, .hostname = name}, pattern);
}
