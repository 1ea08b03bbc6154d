/*
 * Draws a planned tree. Positions are in the order in which a drawing has them, parents first. To
 * keep it short, leaves side by side share a line, and a switch is named only where it is entered.
 */
#include "cli/diag/tree.h"

#include "base/set/hostlist.h"
#include "cli/table/json.h"
#include "cli/table/text.h"
#include "fanout/plan.h"
#include "fanout/shape.h"

/* A chain of thousands would otherwise be mostly blanks. */
enum { DEEPEST_INDENT = 32 };

/* What stands at a position. */
struct row {
	const struct row *parent; /* NULL for the root */
	uint32_t node, depth;
	bool is_leaf, is_last;		 /* among its parent's children */
	const char *switch_name, *doubt; /* or NULL */
};

struct drawing {
	struct hostlist *names;
	struct row *rows;
	uint32_t count, width, depth;
};

/* The text for each node, for the caller to free. NULL if the labels are malformed. */
static const char **spread_labels(Yh__PlannedTree__Label *const *labels, size_t label_count,
				  uint32_t node_count)
{
	AUTO_FREE const char **texts = xcalloc(node_count, sizeof(*texts));
	struct rangeset nodes;

	for (size_t i = 0; i < label_count; i++) {
		if (rangeset_view(&nodes, labels[i]->nodes, labels[i]->n_nodes, node_count) < 0)
			return NULL;
		RANGESET_FOR_EACH(node, &nodes)
			texts[node] = labels[i]->text;
	}
	return TAKE(texts);
}

static void link_rows(struct drawing *drawing, const Yh__Shape *shape)
{
	AUTO_FREE struct plan_place *places = plan_places(shape);
	const struct row *parent = NULL;

	for (uint32_t i = 0; i < shape->size; i++) {
		while (parent && parent->depth >= places[i].depth)
			parent = parent->parent;
		drawing->rows[i] = (struct row){
			.parent = parent,
			.node = shape_node_at(shape, i),
			.depth = places[i].depth,
			.is_leaf = places[i].end == i + 1,
			.is_last = places[i].end ==
				   (parent ? places[parent - drawing->rows].end : shape->size),
		};
		parent = &drawing->rows[i];
		drawing->depth = MAX(drawing->depth, places[i].depth);
	}
}

static int lay_out(struct drawing *drawing, const Yh__PlannedTree *planned)
{
	const Yh__Shape *shape = planned->shape;

	if (hostlist_parse(planned->nodes, &drawing->names, NULL) < 0 ||
	    !shape_is_valid(shape, hostlist_count(drawing->names)))
		return -EPROTO;
	AUTO_FREE const char **switches =
		spread_labels(planned->switches, planned->n_switches, shape->size);
	AUTO_FREE const char **doubts =
		spread_labels(planned->suspects, planned->n_suspects, shape->size);

	if (!switches || !doubts)
		return -EPROTO;
	drawing->rows = xcalloc(shape->size, sizeof(*drawing->rows));
	drawing->count = shape->size;
	drawing->width = shape->width;
	link_rows(drawing, shape);
	for (struct row *row = drawing->rows; row < drawing->rows + shape->size; row++) {
		row->switch_name = switches[row->node];
		row->doubt = doubts[row->node];
	}
	return 0;
}

static bool share_a_line(const struct row *a, const struct row *b)
{
	return a->is_leaf && b->is_leaf && a->parent == b->parent &&
	       a->switch_name == b->switch_name && a->doubt == b->doubt;
}

static void append_marks(struct buffer *line, const struct row *row)
{
	if (row->switch_name != (row->parent ? row->parent->switch_name : NULL)) {
		buffer_append_text(line, row->switch_name ? "  on " : "  on no switch");
		text_append_printable(line, row->switch_name ?: "", SIZE_MAX);
	}
	if (row->doubt)
		buffer_printf(line, "  (%s)", row->doubt);
}

/* Draws the line that starts with `first`, and returns its last row. */
static const struct row *draw_line(const struct drawing *drawing, const struct row *first,
				   const bool *is_open)
{
	AUTO(hostlist) names = hostlist_create();
	AUTO_BUFFER struct buffer line = {0};
	const struct row *last = first;
	char name[HOST_NAME_SIZE];

	hostlist_append(names, hostlist_name(drawing->names, first->node, name));
	while (!last->is_last && share_a_line(first, last + 1))
		hostlist_append(names, hostlist_name(drawing->names, (++last)->node, name));
	hostlist_sort_unique(names);
	AUTO_FREE char *expression = hostlist_format(names);

	for (uint32_t depth = 1; depth < MIN(first->depth, (uint32_t)DEEPEST_INDENT); depth++)
		buffer_append_text(&line, is_open[depth] ? "│  " : "   ");
	buffer_printf(&line, "%s %s", last->is_last ? "└─" : "├─", expression);
	append_marks(&line, first);
	puts(buffer_text(&line));
	return last;
}

static void draw(const struct drawing *drawing)
{
	/* For each depth, whether the line's ancestor there has siblings yet to come. */
	AUTO_FREE bool *is_open = xcalloc(drawing->depth + 1, sizeof(*is_open));

	printf("%u node%s, width %u, depth %u\nyhrun\n", drawing->count, plural(drawing->count),
	       drawing->width, drawing->depth);
	for (const struct row *row = drawing->rows; row < drawing->rows + drawing->count; row++) {
		row = draw_line(drawing, row, is_open);
		is_open[row->depth] = !row->is_last;
	}
}

static json_t *name_as_json(const struct drawing *drawing, const struct row *row)
{
	char name[HOST_NAME_SIZE];

	return json_from_text(row ? hostlist_name(drawing->names, row->node, name) : NULL);
}

static void print_json(const struct drawing *drawing)
{
	json_t *nodes = json_array();

	for (const struct row *row = drawing->rows; row < drawing->rows + drawing->count; row++)
		json_array_append_new(
			nodes, json_pack("{so so si so so}", "name", name_as_json(drawing, row),
					 "parent", name_as_json(drawing, row->parent), "depth",
					 row->depth, "switch", json_from_text(row->switch_name),
					 "suspect", json_from_text(row->doubt)));
	json_print(json_pack("{si si so}", "width", drawing->width, "depth", drawing->depth,
			     "nodes", nodes));
}

int planned_tree_print(const Yh__PlannedTree *planned, bool as_json, struct error *error)
{
	struct drawing drawing = {0};
	int result = lay_out(&drawing, planned);

	if (result == 0)
		(as_json ? print_json : draw)(&drawing);
	hostlist_destroy(drawing.names);
	free(drawing.rows);
	return result < 0 ? FAIL(error, EPROTO, "the controller's answer is malformed") : 0;
}
