/* Final figures stay in the spool until the controller has asked for them, and gone on. */
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "node/daemon/usage/finals.h"
#include "tests/unit/unit.h"

enum { ISSUER = 7, JOB = 12 };
#define MINUTE (60 * SECOND)

static const Yh__LedgerEntry whole_job = {.issuer = ISSUER, .job = JOB};

struct spool {
	char directory[32];
	char *path;
	struct ledger *ledger;
	struct finals *finals;
	int64_t now;
};

static void add_step(struct spool *spool, uint32_t number)
{
	const Yh__LedgerEntry step = {.issuer = ISSUER, .job = JOB, .step = number};
	AUTO_MESSAGE Yh__Usage *usage = usage_create(number);

	usage_add_task(usage, 0, (uint64_t[USAGE_MEASURES]){0});
	finals_add(spool->finals, &step, usage);
}

static int set_up(void **state)
{
	struct spool *spool = *state = NEW(struct spool);

	*spool = (struct spool){.directory = "/tmp/yhrm-finals-XXXXXX"};
	assert_non_null(mkdtemp(spool->directory));
	AUTO_FREE char *ledger = xasprintf("%s/ledger", spool->directory);

	assert_int_equal(ledger_open(ledger, &spool->ledger, NULL), 0);
	spool->path = xasprintf("%s/usage", spool->directory);
	spool->finals = finals_open(spool->path, spool->ledger);
	add_step(spool, 0);
	add_step(spool, 1);
	return 0;
}

static int tear_down(void **state)
{
	AUTO_FREE struct spool *spool = *state;
	AUTO_CLOSE int parent = open("/tmp", O_PATH | O_CLOEXEC);

	finals_destroy(spool->finals);
	ledger_destroy(spool->ledger);
	free(spool->path);
	return file_remove_tree(parent, spool->directory);
}

static void note_step(void *owner, const Yh__Usage *usage)
{
	*(unsigned *)owner |= 1U << usage->step;
}

/* A bit for each step. */
static unsigned show(struct spool *spool, const Yh__LedgerEntry *scope, bool is_release)
{
	unsigned steps = 0;

	finals_show(spool->finals, scope, is_release, note_step, &steps);
	return steps;
}

static void give_orders(struct spool *spool, int count, int64_t pause)
{
	while (count--)
		finals_age(spool->finals, ISSUER, spool->now += pause);
}

static void restart(struct spool *spool)
{
	finals_destroy(spool->finals);
	spool->finals = finals_open(spool->path, spool->ledger);
}

static void only_what_was_released_is_dropped(void **state)
{
	const Yh__LedgerEntry first_step = {.issuer = ISSUER, .job = JOB, .has_step = true};

	assert_int_equal(show(*state, &first_step, true), 1);
	give_orders(*state, 10, MINUTE);
	restart(*state);
	assert_int_equal(show(*state, &whole_job, false), 2);
}

static void neither_an_absence_nor_a_burst_of_orders_drops_anything(void **state)
{
	show(*state, &whole_job, true);
	give_orders(*state, 1, 600 * MINUTE);
	give_orders(*state, 1000, MILLISECOND);
	assert_int_equal(show(*state, &whole_job, true), 3);
}

static void a_torn_tail_costs_only_its_own_step(void **state)
{
	struct spool *spool = *state;
	AUTO_CLOSE int file = open(spool->path, O_WRONLY | O_CLOEXEC);

	assert_int_equal(ftruncate(file, lseek(file, 0, SEEK_END) - 1), 0);
	restart(spool);
	add_step(spool, 2);
	restart(spool);
	assert_int_equal(show(spool, &whole_job, false), 1 | 4);
}

static void a_full_disk_leaves_the_old_figures(void **state)
{
	struct spool *spool = *state;
	AUTO_FREE char *fresh = xasprintf("%s.new", spool->path);

	assert_int_equal(symlink("/dev/full", fresh), 0);
	restart(spool);
	assert_int_equal(unlink(fresh), 0);
	restart(spool);
	assert_int_equal(show(spool, &whole_job, false), 1 | 2);
}

#define SPOOL_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPOOL_TEST(only_what_was_released_is_dropped),
		SPOOL_TEST(neither_an_absence_nor_a_burst_of_orders_drops_anything),
		SPOOL_TEST(a_torn_tail_costs_only_its_own_step),
		SPOOL_TEST(a_full_disk_leaves_the_old_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
