/* Each limit of an association and of a QOS, at each stage (manual, §15.1.1). */
#include <stdio.h>
#include <string.h>

#include "ctl/acct/amend/draft.h"
#include "ctl/core/policy/policy.h"
#include "tests/unit/ctl/cluster.h"
#include "wire/message.h"

#define CONF                                                                  \
	"NodeName=cn[0-3] CPUs=4 RealMemory=1000 Gres=gpu:2\nGresTypes=gpu\n" \
	"PartitionName=work Nodes=ALL Default=YES\nPriorityDecayHalfLife=0\n" \
	"PartitionName=capped Nodes=ALL QOS=cap\nAccountingStorageEnforce=limits,qos"
#define MINUTE (60 * SECOND)

/* Gives the core a registry as changed by "NAME KEY=VALUE...", which is added if it is missing. */
static void put(struct cluster *cluster, Yh__Entity__Kind kind, const char *text)
{
	AUTO_REGISTRY struct registry registry = {0};
	AUTO_DRAFT struct draft draft = {&registry,
					 .author = {&registry, "root", RANK_ADMINISTRATOR}};
	AUTO_ENTITIES struct entities all = {0};
	AUTO_FREE char *copy = xstrdup(text);
	Yh__Amendment__Word words[8], *pointers[8];
	Yh__Amendment amendment = {
		.verb = YH__AMENDMENT__VERB__PUT, .kind = kind, .where = pointers};
	struct error error = {0};

	for (int each = 0; each <= KIND(WCKEY); each++)
		REGISTRY_FOR_EACH(entity, &cluster->core->policy->registry, each)
			registry_put(&registry, message_copy(entity));
	for (char *rest = copy, *word; (word = strsep(&rest, " ")); amendment.n_where++) {
		char *key = amendment.n_where ? strsep(&word, "=") : "";

		words[amendment.n_where] = (Yh__Amendment__Word){.key = key, .value = word};
		pointers[amendment.n_where] = &words[amendment.n_where];
	}
	draft_amend(&draft,
		    &(Yh__Amend){.n_amendments = 1, .amendments = &(Yh__Amendment *){&amendment}},
		    &error);
	assert_string_equal(error.text, "");
	for (int each = 0; each <= KIND(WCKEY); each++)
		REGISTRY_FOR_EACH(entity, &registry, each)
			entities_add(&all, entity);
	core_take_registry(cluster->core,
			   &(Yh__RegistryNews){.is_whole = true,
					       .n_entities = all.count,
					       .entities = (Yh__Entity **)all.items});
	cluster_settle(cluster);
}

/* alice is on physics, which is below science. */
static struct cluster *create_site(const char *conf)
{
	struct cluster *cluster = cluster_create(conf);

	put(cluster, KIND(CLUSTER), cluster->core->policy->cluster);
	put(cluster, KIND(QOS), "high");
	put(cluster, KIND(QOS), "cap");
	put(cluster, KIND(ACCOUNT), "science QOS=normal,high");
	put(cluster, KIND(ACCOUNT), "physics Parent=science");
	put(cluster, KIND(USER), "alice Account=physics");
	return cluster;
}

enum stage { REFUSED, FAILS, WAITS_FOR_JOBS, WAITS_FOR_RESOURCES, USED_UP, TIMES_OUT };

/* `within` just keeps to the limit. `beyond` is over it: alone, or after `within` has started. */
static const struct limit_case {
	const char *limit, *of_qos;
	enum stage stage;
	const char *within, *beyond;
} cases[] = {
	/* clang-format off */
	{"GrpSubmitJobs=1",  NULL,                     REFUSED, "", ""},
	{"MaxSubmitJobs=1",  "MaxSubmitJobsPerUser=1", REFUSED, "", ""},
	{"GrpSubmitJobs=3",  NULL,                     REFUSED, "", "array=1-3"},
	{"GrpNodes=2",       NULL,                     REFUSED, "N=2", "N=3"},
	{"MaxNodesPerJob=2", NULL,                     REFUSED, "N=2", "N=3"},
	{"GrpCPUs=3",        NULL,                     REFUSED, "n=3", "n=4"},
	{"MaxCPUsPerJob=3",  NULL,                     REFUSED, "n=3", "n=4"},
	{"MaxWall=2",        NULL,                     REFUSED, "t=120", "t=121"},
	{"MaxTRES=mem=100",  NULL,                     REFUSED, "mem=100", "mem=101"},
	{"GrpTRES=gres/gpu=1", NULL,                   REFUSED, "gres=gpu:1", "gres=gpu:2"},

	{"GrpCPUs=3",          NULL, FAILS, "n=3", "n=4"},
	{"GrpNodes=2",         NULL, FAILS, "N=2", "N=3"},
	{"MaxCPUMinsPerJob=4", NULL, FAILS, "n=2 t=120", "n=2 t=180"},
	{"MaxCPUsPerJob=3",    NULL, FAILS, "n=3", "n=4"},
	{"MaxCPUsPerJob=3",    NULL, FAILS, "n=3", "X"},
	{"MaxNodesPerJob=2",   NULL, FAILS, "N=2", "N=3"},
	{"MaxWall=2",          NULL, FAILS, "t=120", "t=180"},

	{"GrpJobs=1",  NULL,               WAITS_FOR_JOBS, "", ""},
	{"MaxJobs=1",  "MaxJobsPerUser=1", WAITS_FOR_JOBS, "", ""},
	{"GrpCPUs=3",  NULL,               WAITS_FOR_RESOURCES, "n=2", "n=2"},
	{"GrpCPUs=5",  NULL,               WAITS_FOR_RESOURCES, "X", "X"},
	{"GrpNodes=3", NULL,               WAITS_FOR_RESOURCES, "N=2", "N=2"},
	{"GrpTRES=gres/gpu=2", NULL,       WAITS_FOR_RESOURCES, "gres=gpu:2", "gres=gpu:1"},
	{"GrpMemory=150",      NULL,       WAITS_FOR_RESOURCES, "mem=100", "mem=100"},

	/* These run for two minutes. */
	{"GrpCPUMins=4",       NULL, USED_UP,   "n=2", ""},
	{"GrpWall=2",          NULL, USED_UP,   "n=2", ""},
	{"MaxCPUMinsPerJob=4", NULL, TIMES_OUT, "n=2 t=600", NULL},
	/* clang-format on */
};

/* Where the limit is set. */
static const struct holder_case {
	Yh__Entity__Kind kind;
	const char *name, *options;
} holders[] = {
	{KIND(USER), "alice Account=physics", ""},
	{KIND(ACCOUNT), "physics", ""},
	{KIND(ACCOUNT), "science", ""},
	{KIND(QOS), "high", "q=high"},
	{KIND(QOS), "cap", "p=capped"},
};

struct trial {
	struct cluster *cluster;
	const struct limit_case *limit;
	const struct holder_case *holder;
};

static void impose(const struct trial *trial)
{
	const char *limit = trial->holder->kind == KIND(QOS) ? trial->limit->of_qos : NULL;
	AUTO_FREE char *text =
		xasprintf("%s %s", trial->holder->name, limit ?: trial->limit->limit);

	put(trial->cluster, trial->holder->kind, text);
}

static struct asker *ask(const struct trial *trial, const char *options, const char *more)
{
	AUTO_FREE char *all = xasprintf("%s %s %s", trial->holder->options, options, more);

	return ask_job(trial->cluster, all);
}

static void assert_is(const struct trial *trial, const struct asker *asker, Yh__JobState state,
		      const char *reason)
{
	const struct job *job = asker->result ? NULL : job_of(trial->cluster, asker);

	if (!job || job->state != state || strcmp(reason_name(job->reason), reason) != 0)
		fail_msg("%s of %s: %s", trial->limit->limit, trial->holder->name,
			 job ? reason_name(job->reason) : asker->error.text);
}

static void check_refused(const struct trial *trial)
{
	impose(trial);
	assert_is(trial, ask(trial, trial->limit->within, ""), RUNNING, "None");
	assert_int_equal(ask(trial, trial->limit->beyond, "")->result, -EDQUOT);
}

static void check_fails(const struct trial *trial)
{
	struct asker *beyond = ask(trial, trial->limit->beyond, "begin=10");
	struct asker *within = ask(trial, trial->limit->within, "begin=10");

	impose(trial);
	cluster_wait(trial->cluster, 11 * SECOND);
	assert_is(trial, beyond, FAILED, "InvalidAccount");
	assert_is(trial, within, RUNNING, "None");
}

static void check_waits(const struct trial *trial)
{
	impose(trial);
	struct asker *first = ask(trial, trial->limit->within, ""),
		     *second = ask(trial, trial->limit->beyond, "");

	assert_is(trial, first, RUNNING, "None");
	assert_is(trial, second, PENDING,
		  trial->limit->stage == WAITS_FOR_JOBS ? "AssociationJobLimit"
							: "AssociationResourceLimit");
	finish(trial->cluster, first, 0);
	assert_is(trial, second, RUNNING, "None");
}

static void check_times_out(const struct trial *trial)
{
	struct asker *job = ask(trial, trial->limit->within, "");

	impose(trial);
	cluster_wait(trial->cluster, 2 * MINUTE - 2 * SECOND);
	assert_is(trial, job, RUNNING, "None");
	cluster_wait(trial->cluster, 4 * SECOND);
	assert_is(trial, job, TIMEOUT, "TimeLimit");
	if (trial->limit->beyond)
		assert_is(trial, ask(trial, trial->limit->beyond, ""), PENDING,
			  "AssociationJobLimit");
}

TEST(every_limit_of_every_holder_has_its_outcome_at_each_stage)
{
	static void (*const checks[])(const struct trial *trial) = {
		[REFUSED] = check_refused,	[FAILS] = check_fails,
		[WAITS_FOR_JOBS] = check_waits, [WAITS_FOR_RESOURCES] = check_waits,
		[USED_UP] = check_times_out,	[TIMES_OUT] = check_times_out,
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases) * ARRAY_SIZE(holders); i++) {
		AUTO(cluster) cluster = create_site(CONF);
		const struct trial trial = {cluster, &cases[i / ARRAY_SIZE(holders)],
					    &holders[i % ARRAY_SIZE(holders)]};

		checks[trial.limit->stage](&trial);
	}
}

#define assert_runs(cluster, asker) assert_int_equal(job_of(cluster, asker)->state, RUNNING)

TEST(without_enforcement_a_limit_bars_nothing)
{
	AUTO(cluster) cluster = create_site(FOUR_NODES);

	put(cluster, KIND(ACCOUNT), "physics GrpCPUs=1");
	assert_runs(cluster, ask_job(cluster, "n=4"));
	assert_runs(cluster, ask_job(cluster, "A=unheard"));
}

TEST(the_limit_of_a_qos_takes_the_place_of_the_associations)
{
	AUTO(cluster) cluster = create_site(CONF);

	put(cluster, KIND(ACCOUNT), "physics MaxNodes=1 MaxWall=1");
	put(cluster, KIND(QOS), "high MaxNodes=3");
	assert_runs(cluster, ask_job(cluster, "N=3 q=high"));
	assert_int_equal(ask_job(cluster, "N=3")->result, -EDQUOT);
	assert_int_equal(ask_job(cluster, "q=high t=61")->result, -EDQUOT);
}

TEST(a_range_of_nodes_and_an_unchosen_time_are_cut_to_fit)
{
	AUTO(cluster) cluster = create_site(CONF);

	put(cluster, KIND(ACCOUNT), "science MaxNodes=2 MaxWall=3");
	const struct job *job = job_of(cluster, ask_job(cluster, "N=1-4"));

	assert_int_equal(job->node_count, 2);
	assert_int_equal(job->time_limit, 180);
}

TEST(a_job_that_waits_for_a_limit_holds_nobody_back)
{
	AUTO(cluster) cluster = create_site(CONF);

	put(cluster, KIND(USER), "alice Account=physics MaxJobs=1");
	ask_job(cluster, "");
	struct asker *second = ask_job(cluster, "N=4"), *third = ask_job(cluster, "");

	cluster->uid = 0;
	assert_runs(cluster, ask_job(cluster, ""));
	put(cluster, KIND(USER), "alice Account=physics MaxJobs=2");
	assert_runs(cluster, second);
	assert_waits(cluster, third, "AssociationJobLimit");
}

TEST(a_limit_in_one_partition_leaves_the_other_open)
{
	AUTO(cluster) cluster = create_site(CONF);

	put(cluster, KIND(QOS), "cap GrpJobs=1");
	ask_job(cluster, "p=capped");
	assert_string_equal(job_partition(job_of(cluster, ask_job(cluster, "p=capped,work"))),
			    "work");
}

TEST(the_usage_factor_makes_time_count_for_more)
{
	AUTO(cluster) cluster = create_site(CONF);

	put(cluster, KIND(ACCOUNT), "physics GrpCPUMins=4");
	put(cluster, KIND(QOS), "high UsageFactor=4");
	struct asker *job = ask_job(cluster, "q=high");

	cluster_wait(cluster, MINUTE - SECOND);
	assert_runs(cluster, job);
	cluster_wait(cluster, 3 * SECOND);
	assert_int_equal(job_of(cluster, job)->state, TIMEOUT);
}

TEST(under_safe_a_job_starts_only_with_the_time_to_finish)
{
	AUTO(cluster) cluster = create_site(CONF ",safe");

	put(cluster, KIND(ACCOUNT), "physics GrpCPUMins=10");
	struct asker *first = ask_job(cluster, "t=360"), *second = ask_job(cluster, "t=360");

	assert_waits(cluster, second, "AssociationJobLimit");
	cluster_wait(cluster, MINUTE);
	finish(cluster, first, 0);
	assert_runs(cluster, second);
}

TEST(limits_and_what_has_been_spent_outlast_a_restart_and_the_job)
{
	AUTO(cluster) cluster = create_site(CONF "\nMinJobAge=10");

	put(cluster, KIND(ACCOUNT), "science GrpCPUMins=4");
	struct asker *first = ask_job(cluster, "n=2 detached");

	cluster_wait(cluster, MINUTE);
	finish(cluster, first, 0);
	cluster_wait(cluster, MINUTE);
	struct asker *second = ask_job(cluster, "n=2 detached");

	cluster_wait(cluster, 30 * SECOND);
	cluster_restart(cluster, NULL, false);
	cluster_wait(cluster, 28 * SECOND);
	assert_runs(cluster, second);
	cluster_wait(cluster, 4 * SECOND);
	assert_int_equal(job_of(cluster, second)->state, TIMEOUT);
}

TEST(decay_lets_a_waiting_job_start)
{
	AUTO(cluster)
	cluster =
		create_site(FOUR_NODES "AccountingStorageEnforce=limits\nPriorityDecayHalfLife=10");
	struct asker *first = ask_job(cluster, "n=16");

	cluster_wait(cluster, MINUTE);
	finish(cluster, first, 0);
	put(cluster, KIND(ACCOUNT), "physics GrpCPUMins=8");
	struct asker *second = ask_job(cluster, "");

	cluster_wait(cluster, 8 * MINUTE);
	assert_waits(cluster, second, "AssociationJobLimit");
	cluster_wait(cluster, 3 * MINUTE);
	assert_true(job_of(cluster, second)->started);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_limit_of_every_holder_has_its_outcome_at_each_stage),
		cmocka_unit_test(without_enforcement_a_limit_bars_nothing),
		cmocka_unit_test(the_limit_of_a_qos_takes_the_place_of_the_associations),
		cmocka_unit_test(a_range_of_nodes_and_an_unchosen_time_are_cut_to_fit),
		cmocka_unit_test(a_job_that_waits_for_a_limit_holds_nobody_back),
		cmocka_unit_test(a_limit_in_one_partition_leaves_the_other_open),
		cmocka_unit_test(the_usage_factor_makes_time_count_for_more),
		cmocka_unit_test(under_safe_a_job_starts_only_with_the_time_to_finish),
		cmocka_unit_test(limits_and_what_has_been_spent_outlast_a_restart_and_the_job),
		cmocka_unit_test(decay_lets_a_waiting_job_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
