/* Copies the records of `yhcontrol show` into tables. */
#include <string.h>

#include "api/error.h"
#include "base/set/hostlist.h"
#include "cli/contact.h"
#include "cli/info/columns.h"
#include "cli/info/rows.h"
#include "cli/queue/job_record.h"

struct yhrm_table {
	struct strings keys;
	struct strings values; /* row by row; NULL where there is none */
};

static struct yhrm_table *tabulate(const struct column_set *set, const void *rows, size_t count,
				   size_t size)
{
	struct yhrm_table *table = NEW(struct yhrm_table);
	AUTO_CELL struct cell cell = {0};

	for (const struct column *column = set->columns; column->name; column++)
		strings_add(&table->keys, xstrdup(column->name));
	for (size_t i = 0; i < count; i++) {
		for (const struct column *column = set->columns; column->name; column++) {
			const char *text =
				column_read(column, (const char *)rows + i * size, &cell);

			strings_add(&table->values,
				    cell.kind == CELL_ABSENT ? NULL : xstrdup(text));
		}
	}
	return table;
}

static int query_jobs(struct contact *contact, const char *which, struct yhrm_table **table,
		      struct error *error)
{
	AUTO_JOB_FILTER struct job_filter filter = {0};
	AUTO_JOB_VIEW struct job_view view = {0};
	int result = (which ? job_names_parse(&filter.jobs, which, error) : 0)
			     ?: job_view_fetch(&view, contact, &filter, JOB_RECORD_PARTS, error);

	if (result == 0 && view.unknown)
		return FAIL(error, ENOENT, "Invalid job id specified");
	if (result == 0)
		*table = tabulate(&job_record_columns, view.rows, view.count, sizeof(*view.rows));
	return result;
}

static int query_nodes(struct contact *contact, const char *which, struct yhrm_table **table,
		       struct error *error)
{
	AUTO_NODE_VIEW struct node_view view = {.is_detailed = true};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	AUTO(hostlist) names = NULL;
	int result = (which ? hostlist_parse(which, &names, error) : 0)
			     ?: node_view_fetch(&view, contact, which, error);
	char name[HOST_NAME_SIZE];

	if (result < 0)
		return result;
	for (uint32_t i = 0; i < (names ? hostlist_count(names) : view.node_count); i++) {
		int index = names ? node_view_find(&view, hostlist_name(names, i, name)) : (int)i;

		if (index < 0)
			return FAIL(error, ENOENT, "Node %s not found", name);
		node_rows_add_node(&rows, &view, index);
	}
	*table = tabulate(&node_record_columns, rows.items, rows.count, sizeof(*rows.items));
	return 0;
}

static int query_partitions(struct contact *contact, const char *which, struct yhrm_table **table,
			    struct error *error)
{
	AUTO_NODE_VIEW struct node_view view = {0};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	int result = node_view_fetch(&view, contact, NULL, error);

	if (result < 0)
		return result;
	for (uint32_t i = 0; i < view.partition_count; i++)
		if (!which || strcmp(which, view.partitions[i].facts->name) == 0)
			node_rows_add_partition(&rows, &view, i);
	if (which && !rows.count)
		return FAIL(error, ENOENT, "Partition %s not found", which);
	*table = tabulate(&partition_record_columns, rows.items, rows.count, sizeof(*rows.items));
	return 0;
}

int yhrm_query(enum yhrm_subject subject, const char *which, struct yhrm_table **table)
{
	static typeof(query_jobs) *const queries[] = {[YHRM_JOBS] = query_jobs,
						      [YHRM_NODES] = query_nodes,
						      [YHRM_PARTITIONS] = query_partitions};
	AUTO_CONTACT struct contact contact = {0};
	struct error *error = api_begin();

	*table = NULL;
	if ((size_t)subject >= ARRAY_SIZE(queries))
		return FAIL(error, EINVAL, "This library knows no subject %d", subject);
	return contact_open(&contact, error) ?: queries[subject](&contact, which, table, error);
}

size_t yhrm_table_rows(const struct yhrm_table *table)
{
	return table->values.count / table->keys.count;
}

const char *const *yhrm_table_keys(const struct yhrm_table *table)
{
	return (const char *const *)table->keys.items;
}

const char *yhrm_table_get(const struct yhrm_table *table, size_t row, const char *key)
{
	for (size_t i = 0; row < yhrm_table_rows(table) && i < table->keys.count; i++)
		if (strcasecmp(table->keys.items[i], key) == 0)
			return table->values.items[row * table->keys.count + i];
	return NULL;
}

void yhrm_table_free(struct yhrm_table *table)
{
	if (!table)
		return;
	strings_release(&table->keys);
	strings_release(&table->values);
	free(table);
}
