/* Stands in for yhrun, yhd and the supervisors around the tree, and charges for their work. */
#include "bench/simulation/launch.h"

#include <string.h>

#include "bench/simulation/request.h"
#include "fanout/memory.h"
#include "fanout/opening.h"
#include "fanout/shape.h"
#include "fanout/tree.h"
#include "wire/message.h"
#include "wire/proto/step.pb-c.h"

#define PATIENCE (10 * SECOND)
#define TIME_LIMIT (600 * SECOND)
#define STARTED YH__STEP_GATHER__GATHER_STARTED
#define EXITED YH__STEP_GATHER__GATHER_EXITED

/* A node, or the root. */
struct host {
	struct world *world;
	struct memory_host machine;
	struct tree *tree;
	struct opening_reader *reader;
	struct loop_timer tasks;
	uint32_t depth, starts;
	bool was_called;
};

struct world {
	const struct simulation *simulation;
	struct simulation_result *result;
	struct loop *loop;
	struct simulated_request request;
	struct host root, *nodes;
};

static void stop(void *loop)
{
	loop_stop(loop);
}

/* It reports as a supervisor does. */
static void on_tasks_ended(void *owner)
{
	struct host *node = owner;
	uint32_t count = node->world->simulation->tasks_per_node;
	uint32_t first = tree_own_node(node->tree) * count;
	struct range ranks = {first, first + count};
	Yh__Outcome success = YH__OUTCOME__INIT;
	AUTO_BUFFER struct buffer key = {0};

	message_pack(&success, &key);
	tree_finish(node->tree, STARTED, TREE_LAZY);
	tree_contribute(node->tree, EXITED, TREE_ORDERED, buffer_bytes(&key),
			&(struct rangeset){.ranges = &ranks, .count = 1});
	tree_finish(node->tree, EXITED, TREE_ORDERED);
}

static void on_started(void *owner, struct bytes payload)
{
	struct host *node = owner;
	struct world *world = node->world;
	struct bytes sent = buffer_bytes(&world->request.payload);
	int64_t cost = world->simulation->tasks_per_node * world->simulation->task_cost;
	/* Beside the supervisor, so that the answers that it has yet to send need not wait. */
	int64_t delay = memory_work(world->loop, &node->machine, 0) + cost;

	node->starts += payload.size == sent.size && !memcmp(payload.data, sent.data, sent.size);
	world->result->reached = loop_now(world->loop);
	loop_timer_start(world->loop, &node->tasks, delay, on_tasks_ended, node);
}

static void on_ended(void *owner)
{
	struct host *node = owner;

	loop_timer_stop(node->world->loop, &node->tasks);
	tree_destroy(TAKE(node->tree));
}

static struct tree_setup setup_for(struct host *host, const struct tree_handlers *handlers)
{
	const struct world *world = host->world;

	return (struct tree_setup){
		.loop = world->loop,
		.key = world->request.key,
		.cipher = YH__CIPHER__CIPHER_CHACHA20_POLY1305,
		.credential = world->request.credential,
		.handlers = handlers,
		.owner = host,
	};
}

static int dial(void *owner, const char *name, struct stream **stream);

static void on_opening(void *owner, struct stream *stream, const Yh__Opening *opening)
{
	static const struct tree_handlers handlers = {
		.dial = dial,
		.started = on_started,
		.ended = on_ended,
	};
	struct host *node = owner;
	struct tree_setup setup = setup_for(node, &handlers);

	node->reader = NULL;
	if (!opening || opening_check(opening, &setup.key, NULL) < 0) {
		stream_close(stream);
		return;
	}
	memory_work(setup.loop, &node->machine, node->world->simulation->admit_cost);
	node->tree = tree_create_member(&setup, opening, stream, PATIENCE);
}

/* Nothing fails here, so a second call means that a parent's patience ran out: the node is lost. */
static int dial(void *owner, const char *name, struct stream **stream)
{
	struct host *parent = owner;
	struct world *world = parent->world;
	struct host *node = &world->nodes[strtoul(name + strlen("cn"), NULL, 10)];
	struct stream *called;

	if (node->was_called)
		return -EALREADY;
	node->was_called = true;
	node->depth = parent->depth + 1;
	world->result->depth = MAX(world->result->depth, node->depth);
	memory_work(world->loop, &parent->machine, world->simulation->call_cost);
	memory_call(world->loop, world->simulation->latency, &parent->machine, &node->machine,
		    stream, &called);
	node->reader = opening_await(called, PATIENCE, on_opening, node);
	return 0;
}

static int dial_from_root(void *owner, const char *name, struct stream **stream)
{
	struct world *world = ((struct host *)owner)->world;

	world->result->root_calls++;
	/* The callee's name, and the list of all: once in the credential, and once in Start. */
	world->result->name_bytes += strlen(name) + 2 * strlen(world->request.nodes);
	return dial(owner, name, stream);
}

static void on_gathered(void *owner, const struct tree_gather *gather)
{
	struct world *world = ((struct host *)owner)->world;

	if (gather->id != EXITED || !gather->complete)
		return;
	world->result->gathered = loop_now(world->loop);
	loop_stop(world->loop);
}

static void run(struct world *world)
{
	static const struct tree_handlers handlers = {
		.dial = dial_from_root,
		.gathered = on_gathered,
	};
	struct tree_setup setup = setup_for(&world->root, &handlers);
	Yh__Shape shape = shape_plain(world->simulation->nodes, world->simulation->width);
	struct tree_plan plan = {
		.nodes = world->request.nodes,
		.shape = &shape,
		.patience = PATIENCE,
		.payload = buffer_bytes(&world->request.payload),
	};
	struct loop_timer limit = {0};

	world->root.tree = tree_create_root(&setup, &plan);
	tree_expect(world->root.tree, EXITED);
	loop_timer_start(world->loop, &limit, TIME_LIMIT, stop, world->loop);
	loop_run(world->loop);
	loop_timer_stop(world->loop, &limit);
	world->result->payload_bytes = plan.payload.size;
	world->result->bytes_out = world->root.machine.sent;
	world->result->bytes_in = world->root.machine.received;
}

static int check(const struct world *world, struct error *error)
{
	const struct tree_gather *exits = tree_gather(world->root.tree, EXITED);
	uint32_t nodes = world->simulation->nodes, ended = 0;
	uint32_t tasks = nodes * world->simulation->tasks_per_node;

	for (uint32_t i = 0; i < nodes; i++)
		if (world->nodes[i].starts != 1)
			return FAIL(error, EPROTO, "cn%u had the request %u times", i,
				    world->nodes[i].starts);
	if (tree_gather(world->root.tree, TREE_LOST))
		return FAIL(error, ETIMEDOUT, "nodes were given up for lost");
	for (size_t i = 0; i < exits->fact_count; i++)
		ended += rangeset_size(&exits->facts[i].members);
	if (rangeset_size(&exits->finished) != nodes || ended != tasks)
		return FAIL(error, EPROTO, "the root heard the end of %u tasks of %u", ended,
			    tasks);
	return 0;
}

static void release_host(struct host *host)
{
	if (host->reader)
		opening_reader_destroy(host->reader);
	on_ended(host);
}

int simulate_launch(const struct simulation *simulation, struct simulation_result *result,
		    struct error *error)
{
	AUTO(loop) loop = loop_create_simulated();
	AUTO_FREE struct host *nodes = xcalloc(simulation->nodes, sizeof(*nodes));
	struct world world = {simulation, result, loop, .nodes = nodes};

	*result = (struct simulation_result){0};
	world.root = (struct host){.world = &world, .machine.rate = simulation->rate};
	for (uint32_t i = 0; i < simulation->nodes; i++)
		nodes[i] = world.root;
	seal_init();
	simulated_request_make(&world.request, simulation->nodes, simulation->tasks_per_node);
	run(&world);

	int verdict = check(&world, error);

	release_host(&world.root);
	for (uint32_t i = 0; i < simulation->nodes; i++)
		release_host(&nodes[i]);
	simulated_request_release(&world.request);
	return verdict;
}
