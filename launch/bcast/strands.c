/* Plants a broadcast's strands, and deals the chunks out to them. */
#include "launch/bcast/strands.h"

#include "fanout/shape.h"
#include "wire/proto/bcast.pb-c.h"

struct strands {
	struct strands_context context;
	struct tree *trees[2];
	unsigned count, turn;
	uint32_t *nodes; /* for each number that the strands use; NULL if they are no trees apart */
	uint32_t node_count;
};

static void on_room(void *owner)
{
	struct strands *strands = owner;

	strands->context.changed(strands->context.owner);
}

static void on_gathered(void *owner, const struct tree_gather *gather UNUSED)
{
	on_room(owner);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	struct strands *strands = owner;

	return directory_dial(strands->context.directory, node, stream);
}

/* In the tree's order, which keeps each switch's nodes together. Suspects come last. */
static char *line_up(struct strands *strands, const struct rangeset *nodes)
{
	const struct strands_context *context = &strands->context;
	AUTO(hostlist) names = hostlist_create();
	char name[HOST_NAME_SIZE];

	strands->nodes = xcalloc(rangeset_size(nodes), sizeof(*strands->nodes));
	for (int suspect = 0; suspect <= 1; suspect++) {
		for (uint32_t position = 0; position < context->plan.shape->size; position++) {
			uint32_t node = shape_node_at(context->plan.shape, position);

			if (!rangeset_contains(nodes, node) ||
			    rangeset_contains(context->suspects, node) != suspect)
				continue;
			strands->nodes[strands->node_count++] = node;
			hostlist_append(names,
					hostlist_name(tree_nodes(context->tree), node, name));
		}
	}
	return hostlist_format(names);
}

static void plant(struct strands *strands, const char *names, uint32_t width, Yh__Shape__Kind kind)
{
	static const struct tree_handlers handlers = {
		.dial = dial, .room = on_room, .gathered = on_gathered};
	struct tree_setup setup = strands->context.setup;
	struct tree_plan plan = strands->context.plan;
	Yh__Shape shape = shape_plain(strands->node_count, width);

	shape.has_kind = true;
	shape.kind = kind;
	setup.handlers = &handlers;
	setup.owner = strands;
	plan.nodes = names;
	plan.shape = &shape;
	plan.strand = strands->count + 1;
	plan.payload = (struct bytes){0};
	strands->trees[strands->count++] = tree_create_root(&setup, &plan);
}

struct strands *strands_create(const struct strands_context *context, struct course course,
			       const struct rangeset *nodes)
{
	struct strands *strands = NEW(struct strands);

	strands->context = *context;
	AUTO_FREE char *names = course.kind == COURSE_SHARED ? NULL : line_up(strands, nodes);

	if (course.kind == COURSE_SHARED) {
		strands->trees[strands->count++] = context->tree;
	} else if (course.kind == COURSE_SINGLE) {
		plant(strands, names, course.width, YH__SHAPE__KIND__PLAIN);
	} else {
		plant(strands, names, course.width, YH__SHAPE__KIND__FIRST_OF_PAIR);
		plant(strands, names, course.width, YH__SHAPE__KIND__SECOND_OF_PAIR);
	}
	for (unsigned i = 0; i < strands->count; i++)
		tree_set_window(strands->trees[i], BCAST_WINDOW / strands->count);
	return strands;
}

/* Strictly in turn: were one tree to take more than half, its nodes would send more than a link. */
bool strands_have_room(const struct strands *strands)
{
	return tree_has_room(strands->trees[strands->turn]);
}

void strands_send(struct strands *strands, struct bytes chunk)
{
	tree_broadcast(strands->trees[strands->turn], TREE_BULK, YH__BCAST_TAG__TAG_CHUNK, chunk);
	strands->turn = (strands->turn + 1) % strands->count;
}

size_t strands_backlog(const struct strands *strands)
{
	size_t backlog = 0;

	for (unsigned i = 0; i < strands->count; i++)
		backlog += tree_backlog(strands->trees[i]);
	return backlog;
}

void strands_tell_losses(const struct strands *strands, loss_sink *sink, void *owner)
{
	for (unsigned i = 0; strands->nodes && i < strands->count; i++) {
		const struct tree_gather *lost = tree_gather(strands->trees[i], TREE_LOST);

		for (size_t fact = 0; lost && fact < lost->fact_count; fact++) {
			AUTO_RANGESET struct rangeset nodes = {0};

			RANGESET_FOR_EACH(number, &lost->facts[fact].members)
				rangeset_add(&nodes, strands->nodes[number]);
			sink(owner, (const char *)lost->facts[fact].key.data, &nodes);
		}
	}
}
