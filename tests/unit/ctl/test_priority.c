/* Priorities, and the two ways of sharing fairly. */
#include "ctl/sched/fair_share.h"
#include "tests/unit/ctl/cluster.h"

#define BUSY "NodeName=cn[0-3] CPUs=1\nPartitionName=work Nodes=ALL Default=YES Priority=4\n"

static uint32_t priority_of(const struct cluster *cluster, const struct asker *asker)
{
	return job_priority(job_of(cluster, asker));
}

TEST(each_factor_counts_by_its_weight)
{
	static const struct {
		const char *conf, *job;
		uint32_t priority;
	} cases[] = {
		{BUSY, "nice=7", 99993},
		{BUSY "PriorityWeightJobSize=1000", "N=3", 750},
		{BUSY "PriorityWeightJobSize=1000\nPriorityFavorSmall=1", "N=3 nice=50", 200},
		{BUSY "PriorityWeightJobSize=1000\nPriorityType=priority/basic", "N=3", 100000},
		{BUSY "PriorityWeightPartition=800\nPartitionName=low Nodes=ALL Priority=1",
		 "p=low", 200},
		{BUSY "PriorityWeightPartition=800\nPartitionName=b Nodes=ALL PriorityJobFactor=8",
		 "", 400},
		{BUSY "PriorityWeightAge=1000\nPriorityMaxAge=20", "", 500},
		{BUSY "PriorityWeightAge=1000\nPriorityMaxAge=20", "begin=300", 250},
		{BUSY "PriorityWeightAge=1000\nPriorityMaxAge=1", "", 1000},
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(cluster) cluster = cluster_create(cases[i].conf);

		ask_job(cluster, "N=4");
		struct asker *waiting = ask_job(cluster, cases[i].job);

		cluster_wait(cluster, 600 * SECOND);
		assert_int_equal(priority_of(cluster, waiting), cases[i].priority);
	}
}

TEST(an_old_small_job_overtakes_a_new_large_one_as_it_ages)
{
	AUTO(cluster)
	cluster = cluster_create(
		BUSY "PriorityWeightJobSize=100\nPriorityWeightAge=1000\nPriorityMaxAge=60");

	ask_job(cluster, "N=4");
	struct asker *small = ask_job(cluster, "N=1");

	cluster_wait(cluster, 290 * SECOND);
	assert_waits(cluster, ask_job(cluster, "N=4"), "Resources");
	assert_waits(cluster, small, "Priority");
	cluster_wait(cluster, 10 * SECOND);
	assert_waits(cluster, small, "Resources");
}

/* root has the accounts a and b; a has the users ann and al, and b has bob. */
enum { ROOT, A, B, ANN, AL, BOB, HOLDERS };

static void grow_tree(struct shareholder *all, double ann, double al, double bob)
{
	all[ROOT] = (struct shareholder){&all[A], .usage = ann + al + bob};
	all[A] = (struct shareholder){&all[ANN], &all[B], 3, .usage = ann + al};
	all[B] = (struct shareholder){&all[BOB], NULL, 1, .usage = bob};
	all[ANN] = (struct shareholder){NULL, &all[AL], 1, .is_user = true, .usage = ann};
	all[AL] = (struct shareholder){.shares = 2, .is_user = true, .usage = al};
	all[BOB] = (struct shareholder){.shares = 1, .is_user = true, .usage = bob};
}

#define assert_near(a, b) assert_float_equal(a, b, 1e-6)

TEST(the_manuals_formula)
{
	struct shareholder all[HOLDERS];

	grow_tree(all, 400, 0, 100);
	fair_share_by_formula(all, 1000);
	assert_near(all[ANN].factor, (0.25 - 0.4 + 1) / 2);
	assert_near(all[AL].factor, (0.5 + 1) / 2);
	assert_near(all[BOB].factor, (0.25 - 0.1 + 1) / 2);

	all[AL].follows_parent = true;
	fair_share_by_formula(all, 1000);
	assert_near(all[AL].factor, all[A].factor);
	assert_near(all[ANN].normal_shares, 0.75);
}

TEST(under_fair_tree_an_account_that_has_had_more_puts_all_its_users_behind)
{
	struct shareholder all[HOLDERS];

	grow_tree(all, 900, 0, 100);
	fair_share_by_tree(all);
	assert_near(all[BOB].factor, 1);
	assert_near(all[AL].factor, 2.0 / 3);
	assert_near(all[ANN].factor, 1.0 / 3);

	grow_tree(all, 0, 0, 0);
	fair_share_by_tree(all);
	assert_near(all[ANN].factor, all[BOB].factor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_factor_counts_by_its_weight),
		cmocka_unit_test(an_old_small_job_overtakes_a_new_large_one_as_it_ages),
		cmocka_unit_test(the_manuals_formula),
		cmocka_unit_test(
			under_fair_tree_an_account_that_has_had_more_puts_all_its_users_behind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
