/* Batch jobs in the core: their order, arrays, dependencies and requeues, across restarts too. */
#include <stdio.h>

#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/requeue.h"
#include "ctl/core/batch/split.h"
#include "ctl/core/job/job.h"
#include "tests/unit/ctl/cluster.h"

#define TWO_CPUS "NodeName=cn[0-1] CPUs=1\nPartitionName=work Nodes=ALL Default=YES\n"
#define FAILURE 256

/* The jobs that have not ended, as "1_2-5:Resources 2_0:R 3:Dependency". */
static const char *queue_of(const struct cluster *cluster)
{
	static char text[TEXT_SIZE];
	int length = 0;

	*text = '\0';
	LIST_FOR_EACH(struct job, job, &cluster->core->jobs, all_item) {
		AUTO_FREE char *tasks = job->part ? rangeset_format(&job->part->tasks) : NULL;

		if (!state_has_ended(job->state))
			length += snprintf(text + length, sizeof(text) - length, "%s%u%s%s:%s",
					   length ? " " : "", job_seniority(job), tasks ? "_" : "",
					   tasks ?: "",
					   job->state == RUNNING ? "R" : reason_name(job->reason));
	}
	return text;
}

/* A restart changes nothing of it. */
#define assert_queue(cluster, text)                           \
	do {                                                  \
		assert_string_equal(queue_of(cluster), text); \
		cluster_restart(cluster, NULL, false);        \
		assert_string_equal(queue_of(cluster), text); \
	} while (0)

static void end(struct cluster *cluster, uint32_t id, uint32_t status)
{
	assert_int_equal(finish(cluster, &(struct asker){.job = id}, status), 0);
}

static struct job *array_find_task(const struct array *array, uint32_t task)
{
	for (int stage = 0; stage < STAGE_COUNT; stage++)
		LIST_FOR_EACH(struct part, part, &array->parts[stage], item)
			if (!part->job->superseded && rangeset_contains(&part->tasks, task))
				return part->job;
	return NULL;
}

static void end_task(struct cluster *cluster, uint32_t array, uint32_t task, uint32_t status)
{
	end(cluster, array_find_task(core_find_array(cluster->core, array), task)->id, status);
}

static void a_submission_that_is_sent_again_makes_no_second_job(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS "MinJobAge=1\n");
	struct asker *asker = ask_job(cluster, "batch");

	assert_int_equal(asker->kind, NOTICE_SUBMITTED);
	end(cluster, 1, 0);
	cluster_restart(cluster, NULL, false);
	cluster_wait(cluster, 5 * SECOND);
	struct asker *again = ask_again(cluster, asker, false);

	assert_int_equal(again->kind, NOTICE_SUBMITTED);
	assert_int_equal(again->job, 1);
}

static void a_script_is_stored_once_and_goes_with_its_last_job(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS "MinJobAge=1\n");

	ask_job(cluster, "batch");
	ask_job(cluster, "batch");
	assert_int_equal(cluster->core->document_index.count, 2);
	end(cluster, 1, 0);
	cluster_wait(cluster, 5 * SECOND);
	assert_int_equal(cluster->core->document_index.count, 2);
	end(cluster, 2, 0);
	cluster_wait(cluster, 5 * SECOND);
	assert_int_equal(cluster->core->document_index.count, 0);
}

static void jobs_start_by_priority_and_barred_ones_hold_nobody_back(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "batch N=2");
	ask_job(cluster, "batch N=2 H");
	ask_job(cluster, "batch N=2 begin=100");
	ask_job(cluster, "batch N=2 nice=5");
	ask_job(cluster, "batch N=2");
	assert_queue(cluster, "1:R 2:JobHeldUser 3:BeginTime 4:Priority 5:Resources");
	end(cluster, 1, 0);
	cluster_wait(cluster, 100 * SECOND);
	assert_queue(cluster, "2:JobHeldUser 3:Resources 4:Priority 5:R");
}

static void a_job_ends_once_it_cannot_keep_its_deadline(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	assert_refused(ask_job(cluster, "batch t=60 deadline=50"),
		       "Requested time limit is invalid: the job cannot end before its deadline");
	ask_job(cluster, "batch N=2");
	struct asker *late = ask_job(cluster, "batch t=60 deadline=100");

	cluster_wait(cluster, 39 * SECOND);
	assert_int_equal(job_of(cluster, late)->state, PENDING);
	cluster_wait(cluster, SECOND);
	assert_int_equal(job_of(cluster, late)->state, YH__JOB_STATE__JOB_DEADLINE);
}

static void a_job_starts_in_whichever_of_its_partitions_is_first_free(void **state UNUSED)
{
	AUTO(cluster)
	cluster = cluster_create("NodeName=cn[0-1] CPUs=1\nPartitionName=a Nodes=cn0 MaxTime=1\n"
				 "PartitionName=b Nodes=cn1 MaxTime=2\n");

	ask_job(cluster, "batch p=a");
	ask_job(cluster, "batch p=b");
	struct asker *either = ask_job(cluster, "batch p=a,b,a");

	assert_queue(cluster, "1:R 2:R 3:Resources");
	assert_string_equal(job_partition(job_of(cluster, either)), "a,b");
	end(cluster, 2, 0);
	assert_queue(cluster, "1:R 3:R");
	assert_string_equal(job_partition(job_of(cluster, either)), "b");
	assert_string_equal(job_label(job_of(cluster, either)).partition, "b");
	assert_int_equal(job_of(cluster, either)->time_limit, 120);
	assert_refused(ask_job(cluster, "p=a,c"),
		       "Invalid partition name specified: c; yhinfo lists the partitions");
}

static void an_array_is_one_record_until_its_tasks_start(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "array=0-9:3");
	assert_queue(cluster, "1_6,9:Resources 1_0:R 1_3:R");
	end_task(cluster, 1, 0, 0);
	end_task(cluster, 1, 3, 0);
	assert_queue(cluster, "1_9:R 1_6:R");
	assert_int_equal(array_find_task(core_find_array(cluster->core, 1), 9)->id, 1);
	assert_int_equal(ask_job(cluster, "batch")->job, 5);
	assert_int_equal(cluster->core->job_count, 5);
}

static void a_throttled_array_lets_others_pass(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "array=1-3%1");
	ask_job(cluster, "batch");
	assert_queue(cluster, "1_2-3:JobArrayTaskLimit 1_1:R 3:R");
	end_task(cluster, 1, 1, 0);
	assert_queue(cluster, "1_3:JobArrayTaskLimit 3:R 1_2:R");
}

static void arrays_past_the_limits_are_refused(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS "MaxArraySize=100\nMaxJobCount=60\n");

	assert_refused(ask_job(cluster, "array=0-100"),
		       "Invalid job array specification (see MaxArraySize): task 100 is not below "
		       "the limit of 100");
	assert_refused(ask_job(cluster, "array=5-1"),
		       "Invalid job array specification: a range must end with a number, and not "
		       "below its start");
	assert_int_equal(ask_job(cluster, "array=1-50")->result, 0);
	assert_refused(ask_job(cluster, "array=1-11"),
		       "The queue is full: MaxJobCount is 60. Try again later");
}

static void each_kind_of_dependency_follows_its_targets_outcome(void **state UNUSED)
{
	static const struct {
		const char *options;
		bool after_success, after_failure;
	} cases[] = {
		{"batch d=afterany:1", true, true},
		{"batch d=1", true, true},
		{"batch d=afterok:1", true, false},
		{"batch d=afternotok:1", false, true},
		{"batch d=aftercorr:1", true, false},
		{"batch d=singleton", true, true},
		{"batch d=afterok:1,afternotok:1", false, false},
		{"batch d=afterok:1?afternotok:1", true, true},
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		AUTO(cluster) cluster = cluster_create(TWO_CPUS "MinJobAge=1\n");
		bool runs = i % 2 ? cases[i / 2].after_failure : cases[i / 2].after_success;

		ask_job(cluster, "batch");
		ask_job(cluster, cases[i / 2].options);
		assert_queue(cluster, "1:R 2:Dependency");
		end(cluster, 1, i % 2 ? FAILURE : 0);
		cluster_wait(cluster, 200 * SECOND);
		assert_null(core_find_job(cluster->core, 1));
		assert_queue(cluster, runs ? "2:R" : "2:DependencyNeverSatisfied");
	}
}

static void singletons_run_in_order_and_mind_only_their_own_user(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);
	uint32_t alice = cluster->uid;

	ask_job(cluster, "batch array=0-1 d=singleton");
	for (int i = 0; i < 3; i++)
		ask_job(cluster, "batch d=singleton");
	cluster->uid = 0;
	ask_job(cluster, "batch d=singleton H");
	cluster->uid = alice;
	assert_null(core_find_job(cluster->core, 6)->dependency);
	end_task(cluster, 1, 0, 0);
	assert_int_equal(cancel(cluster, &(struct asker){.job = 4}), 0);
	assert_queue(cluster, "1_1:R 3:Dependency 5:Dependency 6:JobHeldUser");
	end_task(cluster, 1, 1, FAILURE);
	assert_queue(cluster, "3:R 5:Dependency 6:JobHeldUser");
	end(cluster, 3, 0);
	assert_queue(cluster, "5:R 6:JobHeldUser");
}

static void after_counts_its_delay_from_the_start(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "batch begin=60");
	ask_job(cluster, "batch d=after:1+2");
	cluster_wait(cluster, 179 * SECOND);
	assert_queue(cluster, "1:R 2:Dependency");
	cluster_wait(cluster, SECOND);
	assert_queue(cluster, "1:R 2:R");
}

static void aftercorr_lets_tasks_go_one_by_one(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "array=0-1");
	ask_job(cluster, "array=0-2 d=aftercorr:1");
	end_task(cluster, 1, 1, 0);
	assert_queue(cluster, "1_0:R 3_0,2:Dependency 3_1:R");
	end_task(cluster, 1, 0, FAILURE);
	assert_queue(cluster, "3_0:DependencyNeverSatisfied 3_1:R 3_2:R");
}

static void a_dependency_may_be_on_a_whole_array_or_on_one_pending_task(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "array=0-2 N=2");
	ask_job(cluster, "batch d=afterok:1");
	struct asker *asker = ask_job(cluster, "batch d=afterany:1_1,afterany:1");
	AUTO_FREE char *text = dependency_format(job_of(cluster, asker));

	assert_string_equal(text, "afterany:4(unfulfilled),afterany:1_*(unfulfilled)");
	end_task(cluster, 1, 0, 0);
	end_task(cluster, 1, 1, FAILURE);
	assert_queue(cluster, "1_2:R 3:DependencyNeverSatisfied 5:Dependency");
	end_task(cluster, 1, 2, 0);
	assert_queue(cluster, "3:DependencyNeverSatisfied 5:R");
}

static void a_bad_dependency_is_refused_with_its_fault(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	assert_refused(ask_job(cluster, "d=afterok:7"),
		       "Job dependency problem: there is no job 7");
	assert_refused(ask_job(cluster, "d=afterok:"),
		       "Job dependency problem: \"\" is not a job's id");
	assert_refused(
		ask_job(cluster, "d=aftreok:1"),
		"Job dependency problem: aftreok is no kind of dependency; did you mean afterok?");
}

static void a_requeued_job_waits_for_its_last_run_to_leave(void **state UNUSED)
{
	AUTO(cluster) cluster = cluster_create(TWO_CPUS);

	ask_job(cluster, "batch");
	ask_job(cluster, "batch d=afterany:1");
	set_node(cluster, 0, SLOW);
	job_requeue(cluster->core, core_find_job(cluster->core, 1), "was requeued");
	cluster_settle(cluster);
	assert_queue(cluster, "2:Dependency 1:BeginTime");
	cluster_wait(cluster, 10 * SECOND);
	assert_queue(cluster, "2:Dependency 1:Cleaning");
	set_node(cluster, 0, OBEYS);
	assert_queue(cluster, "2:Dependency 1:R");
	assert_int_equal(core_find_job(cluster->core, 1)->run, 1);
	assert_int_equal(core_find_run(cluster->core, 1, 0)->state, YH__JOB_STATE__JOB_REQUEUED);
	end(cluster, 1, 0);
	assert_queue(cluster, "2:R");
	assert_int_equal(ask_job(cluster, "batch")->job, 3);
}

static void a_heterogeneous_jobs_script_is_sought_in_its_first_component(void **state UNUSED)
{
	AUTO(cluster)
	cluster = cluster_create("NodeName=cn[0-1] CPUs=1\nPartitionName=a Nodes=cn0\n"
				 "PartitionName=b Nodes=cn1\n");
	struct asker *asker = ask_job(cluster, "batch p=b further=a");
	Yh__Stat stat = YH__STAT__INIT;

	assert_state(cluster, asker, RUNNING);
	struct order *order =
		core_order_message(cluster->core, job_of(cluster, asker), "hello", asker->token);

	assert_string_equal(order->names, "cn1");
	order_destroy(order);
	stat.job = asker->job;
	stat.has_step = true;
	stat.step = YH__STEP_NUMBER__BATCH_STEP;
	assert_int_equal(core_order_sample(cluster->core, &stat, &order, NULL), 0);
	assert_string_equal(order->names, "cn1");
	order_destroy(order);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_submission_that_is_sent_again_makes_no_second_job),
		cmocka_unit_test(a_script_is_stored_once_and_goes_with_its_last_job),
		cmocka_unit_test(jobs_start_by_priority_and_barred_ones_hold_nobody_back),
		cmocka_unit_test(a_job_ends_once_it_cannot_keep_its_deadline),
		cmocka_unit_test(a_job_starts_in_whichever_of_its_partitions_is_first_free),
		cmocka_unit_test(a_heterogeneous_jobs_script_is_sought_in_its_first_component),
		cmocka_unit_test(an_array_is_one_record_until_its_tasks_start),
		cmocka_unit_test(a_throttled_array_lets_others_pass),
		cmocka_unit_test(arrays_past_the_limits_are_refused),
		cmocka_unit_test(each_kind_of_dependency_follows_its_targets_outcome),
		cmocka_unit_test(singletons_run_in_order_and_mind_only_their_own_user),
		cmocka_unit_test(after_counts_its_delay_from_the_start),
		cmocka_unit_test(aftercorr_lets_tasks_go_one_by_one),
		cmocka_unit_test(a_dependency_may_be_on_a_whole_array_or_on_one_pending_task),
		cmocka_unit_test(a_bad_dependency_is_refused_with_its_fault),
		cmocka_unit_test(a_requeued_job_waits_for_its_last_run_to_leave),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
