/* A task's stream may arrive in any parts, may be no PMI at all, and may pass a limit. */
#include <string.h>

#include "pmi/limits.h"
#include "tests/unit/pmi/node.h"
#include "tests/unit/unit.h"

/* Every form of request, and a change of protocol in both directions. */
static const char conversation[] = "cmd=init pmi_version=2 pmi_subversion=0\n"
				   "29    cmd=kvs-put;key=k;value=v;;w;"
				   "41    cmd=info-getnodeattr;key=later;wait=TRUE;"
				   "39    cmd=info-putnodeattr;key=later;value=1;"
				   "13    cmd=finalize;"
				   "cmd=init pmi_version=1 pmi_subversion=1\n"
				   "mcmd=spawn\nnprocs=1\nendcmd\n"
				   "cmd=get kvsname=yhrm.7.3 key=k\n"
				   "cmd=barrier_in\n";

struct refusal {
	const char *text, *cause;
};

TEST(replies_do_not_depend_on_how_the_stream_is_cut)
{
	AUTO(node) whole = node_create(0);
	size_t size = strlen(conversation);

	assert_int_equal(node_write(whole, 0, conversation), 0);
	assert_non_null(strstr(buffer_text(&whole->replies[0]), "msg=success value=v;w\n"));
	for (size_t part = 1; part < size; part++) {
		AUTO(node) node = node_create(0);

		for (size_t done = 0; done < size; done += part) {
			AUTO_FREE char *text = xstrndup(conversation + done, part);

			assert_int_equal(node_write(node, 0, text), 0);
		}
		assert_replied(node, 0, buffer_text(&whole->replies[0]));
		assert_int_equal(node->arrivals, 1);
	}
}

TEST(a_damaged_stream_is_served_or_refused_with_a_cause)
{
	static const char replacements[] = "\0\n ;=-09c\xff";
	uint64_t seed = 1;
	unsigned refusals = 0;

	for (int round = 0; round < 5000; round++) {
		AUTO(node) node = node_create(0);
		AUTO_FREE uint8_t *text = xmemdup(conversation, sizeof(conversation));
		struct bytes bytes = {text, sizeof(conversation) - 1};

		for (int i = 0; i <= round % 3; i++)
			text[test_random(&seed, bytes.size)] =
				replacements[test_random(&seed, sizeof(replacements) - 1)];
		int result = pmi_server_input(node->server, 0, bytes, &node->error);

		if (result != 0) {
			assert_refused(node, result, "PMI");
			refusals++;
		}
	}
	assert_in_range(refusals, 1, 4999);
}

TEST(lines_that_are_not_pmi_are_refused)
{
	static const struct refusal refusals[] = {
		{"hello, world\n", "NAME=VALUE"},
		{"\n", "NAME=VALUE"},
		{"cmd=get =k\n", "NAME=VALUE"},
		{"key=k\n", "names no command"},
		{"cmd=dance\n", "'dance' is not a PMI-1 command"},
		{"cmd=get\n", "has no key"},
		{"cmd=put key=k\n", "has no value"},
		{"cmd=put key= value=v\n", "not 0 and 1"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		AUTO(node) node = node_create_speaking(0, 1);

		assert_refused(node, node_write(node, 0, refusals[i].text), refusals[i].cause);
		assert_replied(node, 0, "");
	}
}

TEST(frames_that_are_not_pmi_are_refused)
{
	static const struct refusal refusals[] = {
		{"cmd=finalize;", "its length"},
		{"      ", "its length"},
		{"-1    ", "its length"},
		{"1 2   ", "its length"},
		{"65537 ", "longer than 65536"},
		{"0     ", "names no command"},
		{"12    cmd=finalize", "NAME=VALUE"},
		{"14    cmd=finalize;;", "NAME=VALUE"},
		{"12    cmd=kvs-get;", "has no key"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		AUTO(node) node = node_create_speaking(0, 2);

		assert_refused(node, node_write(node, 0, refusals[i].text), refusals[i].cause);
		assert_replied(node, 0, "");
	}
}

TEST(a_request_before_init_is_refused)
{
	AUTO(node) node = node_create(0);

	assert_refused(node, node_write(node, 0, "cmd=barrier_in\n"), "before 'init'");
	assert_int_equal(node->arrivals, 0);
}

TEST(a_line_without_end_is_refused_at_the_limit)
{
	AUTO(node) node = node_create(0);
	AUTO_FREE char *text = repeat_letter('x', PMI_MESSAGE_LIMIT - 1);

	assert_int_equal(node_write(node, 0, text), 0);
	assert_refused(node, node_write(node, 0, "x"), "longer than 65536");
}

static int put_sized(struct node *node, size_t number, size_t key_length, size_t value_length)
{
	AUTO_FREE char *put = xasprintf("cmd=put key=%0*zu value=%0*d\n", (int)key_length, number,
					(int)value_length, 0);

	return node_write(node, 0, put);
}

TEST(keys_and_values_may_reach_their_limits_but_not_pass_them)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_int_equal(put_sized(node, 0, PMI_KEY_LIMIT, PMI_VALUE_LIMIT), 0);
	assert_refused(node, put_sized(node, 0, PMI_KEY_LIMIT + 1, 1), "not 65 and 1");
	assert_refused(node, put_sized(node, 0, 1, PMI_VALUE_LIMIT + 1), "not 1 and 1025");
}

TEST(a_node_cannot_put_without_bound)
{
	enum { KEY_LENGTH = 22, VALUE_LENGTH = 1000, ENTRY_SIZE = KEY_LENGTH + VALUE_LENGTH + 2 };
	AUTO(node) node = node_create_speaking(0, 1);

	for (size_t i = 1; i <= PMI_FENCE_LIMIT / ENTRY_SIZE; i++)
		assert_int_equal(put_sized(node, i, KEY_LENGTH, VALUE_LENGTH), 0);
	assert_refused(node, put_sized(node, 0, 1, 1), "limit of 16 MiB");
}

TEST(a_task_cannot_wait_without_bound)
{
	static const char wait[] = "cmd=info-getnodeattr;key=k;wait=TRUE;";
	AUTO(node) node = node_create_speaking(0, 2);

	for (size_t i = 0; i < PMI_WAIT_LIMIT; i++)
		assert_int_equal(node_write_frame(node, 0, wait), 0);
	assert_refused(node, node_write_frame(node, 0, wait), "more than 64");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(replies_do_not_depend_on_how_the_stream_is_cut),
		cmocka_unit_test(a_damaged_stream_is_served_or_refused_with_a_cause),
		cmocka_unit_test(lines_that_are_not_pmi_are_refused),
		cmocka_unit_test(frames_that_are_not_pmi_are_refused),
		cmocka_unit_test(a_request_before_init_is_refused),
		cmocka_unit_test(a_line_without_end_is_refused_at_the_limit),
		cmocka_unit_test(keys_and_values_may_reach_their_limits_but_not_pass_them),
		cmocka_unit_test(a_node_cannot_put_without_bound),
		cmocka_unit_test(a_task_cannot_wait_without_bound),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
