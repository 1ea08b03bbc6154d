/* yhcontrol show nodes and partitions. */
#include <string.h>

#include "cli/control/control.h"
#include "cli/info/columns.h"
#include "cli/job/hosts.h"
#include "cli/table/record.h"

static bool is_hidden(const struct node_view *view, uint32_t index)
{
	bool hidden = false;

	for (size_t i = 0; i < view->partition_count; i++) {
		if (!rangeset_contains(&view->partitions[i].nodes, index))
			continue;
		if (!view->partitions[i].facts->hidden)
			return false;
		hidden = true;
	}
	return hidden;
}

static int fetch(struct node_view *view, const char *wanted, struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	int result = contact_open(&contact, error);

	if (result == 0 && (result = node_view_fetch(view, &contact, wanted, error)) < 0)
		error_prefix(error, view->is_detailed ? "slurm_load_node error"
						      : "slurm_load_partitions error");
	return result;
}

static void print(const struct control_settings *settings, const struct column_set *set,
		  const struct node_rows *rows)
{
	if (settings->json)
		print_all_as_json(set, ROWS(rows->items, rows->count), stdout);
	else if (rows->count)
		print_records(set, ROWS(rows->items, rows->count), settings->one_line, stdout);
	else
		printf("No %s in the system\n", set->noun);
}

/* Leaves the first name that no node has in `missing`. */
static void find_nodes(const struct node_view *view, const struct hostlist *names,
		       struct rangeset *found, char missing[HOST_NAME_SIZE])
{
	char name[HOST_NAME_SIZE];

	for (uint32_t i = 0; i < hostlist_count(names); i++) {
		int index = node_view_find(view, hostlist_name(names, i, name));

		if (index >= 0)
			rangeset_add(found, index);
		else if (!*missing)
			hostlist_name(names, i, missing);
	}
}

int control_show_nodes(const struct control_settings *settings, const char *argument,
		       struct error *error)
{
	AUTO_NODE_VIEW struct node_view view = {.is_detailed = true};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	AUTO_RANGESET struct rangeset named = {0};
	AUTO(hostlist) names = NULL;
	char missing[HOST_NAME_SIZE] = "";
	int result =
		argument && strcmp(argument, "ALL") != 0 ? hosts_read(argument, &names, error) : 0;
	AUTO_FREE char *wanted = names ? hostlist_format(names) : NULL;

	if (result == 0)
		result = fetch(&view, wanted, error);
	if (result < 0)
		return result;
	if (names)
		find_nodes(&view, names, &named, missing);
	for (uint32_t i = 0; i < view.node_count; i++)
		if (names ? rangeset_contains(&named, i) : settings->all || !is_hidden(&view, i))
			node_rows_add_node(&rows, &view, i);
	if (rows.count || !*missing)
		print(settings, &node_record_columns, &rows);
	return *missing ? control_fail_not_found(settings, "Node", missing, error) : 0;
}

int control_show_partitions(const struct control_settings *settings, const char *argument,
			    struct error *error)
{
	AUTO_NODE_VIEW struct node_view view = {0};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	int result = fetch(&view, NULL, error);

	if (result < 0)
		return result;
	for (uint32_t i = 0; i < view.partition_count; i++) {
		const Yh__NodeList__Partition *partition = view.partitions[i].facts;

		if (argument ? !strcmp(argument, partition->name)
			     : settings->all || !partition->hidden)
			node_rows_add_partition(&rows, &view, i);
	}
	if (argument && !rows.count)
		return control_fail_not_found(settings, "Partition", argument, error);
	print(settings, &partition_record_columns, &rows);
	return 0;
}
