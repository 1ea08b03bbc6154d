/* PMI-2 as a task sees it. */
#include "tests/unit/pmi/node.h"
#include "tests/unit/unit.h"

TEST(a_task_learns_its_rank_and_the_shape_of_its_step)
{
	AUTO(node) node = node_create(2);

	assert_exchange(node, 1, "cmd=init pmi_version=2 pmi_subversion=0\n",
			"cmd=response_to_init pmi_version=2 pmi_subversion=0 rc=0\n");
	assert_frame_exchange(node, 1, "cmd=fullinit;pmirank=5;threaded=FALSE;",
			      "cmd=fullinit-response;pmi-version=2;pmi-subversion=0;rank=5;size=7;"
			      "appnum=0;debugged=FALSE;pmiverbose=FALSE;rc=0;");
	assert_frame_exchange(node, 1, "cmd=job-getid;",
			      "cmd=job-getid-response;jobid=yhrm.7.3;rc=0;");
	assert_frame_exchange(
		node, 1, "cmd=info-getjobattr;key=PMI_process_mapping;",
		"cmd=info-getjobattr-response;found=TRUE;value=(vector,(0,2,2),(2,1,3));rc=0;");
	assert_frame_exchange(node, 1, "cmd=info-getnodeattr;key=localRanks;wait=FALSE;",
			      "cmd=info-getnodeattr-response;found=TRUE;value=4,5,6;rc=0;");
}

TEST(semicolons_are_doubled_both_ways)
{
	AUTO(node) node = node_create_speaking(0, 2);

	assert_frame_exchange(node, 0, "cmd=kvs-put;value=;;a;;;;b=c;;;key=k;",
			      "cmd=kvs-put-response;rc=0;");
	assert_frame_exchange(node, 1, "cmd=kvs-get;jobid=;srcid=-1;key=k;",
			      "cmd=kvs-get-response;found=TRUE;value=;;a;;;;b=c;;;rc=0;");
}

TEST(what_is_missing_is_not_found_and_no_failure)
{
	AUTO(node) node = node_create_speaking(0, 2);

	assert_frame_exchange(node, 0, "cmd=kvs-get;key=none;",
			      "cmd=kvs-get-response;found=FALSE;rc=0;");
	assert_frame_exchange(node, 0, "cmd=info-getjobattr;key=none;",
			      "cmd=info-getjobattr-response;found=FALSE;rc=0;");
	assert_frame_exchange(node, 0, "cmd=info-getnodeattr;key=none;wait=FALSE;",
			      "cmd=info-getnodeattr-response;found=FALSE;rc=0;");
}

TEST(a_wait_ends_when_another_task_puts_that_node_attribute)
{
	AUTO(node) node = node_create_speaking(2, 2);

	assert_int_equal(node_write_frame(node, 0, "cmd=info-getnodeattr;thrid=a;key=k;wait=TRUE;"),
			 0);
	assert_int_equal(node_write_frame(node, 1, "cmd=info-getnodeattr;key=other;wait=TRUE;"), 0);
	assert_replied(node, 0, "");
	assert_frame_exchange(node, 2, "cmd=info-putnodeattr;key=k;value=v;",
			      "cmd=info-putnodeattr-response;rc=0;");
	assert_replied_frame(node, 0,
			     "cmd=info-getnodeattr-response;thrid=a;found=TRUE;value=v;rc=0;");
	assert_replied(node, 1, "");
}

TEST(one_thread_is_served_while_another_is_in_the_fence)
{
	AUTO(node) node = node_create_speaking(0, 2);

	assert_int_equal(node_write_frame(node, 0, "cmd=kvs-fence;thrid=a;"), 0);
	assert_frame_exchange(node, 0, "cmd=job-getid;thrid=b;",
			      "cmd=job-getid-response;thrid=b;jobid=yhrm.7.3;rc=0;");
	assert_int_equal(node_write_frame(node, 1, "cmd=kvs-fence;"), 0);
	pmi_server_release(node->server);
	assert_replied_frame(node, 0, "cmd=kvs-fence-response;thrid=a;rc=0;");
	assert_replied_frame(node, 1, "cmd=kvs-fence-response;rc=0;");
}

TEST(an_unsupported_command_gets_a_failure_of_its_own_name)
{
	AUTO(node) node = node_create_speaking(0, 2);

	assert_frame_exchange(node, 0, "cmd=spawn;ncmds=1;subcmd=true;",
			      "cmd=spawn-response;rc=-1;errmsg=not supported;");
	assert_frame_exchange(node, 0, "cmd=name-lookup;thrid=a;name=s;",
			      "cmd=name-lookup-response;thrid=a;rc=-1;errmsg=not supported;");
}

TEST(the_length_may_be_padded_on_the_left)
{
	AUTO(node) node = node_create_speaking(0, 2);

	assert_true(pmi_server_is_unfinished(node->server, 0));
	assert_int_equal(node_write(node, 0, "    13cmd=finalize;"), 0);
	assert_replied_frame(node, 0, "cmd=finalize-response;rc=0;");
	assert_false(pmi_server_is_unfinished(node->server, 0));
}

TEST(an_abort_reaches_the_owner_and_gets_no_reply)
{
	AUTO(node) node = node_create_speaking(0, 2);

	assert_int_equal(node_write_frame(node, 1, "cmd=abort;isworld=TRUE;msg=no good;"), 0);
	assert_replied(node, 1, "");
	assert_int_equal(node->abort_task, 1);
	assert_int_equal(node->abort_code, 1);
	assert_string_equal(node->abort_message, "no good");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_task_learns_its_rank_and_the_shape_of_its_step),
		cmocka_unit_test(semicolons_are_doubled_both_ways),
		cmocka_unit_test(what_is_missing_is_not_found_and_no_failure),
		cmocka_unit_test(a_wait_ends_when_another_task_puts_that_node_attribute),
		cmocka_unit_test(one_thread_is_served_while_another_is_in_the_fence),
		cmocka_unit_test(an_unsupported_command_gets_a_failure_of_its_own_name),
		cmocka_unit_test(the_length_may_be_padded_on_the_left),
		cmocka_unit_test(an_abort_reaches_the_owner_and_gets_no_reply),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
