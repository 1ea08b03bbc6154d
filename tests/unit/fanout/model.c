/* Model nodes, which check that each record comes once and in order. */
#include "tests/unit/fanout/model.h"

#include <string.h>

#include "fanout/memory.h"
#include "fanout/opening.h"
#include "fanout/shape.h"
#include "tests/unit/unit.h"

static const struct key key = {{1, 2, 3}};

/* A stream whose opening has yet to come. */
struct call {
	struct list_item item;
	struct model_node *node;
	struct opening_reader *reader;
};

/* A record starts with these, and is padded to the model's size. */
struct stamp {
	uint32_t source, number;
};

/* Wraps a stream's operations, to forget it when it closes. */
struct tracked {
	struct stream_ops ops;
	const struct stream_ops *inner;
	struct model_node *node;
	size_t place;
};

static void close_tracked(struct stream *stream)
{
	AUTO_FREE struct tracked *tracked = CONTAINER_OF(stream->ops, struct tracked, ops);

	tracked->node->streams[tracked->place] = NULL;
	tracked->inner->close(stream);
}

static void track(struct model_node *node, struct stream *stream)
{
	struct tracked *tracked = NEW(struct tracked);

	*tracked = (struct tracked){*stream->ops, stream->ops, node, node->stream_count};
	tracked->ops.close = close_tracked;
	stream->ops = &tracked->ops;
	RESERVE(node->streams, node->stream_capacity, node->stream_count + 1);
	node->streams[node->stream_count++] = stream;
	memory_pause(stream, node->paused);
}

static struct bytes stamped(const struct model *model, struct buffer *buffer, struct stamp stamp)
{
	size_t size = MAX(model->record_size, sizeof(stamp));
	uint8_t *data = memset(buffer_reserve(buffer, size), 0, size);

	return (struct bytes){memcpy(data, &stamp, sizeof(stamp)), size};
}

static struct stamp stamp_of(struct bytes bytes)
{
	struct stamp stamp;

	assert_true(bytes.size >= sizeof(stamp));
	memcpy(&stamp, bytes.data, sizeof(stamp));
	return stamp;
}

static void send_more(void *owner)
{
	struct model_node *node = owner;
	struct range self = {node->number, node->number + 1};
	AUTO_BUFFER struct buffer buffer = {0};

	while (node->sent < node->model->records_each && tree_has_room(node->tree))
		tree_send(
			node->tree, 0,
			stamped(node->model, &buffer, (struct stamp){node->number, node->sent++}));
	if (node->sent < node->model->records_each)
		return;
	tree_contribute(node->tree, MODEL_DONE, TREE_ORDERED,
			(struct bytes){(const uint8_t *)"ok", 2},
			&(struct rangeset){.ranges = &self, .count = 1});
	tree_finish(node->tree, MODEL_DONE, TREE_ORDERED);
}

static void on_started(void *owner, struct bytes payload)
{
	struct model_node *node = owner;

	assert_int_equal(payload.size, 5);
	assert_memory_equal(payload.data, "hello", 5);
	node->starts++;
	send_more(node);
}

static void on_node_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct model_node *node = owner;

	assert_int_equal(stamp_of(bytes).number, node->received[tag]++);
	if (tag == TREE_BULK && !node->model->nodes_stall)
		tree_consume(node->tree, 1);
}

static void on_ended(void *owner)
{
	struct model_node *node = owner;

	node->ended = true;
	tree_destroy(TAKE(node->tree));
}

static int node_dial(void *owner, const char *name, struct stream **stream);

static void on_opening(void *owner, struct stream *stream, const Yh__Opening *opening)
{
	static const struct tree_handlers handlers = {
		.dial = node_dial,
		.record = on_node_record,
		.room = send_more,
		.started = on_started,
		.ended = on_ended,
	};
	AUTO_FREE struct call *call = owner;
	struct model_node *node = call->node;

	list_remove(&node->model->calls, &call->item);
	if (!opening || node->dead || node->ended) {
		stream_close(stream);
		return;
	}
	struct tree_setup setup = {node->model->loop, key, opening->cipher, NULL, &handlers, node};

	assert_int_equal(opening_check(opening, &key, NULL), 0);
	if (node->tree)
		tree_offer_parent(node->tree, opening, stream);
	else
		node->tree = tree_create_member(&setup, opening, stream, MODEL_PATIENCE);
}

static void connect_to(struct model *model, const char *name, struct stream **stream)
{
	struct call *call = NEW(struct call);
	struct stream *called;

	call->node = &model->nodes[strtoul(name + 1, NULL, 10)];
	memory_connect(model->loop, MODEL_LATENCY, stream, &called);
	track(call->node, called);
	call->reader = opening_await(called, 100 * MODEL_PATIENCE, on_opening, call);
	list_append(&model->calls, &call->item);
}

static int node_dial(void *owner, const char *name, struct stream **stream)
{
	struct model_node *node = owner;

	if (node->paused) /* its timers run on, but must have no effect on others */
		return -EAGAIN;
	connect_to(node->model, name, stream);
	track(node, *stream);
	return 0;
}

static int root_dial(void *owner, const char *name, struct stream **stream)
{
	struct model *model = owner;

	model->root_calls++;
	connect_to(model, name, stream);
	return 0;
}

static void on_root_record(void *owner, uint32_t tag UNUSED, struct bytes bytes)
{
	struct model *model = owner;
	struct stamp stamp = stamp_of(bytes);

	assert_int_equal(stamp.number, model->nodes[stamp.source].arrived++);
	if (model->root_stalls)
		model->unconsumed++;
	else
		tree_consume(model->root, 1);
}

static void on_gathered(void *owner, const struct tree_gather *gather)
{
	struct model *model = owner;

	model->root_reports++;
	RANGESET_FOR_EACH(node, &gather->finished)
		assert_int_equal(model->nodes[node].arrived, model->records_each);
}

static void on_root_room(void *owner UNUSED)
{
}

struct model *model_create(uint32_t node_count)
{
	struct model *model = NEW(struct model);

	seal_init();
	model->loop = loop_create_simulated();
	model->node_count = node_count;
	model->nodes = xcalloc(node_count, sizeof(*model->nodes));
	for (uint32_t i = 0; i < node_count; i++)
		model->nodes[i] = (struct model_node){.model = model, .number = i};
	return model;
}

void model_start(struct model *model, uint32_t width)
{
	static const struct tree_handlers handlers = {
		.dial = root_dial,
		.record = on_root_record,
		.room = on_root_room,
		.gathered = on_gathered,
	};
	AUTO_FREE char *names = xasprintf("n[0-%u]", model->node_count - 1);
	struct tree_setup setup = {
		model->loop, key, YH__CIPHER__CIPHER_CHACHA20_POLY1305, NULL, &handlers, model,
	};
	Yh__Shape plain = shape_plain(model->node_count, width);
	struct tree_plan plan = {
		.nodes = names,
		.shape = model->shape ? model->shape : &plain,
		.patience = MODEL_PATIENCE,
		.transport = model->transport,
		.payload = {(const uint8_t *)"hello", 5},
	};

	model->root = tree_create_root(&setup, &plan);
	tree_expect(model->root, MODEL_DONE);
}

static void stop(void *loop)
{
	loop_stop(loop);
}

void model_run(struct model *model, int64_t time)
{
	struct loop_timer timer = {0};

	loop_timer_start(model->loop, &timer, time, stop, model->loop);
	loop_run(model->loop);
}

void model_broadcast(struct model *model, enum tree_lane lane, uint32_t number)
{
	AUTO_BUFFER struct buffer buffer = {0};

	tree_broadcast(model->root, lane, lane, stamped(model, &buffer, (struct stamp){0, number}));
}

void model_kill(struct model *model, uint32_t node)
{
	model->nodes[node].dead = true;
	tree_destroy(TAKE(model->nodes[node].tree));
}

void model_pause(struct model *model, uint32_t number, bool paused)
{
	struct model_node *node = &model->nodes[number];

	node->paused = paused;
	for (size_t i = 0; i < node->stream_count; i++) {
		if (node->streams[i])
			memory_pause(node->streams[i], paused);
	}
}

bool model_is_done(const struct model *model)
{
	return tree_gather(model->root, MODEL_DONE)->complete;
}

static void collect_lost(const struct model *model, struct rangeset *nodes)
{
	const struct tree_gather *lost = tree_gather(model->root, TREE_LOST);

	for (size_t i = 0; lost && i < lost->fact_count; i++)
		rangeset_add_set(nodes, &lost->facts[i].members);
}

char *model_lost(const struct model *model)
{
	AUTO_RANGESET struct rangeset nodes = {0};

	collect_lost(model, &nodes);
	return rangeset_format(&nodes);
}

bool model_has_lost(const struct model *model, uint32_t node)
{
	AUTO_RANGESET struct rangeset nodes = {0};

	collect_lost(model, &nodes);
	return rangeset_contains(&nodes, node);
}

void model_destroy(struct model *model)
{
	tree_destroy(model->root);
	LIST_FOR_EACH(struct call, call, &model->calls, item) {
		opening_reader_destroy(call->reader);
		free(call);
	}
	for (uint32_t i = 0; i < model->node_count; i++) {
		tree_destroy(model->nodes[i].tree);
		free(model->nodes[i].streams);
	}
	loop_destroy(model->loop);
	free(model->nodes);
	free(model);
}
