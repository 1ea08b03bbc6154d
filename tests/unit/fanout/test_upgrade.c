/*
 * Moving a tree's links to verbs. This file stands in for fanout/verbs/ with in-memory streams, so
 * that it can choose which of a link's two paths is the faster, and make any stage fail.
 */
#include "fanout/memory.h"
#include "fanout/verbs/device.h"
#include "fanout/verbs/stream.h"
#include "tests/unit/fanout/model.h"
#include "tests/unit/unit.h"

enum fault { NO_FAULT, NO_DEVICE, NO_LISTENING, NO_DIALLING, REJECTION, SILENCE, FAULTS };
enum { MOST_CONNECTIONS = 256 };

/* The caller's end. A connection's port is its place in the fabric. */
struct connection {
	struct stream_ops ops;
	const struct stream_ops *inner;
	struct stream *stream; /* NULL once closed */
	loop_callback *connected;
	enum fault fault;
	struct loop_timer outcome;
};

static struct fabric {
	int64_t latency;
	enum fault fault;
	uint32_t spared; /* connections that are made before the fault begins */
	uint32_t faulty; /* and those that it then spoils */
	struct connection connections[MOST_CONNECTIONS];
	uint32_t count, connected;
	size_t bytes_down;
} fabric;

static struct connection *connection_of(const struct stream *stream)
{
	return CONTAINER_OF(stream->ops, struct connection, ops);
}

static void flush_counting(struct stream *stream)
{
	fabric.bytes_down += buffer_size(&stream->output);
	connection_of(stream)->inner->flush(stream);
}

static void close_connection(struct stream *stream)
{
	struct connection *connection = connection_of(stream);

	loop_timer_stop(stream->loop, &connection->outcome);
	connection->inner->close(TAKE(connection->stream));
}

static void ignore_end(void *owner UNUSED, int error UNUSED)
{
}

int verbs_find_device(struct error *error)
{
	return fabric.fault == NO_DEVICE ? FAIL(error, ENODEV, "no device") : 0;
}

int verbs_listen(const struct stream *socket, uint32_t peers UNUSED,
		 struct verbs_rendezvous *rendezvous, struct stream **stream, struct error *error)
{
	uint32_t port = fabric.count++;

	assert_true(port < MOST_CONNECTIONS);
	struct connection *connection = &fabric.connections[port];

	if (port >= fabric.spared && port - fabric.spared < fabric.faulty)
		connection->fault = fabric.fault;
	if (connection->fault == NO_LISTENING)
		return FAIL(error, ENOMEM, "cannot listen");
	memory_connect(socket->loop, fabric.latency, &connection->stream, stream);
	connection->ops = (struct stream_ops){.flush = flush_counting, .close = close_connection};
	connection->inner = connection->stream->ops;
	connection->stream->ops = &connection->ops;
	connection->stream->end = ignore_end;
	*rendezvous = (struct verbs_rendezvous){.port = port};
	return 0;
}

static void on_outcome(void *owner)
{
	struct connection *connection = owner;
	struct stream *stream = connection->stream;

	if (connection->fault == REJECTION) {
		stream->end(stream->owner, -ECONNABORTED);
	} else {
		fabric.connected++;
		connection->connected(stream->owner);
	}
}

int verbs_dial(struct loop *loop, const struct verbs_rendezvous *rendezvous, uint32_t peers UNUSED,
	       loop_callback *connected, struct stream **stream, struct error *error)
{
	struct connection *connection = &fabric.connections[rendezvous->port];

	if (connection->fault == NO_DIALLING)
		return FAIL(error, EHOSTUNREACH, "cannot dial");
	connection->connected = connected;
	if (connection->fault != SILENCE)
		loop_timer_start(loop, &connection->outcome, 2 * fabric.latency, on_outcome,
				 connection);
	*stream = connection->stream;
	return 0;
}

void verbs_collect(struct stream *stream UNUSED)
{
}

const char *verbs_failure(const struct stream *stream UNUSED)
{
	return "it broke";
}

static struct model *create(uint32_t node_count, Yh__Transport transport)
{
	struct model *model = model_create(node_count);

	fabric = (struct fabric){.latency = MODEL_LATENCY / 10};
	model->transport = transport;
	return model;
}

static void destroy(struct model *model)
{
	for (uint32_t i = 0; i < fabric.count; i++) {
		if (!fabric.connections[i].connected)
			stream_close(fabric.connections[i].stream);
	}
	model_destroy(model);
}

/* In small steps, so that records are on their way at every stage of an upgrade. */
static void stream_down(struct model *model, uint32_t count)
{
	for (uint32_t number = 0; number < count; number++) {
		model_broadcast(model, TREE_BULK, number);
		model_run(model, MODEL_LATENCY / 4);
	}
}

/* The model checks that each record comes once and in order. */
static void assert_living_are_served(const struct model *model, uint32_t broadcasts)
{
	assert_true(model_is_done(model));
	for (uint32_t number = 0; number < model->node_count; number++) {
		const struct model_node *node = &model->nodes[number];

		assert_int_equal(model_has_lost(model, number), node->dead);
		if (node->dead)
			continue;
		assert_int_equal(node->starts, 1);
		assert_false(node->ended);
		assert_int_equal(node->arrived, model->records_each);
		assert_int_equal(node->received[TREE_BULK], broadcasts);
	}
}

TEST(auto_leaves_a_link_with_little_data_alone)
{
	struct model *model = create(6, YH__TRANSPORT__TRANSPORT_AUTO);

	model->records_each = 50;
	model_start(model, 2);
	stream_down(model, 50);
	model_run(model, MODEL_PATIENCE);
	assert_living_are_served(model, 50);
	assert_int_equal(fabric.count, 0);
	destroy(model);
}

TEST(auto_moves_a_stream_going_down_whichever_path_is_faster)
{
	for (int64_t latency = MODEL_LATENCY / 10; latency < 5 * MODEL_LATENCY; latency *= 5) {
		struct model *model = create(4, YH__TRANSPORT__TRANSPORT_AUTO);

		fabric.latency = latency;
		model->record_size = 16 * KIB;
		model_start(model, 2);
		stream_down(model, 200);
		model_run(model, SECOND);
		assert_living_are_served(model, 200);
		assert_int_equal(fabric.connected, 4);
		assert_true(fabric.bytes_down > 4 * MIB);
		destroy(model);
	}
}

TEST(auto_moves_a_stream_going_up)
{
	struct model *model = create(4, YH__TRANSPORT__TRANSPORT_AUTO);

	model->record_size = 16 * KIB;
	model->records_each = 200;
	model_start(model, 2);
	model_run(model, SECOND);
	assert_living_are_served(model, 0);
	assert_int_equal(fabric.connected, 4);
	destroy(model);
}

TEST(auto_stays_on_the_socket_after_any_failure_and_tries_only_once)
{
	for (enum fault fault = NO_DEVICE; fault < FAULTS; fault++) {
		struct model *model = create(2, YH__TRANSPORT__TRANSPORT_AUTO);

		fabric.fault = fault;
		fabric.faulty = MOST_CONNECTIONS;
		model->record_size = 16 * KIB;
		model_start(model, 1);
		stream_down(model, 200);
		model_run(model, 2 * MODEL_PATIENCE);
		assert_living_are_served(model, 200);
		assert_int_equal(fabric.count, fault == NO_DEVICE ? 0 : 2);
		assert_int_equal(fabric.bytes_down, 0);
		destroy(model);
	}
}

TEST(verbs_loses_a_node_that_it_cannot_reach_unstarted_and_starts_those_below)
{
	static const char *const causes[] = {
		[NO_LISTENING] = "it cannot use verbs: cannot listen",
		[NO_DIALLING] = "its parent cannot reach it by verbs: cannot dial",
		[REJECTION] = "its parent cannot reach it by verbs: it broke",
		[SILENCE] = "its parent cannot reach it by verbs: no connection was made in time",
	};

	for (enum fault fault = NO_LISTENING; fault < FAULTS; fault++) {
		struct model *model = create(4, YH__TRANSPORT__TRANSPORT_VERBS);

		fabric.fault = fault;
		fabric.spared = fabric.faulty = 1;
		model_start(model, 1);
		model_run(model, MODEL_PATIENCE);
		assert_int_equal(model->nodes[1].starts, 0);
		assert_true(model->nodes[1].ended);
		assert_string_equal(tree_gather(model->root, TREE_LOST)->facts[0].key.data,
				    causes[fault]);
		model->nodes[1].dead = true;
		assert_living_are_served(model, 0);
		destroy(model);
	}
}

TEST(a_connection_that_breaks_loses_its_child_and_no_other)
{
	struct model *model = create(3, YH__TRANSPORT__TRANSPORT_VERBS);

	model_start(model, 1);
	model_run(model, SECOND);
	struct stream *second = fabric.connections[1].stream;

	second->end(second->owner, -ECOMM);
	stream_down(model, 5);
	model_run(model, SECOND);
	assert_true(model->nodes[1].ended);
	assert_string_equal(tree_gather(model->root, TREE_LOST)->facts[0].key.data, "it broke");
	model->nodes[1].dead = true;
	assert_living_are_served(model, 5);
	destroy(model);
}

TEST(closing_the_root_ends_every_member_at_any_stage_of_its_upgrade)
{
	for (int64_t time = 0; time < 20 * MODEL_LATENCY; time += MODEL_LATENCY / 2) {
		struct model *model = create(6, YH__TRANSPORT__TRANSPORT_VERBS);

		model_start(model, 2);
		model_run(model, time);
		tree_destroy(TAKE(model->root));
		model_run(model, 3 * MODEL_PATIENCE);
		for (uint32_t node = 0; node < model->node_count; node++)
			assert_null(model->nodes[node].tree);
		destroy(model);
	}
}

static void run_with_faults(uint64_t seed)
{
	struct model *model = create(2 + test_random(&seed, 14), YH__TRANSPORT__TRANSPORT_VERBS);
	uint32_t slow = test_random(&seed, model->node_count), rounds = 12;

	fabric.latency = 1 + test_random(&seed, 3 * MODEL_LATENCY);
	model->records_each = test_random(&seed, 30);
	model_pause(model, slow, true);
	model_start(model, 1 + test_random(&seed, 3));
	for (uint32_t round = 0; round < rounds; round++) {
		model_broadcast(model, TREE_BULK, round);
		if (!test_random(&seed, 3))
			model_kill(model, test_random(&seed, model->node_count));
		model_run(model, round == 5 ? MODEL_PATIENCE / 5 - 2 * MODEL_LATENCY
					    : test_random(&seed, 6 * MODEL_LATENCY));
		if (round == 8)
			model_pause(model, slow, false);
	}
	model_run(model, MODEL_PATIENCE);
	assert_living_are_served(model, rounds);
	destroy(model);
}

TEST(under_random_faults_adoption_over_verbs_misses_and_repeats_nothing)
{
	const char *wanted = getenv("YH_SEEDS");

	for (uint64_t seed = 0; seed < (wanted ? strtoull(wanted, NULL, 10) : 200); seed++)
		run_with_faults(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(auto_leaves_a_link_with_little_data_alone),
		cmocka_unit_test(auto_moves_a_stream_going_down_whichever_path_is_faster),
		cmocka_unit_test(auto_moves_a_stream_going_up),
		cmocka_unit_test(auto_stays_on_the_socket_after_any_failure_and_tries_only_once),
		cmocka_unit_test(
			verbs_loses_a_node_that_it_cannot_reach_unstarted_and_starts_those_below),
		cmocka_unit_test(a_connection_that_breaks_loses_its_child_and_no_other),
		cmocka_unit_test(closing_the_root_ends_every_member_at_any_stage_of_its_upgrade),
		cmocka_unit_test(
			under_random_faults_adoption_over_verbs_misses_and_repeats_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
