/* An administrator edits partitions and nodes, and changes which nodes there are. */
#include <string.h>

#include "ctl/core/admin/admin.h"
#include "tests/unit/ctl/cluster.h"

#define NODES(names) "NodeName=" names " CPUs=4 RealMemory=1000\n"
#define WORK "PartitionName=work Nodes=ALL Default=YES"
#define STATE(name) YH__UPDATE_NODES__STATE__##name
#define CHANGE(name) YH__EDIT_PARTITION__CHANGE__##name

/* Returns the refusal, or "". */
static const char *edit(struct cluster *cluster, Yh__EditPartition__Change change, char *name,
			const char *settings)
{
	AUTO_FREE char *text = xstrdup(settings);
	char *words[8];
	Yh__EditPartition request = {.change = change, .name = name, .settings = words};

	for (char *rest = text; rest && *rest;)
		words[request.n_settings++] = strsep(&rest, " ");
	request.force = change == CHANGE(DELETE) && request.n_settings;
	request.n_settings -= request.force;
	if (core_edit_partition(cluster->core, &request, new_token(cluster), "root",
				&cluster->outcome) == 0)
		cluster->outcome.text[0] = '\0';
	cluster_settle(cluster);
	return cluster->outcome.text;
}

#define assert_edits(...) assert_string_equal(edit(__VA_ARGS__), "")

static const struct conf_partition *partition(const struct cluster *cluster, const char *name)
{
	int index = conf_find_partition(cluster->conf, name);

	return index < 0 ? NULL : &cluster->conf->partitions[index];
}

static int update(struct cluster *cluster, Yh__UpdateNodes request)
{
	request.nodes = request.nodes ?: "cn0";
	request.has_state = request.state;
	request.has_weight = request.weight;
	int result = core_update_nodes(cluster->core, &request, new_token(cluster), "root", NULL);

	cluster_settle(cluster);
	return result;
}

static int set_state(struct cluster *cluster, Yh__UpdateNodes__State state)
{
	return update(cluster, (Yh__UpdateNodes){.state = state, .reason = "test"});
}

TEST(an_edit_lapses_for_good_when_its_own_line_changes)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "PartitionName=old Nodes=cn0\n");

	assert_edits(cluster, CHANGE(UPDATE), "work", "maxt=5 Nodes-=cn[0-1] Nodes+=cn0");
	assert_edits(cluster, CHANGE(DELETE), "old", "");
	assert_edits(cluster, CHANGE(CREATE), "new", "Priority=7 Shared=FORCE:2");
	cluster_restart(cluster,
			NODES("cn[0-4]") WORK "  # spaced\nPartitionName=old   Nodes=cn0\n", false);
	assert_int_equal(partition(cluster, "work")->max_time, 300);
	assert_int_equal(bitmap_count(partition(cluster, "work")->nodes), 3);
	assert_null(partition(cluster, "old"));
	assert_int_equal(partition(cluster, "new")->priority_tier, 7);

	cluster_reconfigure(cluster, NODES("cn[0-3]") WORK
			    " MinNodes=1\n"
			    "PartitionName=old Nodes=cn1\nPartitionName=new Nodes=cn2\n");
	assert_int_equal(partition(cluster, "new")->sharing, 0);
	cluster_restart(cluster, FOUR_NODES "PartitionName=old Nodes=cn0\n", false);
	assert_int_equal(bitmap_count(partition(cluster, "work")->nodes), 4);
	assert_non_null(partition(cluster, "old"));
	assert_null(partition(cluster, "new"));
}

TEST(a_clean_start_forgets_the_edits)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	assert_edits(cluster, CHANGE(CREATE), "new", "");
	cluster_restart(cluster, FOUR_NODES, true);
	cluster_restart(cluster, FOUR_NODES, false);
	assert_null(partition(cluster, "new"));
}

TEST(there_is_at_most_one_default_partition)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	assert_edits(cluster, CHANGE(CREATE), "new", "Default=YES");
	assert_false(partition(cluster, "work")->is_default);
	assert_edits(cluster, CHANGE(UPDATE), "work", "Default=YES");
	cluster_restart(cluster, FOUR_NODES, false);
	assert_string_equal(partition(cluster, NULL)->name, "work");
	assert_false(partition(cluster, "new")->is_default);
}

TEST(a_request_that_is_repeated_after_a_restart_succeeds_and_does_nothing)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	const Yh__EditPartition request = {.change = CHANGE(CREATE), .name = "new"};

	assert_edits(cluster, CHANGE(CREATE), "new", "MaxNodes=2");
	cluster_restart(cluster, FOUR_NODES, false);
	assert_int_equal(core_edit_partition(cluster->core, &request, cluster->token, "root", NULL),
			 0);
	assert_int_equal(partition(cluster, "new")->max_nodes, 2);
}

TEST(a_job_follows_the_chain_of_alternates_unless_it_is_a_circle)
{
	AUTO(cluster)
	cluster =
		cluster_create(NODES("cn[0-3]") WORK " State=DRAIN Alternate=b\n"
						     "PartitionName=b State=INACTIVE Alternate=c\n"
						     "PartitionName=c Nodes=cn3 Alternate=work\n");

	assert_string_equal(job_partition(job_of(cluster, ask_job(cluster, "N=1"))), "c");
	assert_edits(cluster, CHANGE(UPDATE), "c", "State=DRAIN");
	assert_refused(
		ask_job(cluster, "N=1"),
		"Required partition not available (inactive or drain): work takes no new jobs");
}

TEST(a_job_that_waits_in_two_partitions_outlives_the_deletion_of_one)
{
	AUTO(cluster)
	cluster = cluster_create(NODES("cn[0-3]") WORK " State=DOWN\n"
						       "PartitionName=b Nodes=cn3 State=DOWN\n");
	struct asker *both = ask_job(cluster, "p=work,b"), *one = ask_job(cluster, "p=work");

	assert_edits(cluster, CHANGE(DELETE), "work", "Force=yes");
	assert_ended(one, FAILED, "failed because root deleted partition work");
	assert_edits(cluster, CHANGE(UPDATE), "b", "State=UP");
	assert_string_equal(job_of(cluster, both)->claim.nodes, "cn3");
}

TEST(a_state_is_valid_only_after_those_that_the_manual_lists)
{
	enum { UNKNOWN, IDLE, ALLOCATED, DRAINED, DOWN, CONDITIONS };
	static const struct {
		Yh__UpdateNodes__State state;
		const char *valid; /* by condition */
	} cases[] = {
		{STATE(NO_RESPOND), "yyyyy"}, {STATE(DRAIN), "yyyyy"},
		{STATE(FAIL), "yyyyy"},	      {STATE(POWER_DOWN), "yyyyy"},
		{STATE(POWER_UP), "yyyyy"},   {STATE(DOWN), "yyyyy"},
		{STATE(RESUME), "---yy"},     {STATE(IDLE), "-y-yy"},
		{STATE(ALLOCATED), "--y--"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (int from = 0; from < CONDITIONS; from++) {
			AUTO(cluster)
			cluster = (from == UNKNOWN ? cluster_boot : cluster_create)(FOUR_NODES);

			if (from == ALLOCATED)
				ask_job(cluster, "w=cn0");
			if (from >= DRAINED)
				set_state(cluster, from == DOWN ? STATE(DOWN) : STATE(DRAIN));
			assert_int_equal(set_state(cluster, cases[i].state) ? '-' : 'y',
					 cases[i].valid[from]);
		}
	}
}

TEST(a_node_that_is_resumed_from_down_gets_jobs_once_it_answers)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	set_state(cluster, STATE(DOWN));
	struct asker *asker = ask_job(cluster, "w=cn0");

	set_node(cluster, 0, SLOW);
	set_state(cluster, STATE(RESUME));
	assert_true(cluster->core->nodes[0].silent);
	assert_null(node_down_reason(&cluster->core->nodes[0]));
	assert_int_equal(job_of(cluster, asker)->state, PENDING);
	set_node(cluster, 0, OBEYS);
	assert_int_equal(job_of(cluster, asker)->state, RUNNING);
}

TEST(no_respond_lasts_until_the_next_round_of_pings)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	set_state(cluster, STATE(NO_RESPOND));
	assert_true(cluster->core->nodes[0].silent);
	cluster_wait(cluster, 11 * SECOND);
	assert_false(cluster->core->nodes[0].silent);
}

TEST(a_powered_down_node_is_not_missed_and_returns_when_powered_up)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	set_state(cluster, STATE(POWER_DOWN));
	cluster_restart(cluster, NULL, false);
	set_node(cluster, 0, DEAD);
	struct asker *asker = ask_job(cluster, "w=cn0");

	cluster_wait(cluster, 600 * SECOND);
	assert_null(node_down_reason(&cluster->core->nodes[0]));
	set_state(cluster, STATE(POWER_UP));
	cluster_wait(cluster, 5 * SECOND);
	assert_true(node_is_powering_up(&cluster->core->nodes[0]));
	assert_int_equal(job_of(cluster, asker)->state, PENDING);
	register_node(cluster, 0, true);
	assert_int_equal(job_of(cluster, asker)->state, RUNNING);
}

TEST(features_and_weights_last_until_the_file_gives_others)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	update(cluster, (Yh__UpdateNodes){.features = "ib,big", .weight = 9, .reason = "new card"});
	assert_string_equal(job_of(cluster, ask_job(cluster, "N=1"))->claim.nodes, "cn1");
	assert_int_equal(update(cluster, (Yh__UpdateNodes){.active_features = "gpu"}), -EINVAL);
	cluster_restart(cluster, NULL, false);
	const struct node *node = cluster->core->nodes;

	assert_string_equal(node_features(node), "ib,big");
	assert_string_equal(node_foremost_mark(node).reason, "new card");
	cluster_reconfigure(cluster, "NodeName=cn[0-3] CPUs=4 RealMemory=1000 Features=eth\n" WORK);
	assert_string_equal(node_features(node), "eth");
	assert_int_equal(node_weight(node), 9);
}

TEST(jobs_steps_and_marks_stay_on_their_nodes_as_others_come_and_go)
{
	AUTO(cluster) cluster = cluster_create(NODES("cn[2-5]") WORK);
	struct asker *job = ask_job(cluster, "w=cn[3,5] X");
	struct asker *step = ask_step(cluster, job->job, "w=cn5 n=4 X");
	struct asker *next = ask_step(cluster, job->job, "w=cn5 n=4 X");
	struct asker *waiting = ask_job(cluster, "N=2 X x=cn2");

	update(cluster, (Yh__UpdateNodes){.nodes = "cn4", .state = STATE(DRAIN), .reason = "fan"});
	assert_string_equal(cluster_reconfigure(cluster, NODES("cn[0-1,3-5]") WORK), "");
	assert_string_equal(job_of(cluster, waiting)->claim.nodes, "cn[0-1]");
	assert_true(node_is_drained(&cluster->core->nodes[3]));
	finish(cluster, step, 0);
	assert_granted(next, "cn5 tasks 4 cpus 4");
	finish(cluster, job, 0);
	finish(cluster, waiting, 0);
	for (uint32_t i = 0; i < cluster->conf->node_count; i++)
		assert_int_equal(cluster->core->nodes[i].running.users +
					 cluster->core->nodes[i].completing.users,
				 0);
}

TEST(an_answer_that_was_on_its_way_counts_for_the_node_that_gave_it)
{
	AUTO(cluster) cluster = cluster_create(NODES("cn[1-2]") WORK);
	struct asker *job = ask_job(cluster, "w=cn2");

	set_node(cluster, 1, SLOW);
	finish(cluster, job, 0);
	cluster_reconfigure(cluster, NODES("cn[0-2]") WORK);
	assert_int_equal(cluster->core->nodes[2].completing.users, 1);
	set_node(cluster, 2, OBEYS);
	assert_int_equal(cluster->core->nodes[2].completing.users, 0);
}

TEST(a_dead_node_is_removed_although_it_never_released_its_job)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "N=4");

	set_node(cluster, 1, DEAD);
	cluster_wait(cluster, 60 * SECOND);
	assert_string_equal(cluster_reconfigure(cluster, NODES("cn[0,2-3]") WORK), "");
	assert_ptr_equal(job_of(cluster, job)->list, &cluster->core->finished);
	cluster_restart(cluster, FOUR_NODES, false);
	assert_int_equal(ask_job(cluster, "N=4 X")->kind, NOTICE_GRANTED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_edit_lapses_for_good_when_its_own_line_changes),
		cmocka_unit_test(a_clean_start_forgets_the_edits),
		cmocka_unit_test(there_is_at_most_one_default_partition),
		cmocka_unit_test(
			a_request_that_is_repeated_after_a_restart_succeeds_and_does_nothing),
		cmocka_unit_test(a_job_follows_the_chain_of_alternates_unless_it_is_a_circle),
		cmocka_unit_test(a_job_that_waits_in_two_partitions_outlives_the_deletion_of_one),
		cmocka_unit_test(a_state_is_valid_only_after_those_that_the_manual_lists),
		cmocka_unit_test(a_node_that_is_resumed_from_down_gets_jobs_once_it_answers),
		cmocka_unit_test(no_respond_lasts_until_the_next_round_of_pings),
		cmocka_unit_test(a_powered_down_node_is_not_missed_and_returns_when_powered_up),
		cmocka_unit_test(features_and_weights_last_until_the_file_gives_others),
		cmocka_unit_test(jobs_steps_and_marks_stay_on_their_nodes_as_others_come_and_go),
		cmocka_unit_test(an_answer_that_was_on_its_way_counts_for_the_node_that_gave_it),
		cmocka_unit_test(a_dead_node_is_removed_although_it_never_released_its_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
