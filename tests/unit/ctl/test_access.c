/* Who has which role. */
#include "ctl/daemon/requests/access.h"
#include "tests/unit/ctl/cluster.h"

enum { ROOT = 0, SLURM_USER = 64030, SLURMD_USER = 64031, OWNER = 1000, STRANGER = 1001 };

TEST(each_role_admits_only_its_own)
{
	static const uid_t callers[] = {ROOT, SLURM_USER, SLURMD_USER, OWNER, STRANGER};
	static const char *const admitted[] = {
		[ROLE_NOBODY] = "-----",    [ROLE_ANYONE] = "yyyyy",
		[ROLE_NODE] = "y-y--",	    [ROLE_ADMINISTRATOR] = "yy---",
		[ROLE_JOB_OWNER] = "y--y-", [ROLE_JOB_MANAGER] = "yy-y-",
		[ROLE_ROOT] = "y----",
	};
	const struct trust trust = {.controller = SLURM_USER, .node = SLURMD_USER};
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	const struct job *job = job_of(cluster, ask_job(cluster, ""));
	struct error error;

	for (size_t role = 0; role < ARRAY_SIZE(admitted); role++)
		for (size_t i = 0; i < ARRAY_SIZE(callers); i++)
			assert_int_equal(access_check(&trust, role, callers[i], job, &error),
					 admitted[role][i] == 'y' ? 0 : -EACCES);
	assert_string_equal(error.text, "Access/permission denied: job 1 belongs to alice");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_role_admits_only_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
