/* Reservations, as time passes. */
#include <string.h>

#include "ctl/core/manage/surrender.h"
#include "ctl/core/reservation/reservation.h"
#include "tests/unit/ctl/cluster.h"

#define FOUR "Licenses=x:3\nNodeName=cn[0-3] CPUs=1\nPartitionName=work Nodes=ALL Default=YES\n"
#define assert_reserved(...) assert_string_equal(reserve(__VA_ARGS__), "")
#define assert_says(text, part) assert_non_null(strstr(text, part))

TEST(jobs_that_would_run_into_maintenance_wait_and_hold_back_none)
{
	AUTO(cluster) cluster = cluster_create(FOUR "SchedulerType=sched/builtin");

	assert_reserved(cluster, "m", "start=630 duration=10 users=root flags=maint nodes=ALL");
	struct asker *lengthy = ask_job(cluster, "N=4 t=631");

	assert_waits(cluster, lengthy, "Reservation");
	assert_says(lengthy->why, "Maintenance m begins at");
	assert_says(lengthy->why, "a time limit of 10:00 would fit");
	assert_int_equal(planned_start_of(cluster, lengthy), 1230);
	assert_state(cluster, ask_job(cluster, "t=630"), RUNNING);
	assert_int_equal(job_of(cluster, ask_job(cluster, "t=999 least_time=60"))->time_limit, 600);
	cluster_wait(cluster, 1229 * SECOND);
	assert_true(cluster->core->nodes[0].is_in_maintenance);
	assert_state(cluster, lengthy, PENDING);
	cluster_wait(cluster, SECOND);
	assert_state(cluster, lengthy, RUNNING);
	assert_int_equal(cluster->core->reservations->count, 0);
}

TEST(its_jobs_start_with_it_past_any_queue_and_end_with_it)
{
	AUTO(cluster) cluster = cluster_create(FOUR "ResvOverRun=1");

	assert_reserved(cluster, "a", "start=100 duration=2 users=alice nodes=cn[2-3]");
	assert_granted(ask_job(cluster, "N=2"), "cn[0-1] tasks 1(x2) cpus 1(x2)");
	assert_waits(cluster, ask_job(cluster, ""), "Resources");
	struct asker *inside = ask_job(cluster, "N=2 r=a"), *late = ask_job(cluster, "r=a");

	assert_waits(cluster, inside, "Reservation");
	assert_int_equal(planned_start_of(cluster, inside), 100);
	assert_says(refusal_of(ask_job(cluster, "N=3 r=a")), "does not fit there");
	cluster_wait(cluster, 100 * SECOND);
	assert_granted(inside, "cn[2-3] tasks 1(x2) cpus 1(x2)");
	assert_says(reserve(cluster, "a", NULL), "job 3 is running in it");
	assert_reserved(cluster, "a", "duration=3");
	cluster_wait(cluster, 239 * SECOND);
	assert_state(cluster, inside, RUNNING);
	assert_waits(cluster, late, "ReservationDeleted");
	cluster_wait(cluster, SECOND);
	assert_ended(inside, TIMEOUT, "reached the end of its reservation");
}

TEST(only_its_users_and_accounts_may_name_it)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	assert_reserved(cluster, "a", "start=0 duration=9 users=bob nodecnt=2");
	assert_says(refusal_of(ask_job(cluster, "r=a")), "alice is not among the users of a");
	assert_reserved(cluster, "a", "users=+alice,-bob accounts=Physics");
	assert_says(refusal_of(ask_job(cluster, "r=a A=chem")), "is for the accounts physics");
	assert_state(cluster, ask_job(cluster, "r=a A=physics"), RUNNING);
}

TEST(nodes_are_not_promised_twice)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	ask_job(cluster, "w=cn0 t=100");
	assert_says(reserve(cluster, "a", "start=99 duration=1 users=u nodes=cn0"),
		    "job 1 may still be");
	assert_reserved(cluster, "a", "start=100 duration=1 users=u nodes=cn[0-1] flags=daily");
	assert_says(reserve(cluster, "b", "start=86520 duration=1 users=u nodes=cn1"),
		    "a has some");
	assert_says(reserve(cluster, "b", "start=86520 duration=1 users=u nodecnt=3"),
		    "has 2 that suit");
	assert_reserved(cluster, "b", "start=86560 duration=1 users=u nodes=cn1");
	assert_reserved(cluster, "c", "start=100 duration=1 users=u nodes=cn1 flags=overlap");
	assert_reserved(cluster, "d",
			"start=0 duration=9 users=u nodes=ALL flags=maint,ignore_jobs");
}

TEST(reserved_licenses_are_kept_from_others)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	assert_reserved(cluster, "a", "start=100 duration=1 users=alice licenses=x*2");
	struct asker *lengthy = ask_job(cluster, "L=x:2 t=101");

	assert_waits(cluster, lengthy, "Licenses");
	assert_int_equal(planned_start_of(cluster, lengthy), 160);
	assert_state(cluster, ask_job(cluster, "L=x:3 t=100"), RUNNING);
	struct asker *inside = ask_job(cluster, "L=x:2 r=a");

	cluster_wait(cluster, 100 * SECOND);
	assert_state(cluster, inside, RUNNING);
	cluster_wait(cluster, 60 * SECOND);
	assert_state(cluster, lengthy, RUNNING);
}

TEST(a_daily_one_comes_again_after_a_restart_and_with_other_nodes)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	assert_reserved(cluster, "a", "start=0 duration=1 users=alice nodes=cn[2-3] flags=daily");
	cluster_wait(cluster, 60 * SECOND);
	struct asker *inside = ask_job(cluster, "batch r=a");

	cluster_restart(cluster, NULL, false);
	cluster_reconfigure(cluster,
			    "NodeName=cn[1-2] CPUs=1\nPartitionName=work Nodes=ALL Default=YES");
	cluster_wait(cluster, (86400 - 60) * SECOND);
	assert_string_equal(job_of(cluster, inside)->claim.nodes, "cn2");
}

static int hour_of(int64_t moment)
{
	struct tm date;

	return localtime_r(&(time_t){moment / SECOND}, &date)->tm_hour;
}

TEST(they_keep_to_the_local_time_when_the_clocks_change)
{
	const int64_t hour = 3600 * SECOND, midnight = 1711753200 * SECOND; /* 2024-03-30, in CET */

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	for (uint32_t days = 1; days <= 7; days += 6) {
		struct recurrence noon = {{midnight + 12 * hour, midnight + 13 * hour}, days};
		struct interval next = recurrence_after(&noon, noon.first.until);

		assert_int_equal(next.from - noon.first.from, (24 * days - 1) * hour);
		for (int count = 0; count < 400;
		     count++, next = recurrence_after(&noon, next.until))
			assert_int_equal(hour_of(next.from), 12);
	}
	/* The next day has no such hour. */
	struct recurrence night = {{midnight + 2 * hour, midnight + 3 * hour}, 1};
	struct interval skipped = recurrence_after(&night, night.first.until);

	assert_int_equal(skipped.until - skipped.from, hour);
	assert_int_equal(hour_of(recurrence_after(&night, skipped.until).from), 2);
	unsetenv("TZ");
	tzset();
}

TEST(a_node_that_a_job_has_given_up_can_be_reserved)
{
	AUTO(cluster) cluster = cluster_create(FOUR);
	AUTO(bitmap) spare = bitmap_create(cluster->conf->node_count);
	struct job *job = core_find_job(cluster->core, ask_job(cluster, "N=4")->job);

	bitmap_set_range(spare, 2, 2);
	job_surrender(cluster->core, job, spare, "has given up some of its nodes");
	cluster_settle(cluster);
	assert_reserved(cluster, "a", "start=10 duration=2 users=root nodes=cn2");
	assert_reserved(cluster, "b", "start=10 duration=2 users=root nodecnt=1");
	assert_says(reserve(cluster, "c", "start=10 duration=2 users=root nodes=cn1"),
		    "may still be running on cn1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jobs_that_would_run_into_maintenance_wait_and_hold_back_none),
		cmocka_unit_test(its_jobs_start_with_it_past_any_queue_and_end_with_it),
		cmocka_unit_test(only_its_users_and_accounts_may_name_it),
		cmocka_unit_test(nodes_are_not_promised_twice),
		cmocka_unit_test(a_node_that_a_job_has_given_up_can_be_reserved),
		cmocka_unit_test(reserved_licenses_are_kept_from_others),
		cmocka_unit_test(a_daily_one_comes_again_after_a_restart_and_with_other_nodes),
		cmocka_unit_test(they_keep_to_the_local_time_when_the_clocks_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
