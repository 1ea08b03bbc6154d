/* A tree's life, and the one place from which it sends what is due. */
#include <assert.h>

#include "fanout/tree/state.h"

bool tree_has_room(const struct tree *tree)
{
	return tree->is_root ? tree_backlog(tree) < tree->window
			     : tree->upward.weight_own < TREE_WINDOW;
}

void tree_set_window(struct tree *tree, size_t window)
{
	tree->window = window;
	tree->was_full |= !tree_has_room(tree);
	tree_wake(tree);
}

size_t tree_backlog(const struct tree *tree)
{
	return tree->lanes[TREE_BULK].queue.weight;
}

void tree_consume(struct tree *tree, size_t count)
{
	if (tree->is_root)
		upward_consume(tree, count);
	else
		tree->lanes[TREE_BULK].consumed += count;
	tree_wake(tree);
}

static void catch_up(void *owner)
{
	struct tree *tree = owner;

	/* Before any acknowledgement, which leaves them out: the parent must keep their records. */
	children_tell_departures(tree);
	downward_catch_up(tree);
	upward_catch_up(tree);
	gather_catch_up(tree);
	if (!tree->destroyed && tree->was_full && tree->setup.handlers->room &&
	    tree_has_room(tree)) {
		tree->was_full = false;
		tree->setup.handlers->room(tree->setup.owner);
	}
}

static struct tree *create(const struct tree_setup *setup, int64_t patience)
{
	struct tree *tree = NEW(struct tree);

	tree->setup = *setup;
	tree->catch_up = catch_up;
	tree->patience = tree->first_patience = patience;
	return tree;
}

struct tree *tree_create_root(const struct tree_setup *setup, const struct tree_plan *plan)
{
	struct tree *tree = create(setup, plan->patience);
	int parsed = hostlist_parse(plan->nodes, &tree->nodes, NULL);

	assert(parsed == 0 && shape_is_valid(plan->shape, hostlist_count(tree->nodes)));
	tree->is_root = tree->started = tree->closing = true;
	tree->expression = xstrdup(plan->nodes);
	tree->shape = message_copy(plan->shape);
	tree->subtree = (struct range){0, plan->shape->size};
	tree->transport = plan->transport;
	tree->strand = plan->strand;
	tree->window = TREE_WINDOW;
	buffer_append(&tree->payload, plan->payload.data, plan->payload.size);
	children_call(tree);
	return tree;
}

struct tree *tree_create_member(const struct tree_setup *setup, const Yh__Opening *opening,
				struct stream *parent, int64_t patience)
{
	struct tree *tree = create(setup, patience);

	tree->strand = opening->strand;
	parent_offer(tree, opening, parent);
	parent_await(tree, patience);
	return tree;
}

void tree_offer_parent(struct tree *tree, const Yh__Opening *opening, struct stream *parent)
{
	parent_offer(tree, opening, parent);
}

void tree_destroy(struct tree *tree)
{
	if (!tree)
		return;
	tree->destroyed = true;
	loop_undefer(tree->setup.loop, &tree->chore);
	children_release(tree);
	parent_release(tree);
	gather_release(tree);
	for (int i = 0; i < TREE_LANES; i++)
		queue_release(&tree->lanes[i].queue);
	queue_release(&tree->upward.queue);
	free(tree->upward.expected);
	buffer_release(&tree->payload);
	message_free(tree->shape);
	hostlist_destroy(tree->nodes);
	free(tree->expression);
	loop_free_later(tree->setup.loop, tree);
}

const struct hostlist *tree_nodes(const struct tree *tree)
{
	return tree->nodes;
}

char *tree_format_nodes(const struct tree *tree, const struct rangeset *nodes)
{
	AUTO(hostlist) chosen = hostlist_create();
	char name[HOST_NAME_SIZE];

	RANGESET_FOR_EACH(node, nodes)
		hostlist_append(chosen, hostlist_name(tree->nodes, node, name));
	return hostlist_format(chosen);
}

void tree_set_patience(struct tree *tree, int64_t patience)
{
	children_set_patience(tree, patience);
}

int64_t tree_long_patience(int64_t message_timeout, int64_t node_timeout)
{
	return node_timeout ? MAX(node_timeout, message_timeout) : INT32_MAX * SECOND;
}
