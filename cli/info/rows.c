/* Sorts nodes into rows, counts them, and puts the rows in order. */
#include "cli/info/rows.h"

#include <search.h>
#include <string.h>

void node_rows_release(struct node_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		rangeset_release(&rows->items[i].nodes);
	free(rows->items);
	*rows = (struct node_rows){0};
}

/* An entry of the tree that finds a row by what it shows. */
struct known_row {
	char *identity;
	size_t index;
};

struct merger {
	struct node_rows *rows;
	const struct format *format; /* NULL if rows do not merge */
	unsigned ignored;	     /* the traits of columns that part no rows */
	void *known;
};

static int compare_identities(const void *a, const void *b)
{
	return strcmp(((const struct known_row *)a)->identity,
		      ((const struct known_row *)b)->identity);
}

static void forget_row(void *entry)
{
	free(((struct known_row *)entry)->identity);
	free(entry);
}

static size_t append_row(struct node_rows *rows, const struct node_row *row)
{
	RESERVE(rows->items, rows->capacity, rows->count + 1);
	rows->items[rows->count] = *row;
	return rows->count++;
}

/* The index of the row that shows the same as `blank`, which becomes a row if none does. */
static size_t find_row(struct merger *merger, const struct node_row *blank)
{
	AUTO_BUFFER struct buffer identity = {0};

	if (!merger->format)
		return append_row(merger->rows, blank);
	format_identify_row(merger->format, blank, merger->ignored, &identity);

	struct known_row *entry = NEW(struct known_row);

	entry->identity = buffer_take_text(&identity);

	struct known_row **found = tsearch(entry, &merger->known, compare_identities);

	if (!found)
		abort(); /* out of memory */
	if (*found == entry)
		entry->index = append_row(merger->rows, blank);
	else
		forget_row(entry);
	return (*found)->index;
}

static void add_node(struct node_row *row, uint32_t index)
{
	const Yh__NodeList__Group *group = row->view->nodes[index].group;
	enum node_state state = node_state(group);
	bool takes_jobs = state < NODE_IN_MAINTENANCE;
	uint32_t spare_cpus = group->cpus - MIN(group->cpus, group->allocated_cpus);

	/* A node that is in two partitions may come twice. */
	if (!rangeset_add(&row->nodes, index))
		return;
	row->cpu_tally.allocated += group->allocated_cpus;
	row->cpu_tally.idle += takes_jobs ? spare_cpus : 0;
	row->cpu_tally.other += takes_jobs ? 0 : spare_cpus;
	if (state != NODE_DOWN && (group->allocated_cpus || group->completing))
		row->node_tally.allocated++;
	else
		++*(takes_jobs ? &row->node_tally.idle : &row->node_tally.other);
}

static void add_partition(struct merger *merger, const struct node_view *view, uint32_t partition,
			  const struct rangeset *chosen)
{
	struct node_row blank = {
		.view = view,
		.partition = view->partitions[partition].facts,
		.partition_index = partition,
	};
	size_t row = 0;

	RANGESET_FOR_EACH(index, &view->partitions[partition].nodes) {
		if (!rangeset_contains(chosen, index))
			continue;
		if (!merger->format || blank.group != view->nodes[index].group) {
			blank.group = view->nodes[index].group;
			row = find_row(merger, &blank);
		}
		add_node(&merger->rows->items[row], index);
	}
	if (!blank.group && merger->format &&
	    format_has_trait(merger->format, COLUMN_NAMES_PARTITION))
		find_row(merger, &blank);
}

static int compare_numbers(uint32_t a, uint32_t b)
{
	return (a > b) - (a < b);
}

static int compare_first_nodes(const struct node_row *a, const struct node_row *b)
{
	return compare_numbers(a->nodes.ranges[0].first, b->nodes.ranges[0].first);
}

static int compare_by_node(const void *first, const void *second)
{
	const struct node_row *a = first, *b = second;

	return compare_first_nodes(a, b) ?: compare_numbers(a->partition_index, b->partition_index);
}

/* A row with no nodes is its partition's only one, so the first comparison settles its place. */
static int compare_by_partition(const void *first, const void *second)
{
	const struct node_row *a = first, *b = second;

	if (a->partition_index != b->partition_index)
		return compare_numbers(a->partition_index, b->partition_index);
	return compare_numbers(node_state_rank(b->group), node_state_rank(a->group))
		       ?: compare_first_nodes(a, b);
}

int node_rows_make(struct node_rows *rows, const struct node_view *view,
		   const struct node_filter *filter, struct node_layout layout, struct error *error)
{
	struct merger merger = {
		.rows = rows,
		.format = layout.format,
		.ignored = COLUMN_SUMS_NODES | (layout.is_exact ? 0 : COLUMN_SPANS_NODES),
	};
	AUTO_RANGESET struct rangeset chosen = {0};
	int result = node_filter_select(filter, view, &chosen, error);

	if (result < 0)
		return result;
	for (uint32_t i = 0; i < view->partition_count; i++)
		if (node_filter_takes_partition(filter, view->partitions[i].facts))
			add_partition(&merger, view, i, &chosen);
	tdestroy(merger.known, forget_row);
	if (rows->count > 1)
		qsort(rows->items, rows->count, sizeof(*rows->items),
		      layout.format ? compare_by_partition : compare_by_node);
	return 0;
}

void node_rows_add_node(struct node_rows *rows, const struct node_view *view, uint32_t index)
{
	struct node_row row = {.view = view, .group = view->nodes[index].group};

	add_node(&row, index);
	append_row(rows, &row);
}

void node_rows_add_partition(struct node_rows *rows, const struct node_view *view, uint32_t index)
{
	struct node_row row = {.view = view, .partition = view->partitions[index].facts};

	RANGESET_FOR_EACH(node, &view->partitions[index].nodes)
		add_node(&row, node);
	append_row(rows, &row);
}
