/* yhcontrol show nodes. */
#include "cli/control/control.h"
#include "cli/job/hosts.h"
#include "cli/table/record.h"
#include "cli/view/node_record.h"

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

static int choose_nodes(const struct node_view *view, const char *argument, bool all,
			struct rangeset *chosen, struct error *error)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];

	if (!argument) {
		for (uint32_t i = 0; i < view->node_count; i++)
			if (all || !is_hidden(view, i))
				rangeset_add(chosen, i);
		return 0;
	}

	int result = hosts_read(argument, &names, error);

	for (uint32_t i = 0; result == 0 && i < hostlist_count(names); i++) {
		int index = node_view_find(view, hostlist_name(names, i, name));

		if (index < 0)
			return FAIL(error, ENOENT, "Node %s not found", name);
		rangeset_add(chosen, index);
	}
	return result;
}

int control_show_nodes(const struct control_settings *settings, const char *argument,
		       struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	AUTO_NODE_VIEW struct node_view view = {0};
	AUTO_RANGESET struct rangeset chosen = {0};
	int result = contact_open(&contact, error);

	if (result == 0 && (result = node_view_fetch(&view, &contact, error)) < 0)
		error_prefix(error, "slurm_load_node error");
	if (result == 0)
		result = choose_nodes(&view, argument, settings->all, &chosen, error);
	if (result < 0)
		return result;

	AUTO_FREE struct node_record *records = xcalloc(rangeset_size(&chosen), sizeof(*records));
	size_t count = 0;

	RANGESET_FOR_EACH(index, &chosen)
		records[count++] = (struct node_record){&view, index};
	if (settings->json)
		print_all_as_json(&node_record_columns, ROWS(records, count), stdout);
	else
		print_records(&node_record_columns, ROWS(records, count), settings->one_line,
			      stdout);
	return 0;
}
