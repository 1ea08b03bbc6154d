/* DOWN and DRAIN: who sets them, what ends them, and what is left of them after a restart. */
#include "conf/digest.h"
#include "ctl/core/admin/admin.h"
#include "tests/unit/ctl/cluster.h"

#define RESUME YH__UPDATE_NODES__STATE__RESUME
#define DOWN YH__UPDATE_NODES__STATE__DOWN
#define DRAIN YH__UPDATE_NODES__STATE__DRAIN

static int update(struct cluster *cluster, char *nodes, Yh__UpdateNodes__State state, char *reason)
{
	Yh__UpdateNodes request = {
		.nodes = nodes, .has_state = true, .state = state, .reason = reason};
	int result = core_update_nodes(cluster->core, &request, new_token(cluster), "root", NULL);

	cluster_settle(cluster);
	return result;
}

/* cn0 registers with that. */
static void report(struct cluster *cluster, Yh__Register request)
{
	request.node = "cn0";
	request.paths = "";
	assert_int_equal(core_register(cluster->core, &request, NULL), 0);
	cluster_settle(cluster);
}

static void report_found(struct cluster *cluster, uint32_t cpus, uint32_t memory, uint32_t disk)
{
	Yh__Register__Found found = {.cpus = cpus, .memory = memory, .temporary_disk = disk};

	report(cluster, (Yh__Register){.found = &found});
}

static struct mark mark_of(const struct cluster *cluster, uint32_t node)
{
	return node_foremost_mark(&cluster->core->nodes[node]);
}

#define assert_reason(cluster, text) assert_string_equal(mark_of(cluster, 0).reason ?: "", text)

static void fall_silent_and_return(struct cluster *cluster)
{
	set_node(cluster, 0, DEAD);
	cluster_wait(cluster, 60 * SECOND);
	set_node(cluster, 0, OBEYS);
	report(cluster, (Yh__Register){.is_first = true});
}

TEST(down_ends_jobs_and_drain_only_keeps_new_ones_away)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *lost = ask_job(cluster, "w=cn0"), *kept = ask_job(cluster, "w=cn1");

	update(cluster, "cn0", DOWN, "fan\033");
	update(cluster, "cn1", DRAIN, "disk");
	assert_ended(lost, NODE_FAIL, "lost node cn0: fan?");
	assert_int_equal(kept->state, RUNNING);
	struct asker *wide = ask_job(cluster, "N=4");

	assert_waits(cluster, wide, "ReqNodeNotAvail");
	update(cluster, "cn[0-1]", RESUME, NULL);
	assert_int_equal(wide->kind, NOTICE_GRANTED);
}

TEST(a_node_that_the_configuration_sets_down_cannot_be_resumed)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "DownNodes=cn1 State=DOWN Reason=old");

	update(cluster, "cn0", DRAIN, "disk");
	assert_int_equal(update(cluster, "cn[0-1]", RESUME, NULL), -EINVAL);
	assert_true(node_is_expected(&cluster->core->nodes[0]));
	assert_string_equal(node_down_reason(&cluster->core->nodes[1]), "old");
}

TEST(reasons_users_and_times_outlast_the_controller)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	update(cluster, "cn[0-1]", DRAIN, "disk");
	set_node(cluster, 2, DEAD);
	cluster_wait(cluster, 60 * SECOND);
	int64_t drained = mark_of(cluster, 1).since, lost = mark_of(cluster, 2).since;

	cluster_restart(cluster, NULL, false);
	assert_reason(cluster, "disk");
	assert_string_equal(mark_of(cluster, 1).user, "root");
	assert_int_equal(mark_of(cluster, 1).since, drained);
	assert_string_equal(mark_of(cluster, 2).reason, "Not responding");
	assert_int_equal(mark_of(cluster, 2).since, lost);
	assert_null(mark_of(cluster, 3).reason);
	set_node(cluster, 2, OBEYS);
	cluster_wait(cluster, 10 * SECOND);
	assert_null(mark_of(cluster, 2).reason);
}

TEST(with_return_to_service_0_a_silent_node_stays_down)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "ReturnToService=0");

	fall_silent_and_return(cluster);
	assert_reason(cluster, "Not responding");
	update(cluster, "cn0", RESUME, NULL);
	assert_granted(ask_job(cluster, "w=cn0"), "cn0 tasks 1 cpus 1");
}

TEST(by_default_only_silence_is_forgiven)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	fall_silent_and_return(cluster);
	assert_reason(cluster, "");
	update(cluster, "cn0", DOWN, "fan");
	fall_silent_and_return(cluster);
	assert_reason(cluster, "fan");
}

TEST(with_return_to_service_2_a_new_daemon_ends_down_but_not_drain)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "ReturnToService=2");

	update(cluster, "cn0", DOWN, "fan");
	update(cluster, "cn0", DRAIN, "disk");
	report(cluster, (Yh__Register){0});
	assert_reason(cluster, "fan");
	report(cluster, (Yh__Register){.is_first = true});
	assert_reason(cluster, "disk");
}

#define LARGE_NODE                                                                             \
	"NodeName=cn0 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=640 TmpDisk=50\n" \
	"PartitionName=work Nodes=ALL Default=YES\n"

TEST(each_shortage_drains_with_both_numbers_until_it_is_corrected)
{
	AUTO(cluster) cluster = cluster_create(LARGE_NODE);

	report_found(cluster, 4, 640, 50);
	assert_reason(cluster, "Low socket*core*thread count: 4 found, 8 configured");
	report_found(cluster, 8, 636, 50);
	assert_reason(cluster, "Low RealMemory: 636 MB found, 640 configured");
	report_found(cluster, 8, 640, 49);
	assert_reason(cluster, "Low TmpDisk: 49 MB found, 50 configured");
	struct asker *job = ask_job(cluster, "");

	update(cluster, "cn0", RESUME, NULL);
	assert_waits(cluster, job, "ReqNodeNotAvail");
	report_found(cluster, 8, 640, 50);
	assert_int_equal(job->kind, NOTICE_GRANTED);
}

TEST(overrides_excuse_cpus_alone_or_everything)
{
	AUTO(cluster) cluster = cluster_create(LARGE_NODE "SlurmdParameters=cpu_overrides");

	report_found(cluster, 1, 1, 1);
	assert_reason(cluster, "Low RealMemory: 1 MB found, 640 configured");
	cluster_reconfigure(cluster, LARGE_NODE "SlurmdParameters=config_overrides");
	report_found(cluster, 1, 1, 1);
	assert_reason(cluster, "");
}

TEST(a_new_boot_id_is_a_silent_reboot_unless_the_node_was_drained_for_it)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "w=cn0");

	report(cluster, (Yh__Register){.boot_id = "a"});
	report(cluster, (Yh__Register){.boot_id = "a"});
	assert_int_equal(job->state, RUNNING);
	report(cluster, (Yh__Register){.boot_id = "b"});
	assert_ended(job, NODE_FAIL, "lost node cn0: Node silently failed and came back");
	assert_reason(cluster, "Node silently failed and came back");

	update(cluster, "cn0", RESUME, NULL);
	update(cluster, "cn0", DRAIN, "new kernel");
	report(cluster, (Yh__Register){.boot_id = "c"});
	assert_reason(cluster, "new kernel");
}

TEST(a_stuck_node_keeps_its_share_but_not_the_job_completing)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "w=cn0");

	set_node(cluster, 0, SLOW);
	cancel(cluster, job);
	report(cluster, (Yh__Register){.unkillable = "Kill task failed"});
	cluster_restart(cluster, NULL, false);
	assert_reason(cluster, "Kill task failed");
	assert_false(share_is_completing(cluster->core, job_of(cluster, job)->claim.shares));
	assert_int_equal(cluster->core->nodes[0].completing.cpus, 1);
}

TEST(differing_keys_are_named_and_keep_no_job_away)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES "KillWait=5 Epilog=/a");
	AUTO(cluster) other = cluster_create(FOUR_NODES "epilog=/b killwait=05 TreeWidth=3");
	AUTO_STRINGS struct strings settings = {0};

	conf_list_settings(other->conf, &settings);
	report(cluster, (Yh__Register){.settings = settings.items, .n_settings = settings.count});
	assert_reason(cluster, "slurm.conf differs from the controller's in TreeWidth, Epilog");
	assert_granted(ask_job(cluster, "w=cn0"), "cn0 tasks 1 cpus 1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(down_ends_jobs_and_drain_only_keeps_new_ones_away),
		cmocka_unit_test(a_node_that_the_configuration_sets_down_cannot_be_resumed),
		cmocka_unit_test(reasons_users_and_times_outlast_the_controller),
		cmocka_unit_test(with_return_to_service_0_a_silent_node_stays_down),
		cmocka_unit_test(by_default_only_silence_is_forgiven),
		cmocka_unit_test(with_return_to_service_2_a_new_daemon_ends_down_but_not_drain),
		cmocka_unit_test(each_shortage_drains_with_both_numbers_until_it_is_corrected),
		cmocka_unit_test(overrides_excuse_cpus_alone_or_everything),
		cmocka_unit_test(
			a_new_boot_id_is_a_silent_reboot_unless_the_node_was_drained_for_it),
		cmocka_unit_test(a_stuck_node_keeps_its_share_but_not_the_job_completing),
		cmocka_unit_test(differing_keys_are_named_and_keep_no_job_away),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
