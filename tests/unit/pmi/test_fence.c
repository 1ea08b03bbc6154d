/* Values travel between nodes through a fence. */
#include "pmi/limits.h"
#include "tests/unit/pmi/node.h"
#include "tests/unit/unit.h"

#define PUT_REPLY "cmd=put_result rc=0 msg=success\n"

/* Both tasks of a PMI-1 node. */
static void enter_fence(struct node *node)
{
	assert_exchange(node, 0, "cmd=barrier_in\n", "");
	assert_exchange(node, 1, "cmd=barrier_in\n", "");
}

static void leave_fence(struct node *node)
{
	pmi_server_release(node->server);
	assert_replied(node, 0, "cmd=barrier_out rc=0\n");
	assert_replied(node, 1, "cmd=barrier_out rc=0\n");
}

static void learn_from(struct node *node, const struct node *source)
{
	assert_int_equal(pmi_server_learn(node->server, buffer_bytes(&source->pieces)), 0);
}

TEST(nothing_is_published_until_every_task_has_arrived)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "cmd=put key=k value=v\n", PUT_REPLY);
	assert_exchange(node, 0, "cmd=barrier_in\n", "");
	assert_int_equal(node->arrivals, 1);
	assert_int_equal(node->piece_count + node->ready_count, 0);

	assert_exchange(node, 1, "cmd=barrier_in\n", "");
	assert_int_equal(node->arrivals, 2);
	assert_int_equal(node->piece_count, 1);
	assert_int_equal(node->ready_count, 1);
	leave_fence(node);
}

TEST(a_fence_with_nothing_new_is_ready_without_a_piece)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "cmd=put key=k value=v\n", PUT_REPLY);
	enter_fence(node);
	learn_from(node, node);
	leave_fence(node);
	enter_fence(node);
	assert_int_equal(node->piece_count, 1);
	assert_int_equal(node->ready_count, 2);
	leave_fence(node);
}

TEST(the_two_protocols_read_each_others_values)
{
	AUTO(node) old = node_create_speaking(0, 1);
	AUTO(node) new = node_create_speaking(1, 2);

	assert_exchange(old, 0, "cmd=put key=a value=x;y\n", PUT_REPLY);
	assert_frame_exchange(new, 0, "cmd=kvs-put;key=b;value=z;", "cmd=kvs-put-response;rc=0;");
	assert_frame_exchange(new, 0, "cmd=kvs-put;key=c;value=\n;", "cmd=kvs-put-response;rc=0;");
	enter_fence(old);
	assert_int_equal(node_write_frame(new, 0, "cmd=kvs-fence;"), 0);
	assert_int_equal(node_write_frame(new, 1, "cmd=kvs-fence;"), 0);
	learn_from(old, new);
	learn_from(new, old);
	leave_fence(old);
	pmi_server_release(new->server);
	assert_replied_frame(new, 1, "cmd=kvs-fence-response;rc=0;");

	assert_frame_exchange(new, 1, "cmd=kvs-get;key=a;",
			      "cmd=kvs-get-response;found=TRUE;value=x;;y;rc=0;");
	assert_exchange(old, 1, "cmd=get key=b\n", "cmd=get_result rc=0 msg=success value=z\n");
	assert_exchange(old, 1, "cmd=get key=c\n",
			"cmd=get_result rc=-1 msg=value_holds_a_newline\n");
}

TEST(many_values_travel_in_several_pieces)
{
	enum { COUNT = 200 };
	AUTO(node) source = node_create_speaking(0, 1);
	AUTO(node) reader = node_create_speaking(1, 1);
	AUTO_FREE char *filler = repeat_letter('v', PMI_VALUE_LIMIT - 3);

	for (int i = 0; i < COUNT; i++) {
		AUTO_FREE char *put = xasprintf("cmd=put key=%d value=%d%s\n", i, i, filler);

		assert_exchange(source, i % 2, put, PUT_REPLY);
	}
	enter_fence(source);
	assert_int_equal(source->piece_count, 4);
	learn_from(reader, source);
	for (int i = 0; i < COUNT; i++) {
		AUTO_FREE char *get = xasprintf("cmd=get key=%d\n", i);
		AUTO_FREE char *reply =
			xasprintf("cmd=get_result rc=0 msg=success value=%d%s\n", i, filler);

		assert_exchange(reader, 0, get, reply);
	}
}

TEST(a_task_in_the_fence_can_neither_enter_again_nor_finalise)
{
	AUTO(node) node = node_create_speaking(2, 1);

	enter_fence(node);
	assert_refused(node, node_write(node, 0, "cmd=barrier_in\n"), "already in one");
	assert_refused(node, node_write(node, 1, "cmd=finalize\n"), "while in a fence");
	assert_int_equal(node->ready_count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_published_until_every_task_has_arrived),
		cmocka_unit_test(a_fence_with_nothing_new_is_ready_without_a_piece),
		cmocka_unit_test(the_two_protocols_read_each_others_values),
		cmocka_unit_test(many_values_travel_in_several_pieces),
		cmocka_unit_test(a_task_in_the_fence_can_neither_enter_again_nor_finalise),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
