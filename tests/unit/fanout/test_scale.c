/* What a launch costs the root as the tree grows, and the network on which that is modelled. */
#include "bench/simulation/launch.h"
#include "fanout/memory.h"
#include "tests/unit/unit.h"

enum { WIDTH = 16, LATENCY = 100, SIZE = 1000, BYTE_A_TICK = 1000000 };

static struct simulation_result launch(struct simulation simulation)
{
	struct simulation_result result;
	struct error error;

	simulation.tasks_per_node = 4;
	if (simulate_launch(&simulation, &result, &error) < 0)
		fail_msg("%s", error.text);
	return result;
}

TEST(bytes_at_the_root_do_not_grow_with_the_nodes)
{
	struct simulation_result few = launch((struct simulation){.nodes = 40, .width = WIDTH});
	struct simulation_result many = launch((struct simulation){.nodes = 4000, .width = WIDTH});
	uint64_t out = few.bytes_out - few.name_bytes;

	assert_int_equal(few.depth, 2);
	assert_int_equal(many.depth, 3);
	assert_int_equal(many.root_calls, WIDTH);
	assert_true(out > WIDTH * few.payload_bytes);
	/* For each child, six varints each way may have gained a byte. */
	assert_in_range(many.bytes_out - many.name_bytes, out, out + UINT64_C(6) * WIDTH);
	assert_in_range(many.bytes_in, few.bytes_in, few.bytes_in + UINT64_C(6) * WIDTH);
}

TEST(the_modelled_time_of_a_chain_is_the_sum_of_its_costs)
{
	struct simulation_result result = launch((struct simulation){
		.nodes = 3,
		.width = 1,
		.latency = LATENCY,
		.admit_cost = 700,
		.call_cost = 30,
		.task_cost = 2000,
	});

	assert_int_equal(result.reached, 3 * (30 + 3 * LATENCY) + 2 * 700);
	assert_int_equal(result.gathered, result.reached + 700 + 8000 + INT64_C(3) * LATENCY);
}

TEST(a_simulation_that_loses_nodes_fails)
{
	struct simulation slow = {
		.nodes = 3, .tasks_per_node = 1, .width = 1, .admit_cost = 20 * SECOND};
	struct simulation_result result;

	assert_true(simulate_launch(&slow, &result, NULL) < 0);
}

static void ignore(void *owner UNUSED)
{
}

/* Sends SIZE bytes on each of two streams at once, and returns when the last has come. */
static int64_t time_two(struct memory_host *from[2], struct memory_host *to[2])
{
	AUTO(loop) loop = loop_create_simulated();
	struct stream *callers[2], *called[2];

	for (int i = 0; i < 2; i++) {
		memory_call(loop, LATENCY, from[i], to[i], &callers[i], &called[i]);
		called[i]->readable = ignore;
		buffer_printf(&callers[i]->output, "%*s", SIZE, "");
		stream_flush(callers[i]);
	}
	loop_run(loop);
	for (int i = 0; i < 2; i++) {
		assert_int_equal(buffer_size(&called[i]->input), SIZE);
		stream_close(callers[i]);
		stream_close(called[i]);
	}
	return loop_now(loop);
}

#define HOST (&(struct memory_host){.rate = BYTE_A_TICK})
#define BOTH(first, second) ((struct memory_host *[]){first, second})

TEST(streams_share_a_link_in_each_direction)
{
	struct memory_host *sender = HOST, *receiver = HOST, *relay = HOST;

	assert_int_equal(time_two(BOTH(sender, sender), BOTH(HOST, HOST)), 3 * LATENCY + 2 * SIZE);
	assert_int_equal(time_two(BOTH(HOST, HOST), BOTH(receiver, receiver)),
			 3 * LATENCY + 2 * SIZE);
	assert_int_equal(time_two(BOTH(HOST, relay), BOTH(relay, HOST)), 3 * LATENCY + SIZE);
	assert_int_equal(sender->sent, 2 * SIZE);
	assert_int_equal(receiver->received, 2 * SIZE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_at_the_root_do_not_grow_with_the_nodes),
		cmocka_unit_test(the_modelled_time_of_a_chain_is_the_sum_of_its_costs),
		cmocka_unit_test(a_simulation_that_loses_nodes_fails),
		cmocka_unit_test(streams_share_a_link_in_each_direction),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
