/* PMI-1 as a task sees it. */
#include "tests/unit/pmi/node.h"
#include "tests/unit/unit.h"

#define INIT "cmd=init pmi_version=1 pmi_subversion=1\n"
#define INIT_REPLY "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0\n"
#define PUT_REPLY "cmd=put_result rc=0 msg=success\n"
#define VALUE_REPLY(value) "cmd=get_result rc=0 msg=success value=" value "\n"

TEST(a_task_learns_the_shape_of_its_step)
{
	AUTO(node) node = node_create(2);

	assert_exchange(node, 1, INIT, INIT_REPLY);
	assert_exchange(node, 1, "cmd=get_maxes\n",
			"cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=1024\n");
	assert_exchange(node, 1, "cmd=get_appnum\n", "cmd=appnum rc=0 appnum=0\n");
	assert_exchange(node, 1, "cmd=get_universe_size\n", "cmd=universe_size rc=0 size=7\n");
	assert_exchange(node, 1, "cmd=get_my_kvsname\n", "cmd=my_kvsname rc=0 kvsname=yhrm.7.3\n");
	assert_exchange(node, 1, "cmd=get kvsname=yhrm.7.3 key=PMI_process_mapping\n",
			VALUE_REPLY("(vector,(0,2,2),(2,1,3))"));
}

TEST(a_value_runs_to_the_end_of_its_line)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "cmd=put kvsname=yhrm.7.3 key=a value=x=1 y;z\n", PUT_REPLY);
	assert_exchange(node, 0, "cmd=put kvsname=yhrm.7.3 key=b value=\n", PUT_REPLY);
	assert_exchange(node, 1, "cmd=get key=a\n", VALUE_REPLY("x=1 y;z"));
	assert_exchange(node, 1, "cmd=get key=b\n", VALUE_REPLY(""));
}

TEST(fields_may_be_in_any_order_with_extra_spaces_and_strangers)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "key=universeSize   colour=red cmd=get \n", VALUE_REPLY("7"));
}

TEST(a_missing_key_is_a_failed_get)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "cmd=get key=none\n", "cmd=get_result rc=-1 msg=key_not_found\n");
}

TEST(the_name_service_is_refused_in_its_own_words)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "cmd=publish_name service=s port=p\n",
			"cmd=publish_result rc=-1 msg=not_supported\n");
	assert_exchange(node, 0, "cmd=lookup_name service=s\n",
			"cmd=lookup_result rc=-1 msg=not_supported\n");
	assert_exchange(node, 0, "cmd=unpublish_name service=s\n",
			"cmd=unpublish_result rc=-1 msg=not_supported\n");
}

TEST(a_spawn_of_two_programs_is_refused_once)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 0, "mcmd=spawn\nexecname=a b\ntotspawns=2\nspawnssofar=1\nendcmd\n",
			"");
	assert_exchange(node, 0, "mcmd=spawn\nexecname=c\ntotspawns=2\nspawnssofar=2\nendcmd\n",
			"cmd=spawn_result rc=-1 msg=not_supported\n");
}

TEST(an_abort_reaches_the_owner_and_gets_no_reply)
{
	AUTO(node) node = node_create_speaking(0, 1);

	assert_exchange(node, 1, "cmd=abort exitcode=42 message=out of cheese\n", "");
	assert_int_equal(node->abort_task, 1);
	assert_int_equal(node->abort_code, 42);
	assert_string_equal(node->abort_message, "out of cheese");

	assert_exchange(node, 0, "cmd=abort\n", "");
	assert_int_equal(node->abort_code, 1);
	assert_string_equal(node->abort_message, "");
}

TEST(a_task_is_unfinished_from_init_to_finalize_and_may_begin_again)
{
	AUTO(node) node = node_create(0);

	for (int round = 0; round < 2; round++) {
		assert_false(pmi_server_is_unfinished(node->server, 0));
		assert_exchange(node, 0, INIT, INIT_REPLY);
		assert_true(pmi_server_is_unfinished(node->server, 0));
		assert_false(pmi_server_is_unfinished(node->server, 1));
		assert_exchange(node, 0, "cmd=finalize\n", "cmd=finalize_ack rc=0\n");
	}
}

TEST(an_init_without_a_version_fails_and_begins_nothing)
{
	AUTO(node) node = node_create(0);

	assert_exchange(node, 0, "cmd=init\n",
			"cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=-1\n");
	assert_false(pmi_server_is_unfinished(node->server, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_task_learns_the_shape_of_its_step),
		cmocka_unit_test(a_value_runs_to_the_end_of_its_line),
		cmocka_unit_test(fields_may_be_in_any_order_with_extra_spaces_and_strangers),
		cmocka_unit_test(a_missing_key_is_a_failed_get),
		cmocka_unit_test(the_name_service_is_refused_in_its_own_words),
		cmocka_unit_test(a_spawn_of_two_programs_is_refused_once),
		cmocka_unit_test(an_abort_reaches_the_owner_and_gets_no_reply),
		cmocka_unit_test(a_task_is_unfinished_from_init_to_finalize_and_may_begin_again),
		cmocka_unit_test(an_init_without_a_version_fails_and_begins_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
