/* Which CPUs, memory and generic resources jobs and steps get. */
#include <stdio.h>

#include "ctl/core/shares.h"
#include "tests/unit/ctl/cluster.h"

#define PARTITION "PartitionName=work Nodes=ALL Default=YES\n"
#define THREADED \
	"NodeName=cn0 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1600\n" PARTITION
#define WITH_GPUS                                                   \
	"GresTypes=gpu,fpga\nNodeName=cn0 CPUs=8 RealMemory=1000\n" \
	"NodeName=cn[1-2] CPUs=8 RealMemory=1000 Gres=gpu:a100:2,gpu:v100:2,fpga\n" PARTITION
#define UNAVAILABLE "Requested node configuration is not available: "

static void print_ranges(struct buffer *text, const char *label, uint32_t *words, size_t count)
{
	struct rangeset set;

	assert_int_equal(rangeset_view(&set, words, count, UINT32_MAX), 0);
	AUTO_FREE char *ranges = rangeset_format(&set);

	if (count)
		buffer_printf(text, " %s %s", label, ranges);
}

/* As a credential has it: "2x cpus 0-1 mem 100 gpu 0; 1x cpus 4". */
static const char *shares_of(const struct cluster *cluster, const struct asker *asker)
{
	static char line[TEXT_SIZE];
	AUTO_SHARE_LIST struct share_list list = {0};
	AUTO_BUFFER struct buffer text = {0};

	assert_int_equal(asker->kind, NOTICE_GRANTED);
	shares_describe(asker->for_step
				? &core_find_step(cluster->core, asker->job, asker->step)->claim
				: &job_of(cluster, asker)->claim,
			&list);
	for (size_t i = 0; i < list.count; i++) {
		const Yh__Share *share = list.items[i];

		buffer_printf(&text, "%s%ux", i ? "; " : "", share->nodes);
		print_ranges(&text, "cpus", share->step_cpus, share->n_step_cpus);
		if (share->has_step_memory)
			buffer_printf(&text, " mem %u", share->step_memory);
		for (size_t j = 0; j < share->n_generics; j++)
			print_ranges(&text, share->generics[j]->name, share->generics[j]->step,
				     share->generics[j]->n_step);
	}
	snprintf(line, sizeof(line), "%s", buffer_text(&text));
	return line;
}

#define assert_has(asker, text) assert_string_equal(shares_of(cluster, asker), text)
#define assert_job_gets(options, text) assert_has(ask_job(cluster, options), text)
#define assert_step_gets(job, options, text) assert_has(ask_step(cluster, job, options), text)

/* On an idle cluster, which it leaves so. */
static void try_alone(struct cluster *cluster, const char *options, const char *text)
{
	struct asker *asker = ask_job(cluster, options);

	assert_has(asker, text);
	finish(cluster, asker, 0);
}

TEST(cpus_are_packed_by_core_and_socket)
{
	AUTO(cluster) cluster = cluster_create(THREADED);

	assert_job_gets("n=1", "1x cpus 0");
	assert_job_gets("c=2", "1x cpus 2-3");
	assert_job_gets("n=6", "1x cpus 8-13");
	assert_job_gets("n=2", "1x cpus 14-15");
	assert_job_gets("n=3", "1x cpus 1,4-5");
}

TEST(cores_or_sockets_are_given_whole_where_that_is_configured)
{
	AUTO(cluster) cluster = cluster_create(THREADED "SelectTypeParameters=CR_Core_Memory");

	try_alone(cluster, "n=3 memory_per_cpu=100", "1x cpus 0-3 mem 400");
	assert_job_gets("n=1", "1x cpus 0-1");
	cluster_reconfigure(cluster, THREADED "SelectTypeParameters=CR_Socket");
	assert_job_gets("n=1", "1x cpus 8-15");
	assert_waits(cluster, ask_job(cluster, "n=1"), "Resources");
}

TEST(spare_threads_are_held_but_bring_no_memory)
{
	AUTO(cluster) cluster = cluster_create(THREADED);

	try_alone(cluster, "n=2 tasks_per_core=1", "1x cpus 0-3");
	assert_job_gets("n=1", "1x cpus 0");
	struct asker *job = ask_job(cluster, "n=3 threads_per_core=1 memory_per_cpu=100");

	assert_has(job, "1x cpus 2-7 mem 300");
	assert_step_gets(job->job, "n=1 X", "1x cpus 2-3 mem 300");
	assert_refused(ask_job(cluster, "n=9 threads_per_core=1"),
		       UNAVAILABLE "partition work has no room for 9 tasks of 1 CPU with "
				   "--threads-per-core=1");
}

TEST(a_job_gets_the_sockets_and_cores_that_it_names)
{
	AUTO(cluster) cluster = cluster_create(THREADED);

	try_alone(cluster, "sockets_per_node=2", "1x cpus 0,8");
	try_alone(cluster, "sockets_per_node=2 n=8", "1x cpus 0-3,8-11");
	try_alone(cluster, "sockets_per_node=2 cores_per_socket=3", "1x cpus 0-5,8-13");
	try_alone(cluster, "n=3 c=2 tasks_per_socket=2", "1x cpus 0-3,8-9");
	assert_refused(ask_job(cluster, "sockets_per_node=3"), UNAVAILABLE
		       "no node of partition work has the CPUs for --sockets-per-node=3");
}

TEST(narrow_steps_keep_apart_and_exclusive_ones_wait)
{
	AUTO(cluster) cluster = cluster_create(THREADED);

	ask_job(cluster, "n=2");
	uint32_t job = ask_job(cluster, "n=4")->job;

	assert_step_gets(job, "n=1", "1x cpus 2-5");
	assert_step_gets(job, "n=1 c=2", "1x cpus 2-3");
	assert_step_gets(job, "n=1 c=2", "1x cpus 4-5");
	struct asker *first = ask_step(cluster, job, "n=2 X");

	assert_has(first, "1x cpus 2-3");
	assert_step_gets(job, "n=2 X", "1x cpus 4-5");
	struct asker *third = ask_step(cluster, job, "n=1 X");

	assert_int_equal(third->kind, NOTICE_QUEUED);
	finish(cluster, first, 0);
	assert_has(third, "1x cpus 2");
}

TEST(a_uniform_job_has_one_share_however_many_nodes)
{
	AUTO(cluster)
	cluster = cluster_create("NodeName=cn[0-499] CPUs=4 RealMemory=99\n" PARTITION);

	assert_job_gets("N=500 per=2 mem=10", "500x cpus 0-1 mem 10");
	assert_job_gets("N=500 n=501", "1x cpus 2-3; 499x cpus 2");
}

TEST(memory_has_defaults_and_limits_by_partition)
{
	AUTO(cluster)
	cluster = cluster_create(
		THREADED "DefMemPerCPU=50 DefMemPerNode=0 MaxMemPerCPU=100\n"
			 "PartitionName=flat Nodes=ALL DefMemPerNode=300 MaxMemPerNode=500\n");

	try_alone(cluster, "n=2", "1x cpus 0-1 mem 100");
	try_alone(cluster, "mem=350", "1x cpus 0-3 mem 350");
	try_alone(cluster, "p=flat n=2", "1x cpus 0-1 mem 300");
	try_alone(cluster, "p=flat mem=0", "1x cpus 0 mem 500");
	assert_refused(ask_job(cluster, "memory_per_cpu=101"),
		       "Memory specification can not be satisfied: 101 MB per CPU were asked for, "
		       "and partition work allows 100");
	assert_refused(ask_job(cluster, "p=flat n=2 memory_per_cpu=300"), UNAVAILABLE
		       "300 MB of memory for each of a node's 2 CPUs were asked for, and "
		       "partition flat gives at most 500 per node");
	cluster_reconfigure(cluster, THREADED "MaxMemPerNode=700");
	try_alone(cluster, "n=1", "1x cpus 0 mem 700");
	cluster_reconfigure(cluster, THREADED "DefMemPerCPU=90 MaxMemPerCPU=60");
	try_alone(cluster, "n=1", "1x cpus 0 mem 60");
}

TEST(generic_resources_go_by_name_and_type)
{
	AUTO(cluster) cluster = cluster_create(WITH_GPUS);

	try_alone(cluster, "gres=gpu:2,gpu:a100:1", "1x cpus 0 gpu 0-2");
	try_alone(cluster, "w=cn1 X", "1x cpus 0-7 gpu 0-3 fpga 0");
	struct asker *first = ask_job(cluster, "N=2 gres=gpu:v100:1,fpga");

	assert_has(first, "2x cpus 0 gpu 2 fpga 0");
	assert_job_gets("gpus_per_node=3", "1x cpus 1 gpu 0-1,3");
	struct asker *waiting = ask_job(cluster, "gres=fpga");

	assert_waits(cluster, waiting, "Resources");
	finish(cluster, first, 0);
	assert_has(waiting, "1x cpus 0 fpga 0");
}

TEST(gpus_are_counted_in_all_or_by_the_task)
{
	AUTO(cluster) cluster = cluster_create(WITH_GPUS);

	try_alone(cluster, "gpus=5", "1x cpus 0 gpu 0-2; 1x cpus 0 gpu 0-1");
	try_alone(cluster, "n=3 gpus_per_task=1 type=v100", "1x cpus 0-1 gpu 2-3; 1x cpus 0 gpu 2");
	try_alone(cluster, "N=2 n=6 ntasks_per_gpu=2", "1x cpus 0-3 gpu 0-1; 1x cpus 0-1 gpu 0");
	try_alone(cluster, "gpus=2 cpus_per_gpu=3 memory_per_gpu=100",
		  "1x cpus 0-5 mem 200 gpu 0-1");
	try_alone(cluster, "gpus=2 cpus_per_gpu=5", "2x cpus 0-4 gpu 0");
	ask_job(cluster, "gpus=3");
	assert_granted(ask_job(cluster, "N=1 gpus=2"), "cn2 tasks 1 cpus 1");
}

TEST(what_no_node_has_is_refused_with_the_numbers)
{
	AUTO(cluster) cluster = cluster_create(WITH_GPUS);

	assert_refused(ask_job(cluster, "gres=mic"),
		       GENERICS_INVALID ": mic is not among the cluster's GresTypes (gpu,fpga)");
	assert_refused(ask_job(cluster, "gres=gpu:a100:3"), UNAVAILABLE
		       "gpu:a100:3 per node was asked for, and partition work has at most 2");
	assert_refused(ask_job(cluster, "gpus=9"),
		       UNAVAILABLE "gpu:9 in all was asked for, and partition work has 8");
	assert_refused(ask_job(cluster, "N=2 gpus=1"),
		       GENERICS_INVALID ": each of 2 nodes needs a GPU, and --gpus is 1");
	assert_refused(ask_job(cluster, "cpus_per_gpu=1"),
		       GENERICS_INVALID ": --cpus-per-gpu was given without any GPU");
	assert_refused(ask_step(cluster, ask_job(cluster, "gpus=1")->job, "gres=gpu:2"),
		       GENERICS_INVALID ": gpu:2 per node was asked for, and job 1 has at most 1");
}

TEST(a_step_has_all_of_its_jobs_gpus_unless_it_asks)
{
	AUTO(cluster) cluster = cluster_create(WITH_GPUS);
	uint32_t job = ask_job(cluster, "n=4 gres=gpu:v100:2")->job;

	assert_step_gets(job, "gres=none", "1x cpus 0-3");
	assert_step_gets(job, "n=1 X", "1x cpus 0 gpu 2-3");
	assert_step_gets(job, "n=1 X gpus=1", "1x cpus 1 gpu 2");
	assert_step_gets(job, "n=1 gpus=1", "1x cpus 0-3 gpu 3");
	assert_step_gets(job, "n=1 X gpus=1", "1x cpus 2 gpu 3");
	assert_int_equal(ask_step(cluster, job, "n=1 X gpus=1")->kind, NOTICE_QUEUED);
}

TEST(particular_resources_outlast_a_restart_and_a_new_configuration)
{
	AUTO(cluster) cluster = cluster_create(WITH_GPUS "DefMemPerCPU=10");
	struct asker *gone = ask_job(cluster, "gpus=1"), *job = ask_job(cluster, "n=2 gpus=2");
	struct asker *step = ask_step(cluster, job->job, "n=1 X gpus=1 mem=5");

	finish(cluster, gone, 0);
	cluster_reconfigure(cluster, WITH_GPUS);
	cluster_restart(cluster, NULL, false);
	assert_has(job, "1x cpus 1-2 mem 20 gpu 1-2");
	assert_has(step, "1x cpus 1 mem 5 gpu 1");
	assert_step_gets(job->job, "n=1 X gpus=1", "1x cpus 2 mem 20 gpu 2");
	assert_job_gets("n=2 gpus=2", "1x cpus 0,3 gpu 0,3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpus_are_packed_by_core_and_socket),
		cmocka_unit_test(cores_or_sockets_are_given_whole_where_that_is_configured),
		cmocka_unit_test(spare_threads_are_held_but_bring_no_memory),
		cmocka_unit_test(a_job_gets_the_sockets_and_cores_that_it_names),
		cmocka_unit_test(narrow_steps_keep_apart_and_exclusive_ones_wait),
		cmocka_unit_test(a_uniform_job_has_one_share_however_many_nodes),
		cmocka_unit_test(memory_has_defaults_and_limits_by_partition),
		cmocka_unit_test(generic_resources_go_by_name_and_type),
		cmocka_unit_test(gpus_are_counted_in_all_or_by_the_task),
		cmocka_unit_test(what_no_node_has_is_refused_with_the_numbers),
		cmocka_unit_test(a_step_has_all_of_its_jobs_gpus_unless_it_asks),
		cmocka_unit_test(particular_resources_outlast_a_restart_and_a_new_configuration),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
