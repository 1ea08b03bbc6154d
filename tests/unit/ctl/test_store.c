/* The store on a real disk: reopening, crashes, damage and rivals. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/store/store.h"
#include "tests/unit/unit.h"
#include "wire/message.h"
#include "wire/proto/control.pb-c.h"

/* Each test runs in a new directory. */
#define DATABASE "state/epoch-1/live.db"

static int enter_scratch(void **state)
{
	*state = xstrdup("/tmp/yhrm-store-XXXXXX");
	return mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

static int leave_scratch(void **state)
{
	AUTO_FREE char *path = *state;

	return chdir("/") < 0 ? -1 : nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static struct store *open_store(void)
{
	struct store *store = NULL;
	struct error error;

	if (store_open("state", STORE_ALONE, &store, &error) < 0)
		fail_msg("%s", error.text);
	return store;
}

/* The records of these tests are Locate messages, for the string in them. */
static int put(struct store *store, int64_t key, const char *text)
{
	AUTO_BUFFER struct buffer changes = {0};
	Yh__Locate record = YH__LOCATE__INIT;

	record.nodes = (char *)text;
	store_add_change(&changes, key, text ? &record : NULL);
	return store_commit(store, buffer_bytes(&changes), NULL);
}

static int list_record(void *owner, int64_t key, struct bytes packed, struct error *error UNUSED)
{
	AUTO_MESSAGE Yh__Locate *record = message_unpack(&yh__locate__descriptor, packed);

	buffer_printf(owner, "%d=%s ", (int)key, record->nodes);
	return 0;
}

static void assert_holds(const char *expected)
{
	AUTO(store) store = open_store();
	AUTO_BUFFER struct buffer listing = {0};

	assert_int_equal(store_read(store, INT64_MIN, list_record, &listing, NULL), 0);
	assert_string_equal(buffer_text(&listing), expected);
}

static void assert_refused_untouched(int code, const char *text)
{
	AUTO_BUFFER struct buffer before = {0}, after = {0};
	struct store *store = NULL;
	struct error error;

	assert_int_equal(file_read(AT_FDCWD, DATABASE, 8 * MIB, &before), 0);
	assert_int_equal(store_open("state", STORE_ALONE, &store, &error), -code);
	if (!strstr(error.text, text))
		fail_msg("'%s' lacks '%s'", error.text, text);
	assert_int_equal(file_read(AT_FDCWD, DATABASE, 8 * MIB, &after), 0);
	assert_int_equal(buffer_size(&after), buffer_size(&before));
	assert_memory_equal(buffer_data(&after), buffer_data(&before), buffer_size(&before));
}

/* Closing also moves the log into the database. */
static void run_sql(const char *sql)
{
	sqlite3 *database = NULL;

	assert_int_equal(sqlite3_open(DATABASE, &database), SQLITE_OK);
	assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
	sqlite3_close(database);
}

static void overwrite(off_t offset, size_t size)
{
	AUTO_CLOSE int fd = open(DATABASE, O_WRONLY);
	AUTO_FREE char *junk = memset(xmalloc(size), 'x', size);

	assert_int_equal(pwrite(fd, junk, size, offset), size);
}

TEST(records_and_the_secret_outlive_a_restart)
{
	struct store *store = open_store();
	struct key secret = *store_secret(store);

	assert_int_equal(put(store, 7, "old") | put(store, 3, "three") | put(store, 5, "five"), 0);
	assert_int_equal(put(store, 7, "seven") | put(store, 5, NULL), 0);
	store_destroy(store);
	assert_holds("3=three 7=seven ");
	store = open_store();
	assert_int_equal(store_epoch(store), 1);
	assert_memory_equal(store_secret(store), &secret, sizeof(secret));
	store_destroy(store);
}

TEST(commits_outlive_sigkill_even_after_the_log_has_started_over)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		struct store *store = open_store();

		for (int i = 0; i < 600; i++)
			put(store, 1, i % 2 ? "odd" : "even");
		put(store, 2, "last");
		raise(SIGKILL);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(WTERMSIG(status), SIGKILL);
	assert_holds("1=odd 2=last ");
}

TEST(a_commit_that_fails_can_be_made_later)
{
	struct store *store = open_store();
	struct rlimit usual, none;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	none = (struct rlimit){.rlim_max = usual.rlim_max};
	setrlimit(RLIMIT_FSIZE, &none);
	int result = put(store, 1, "lost");

	setrlimit(RLIMIT_FSIZE, &usual);
	assert_true(result < 0);
	assert_int_equal(put(store, 2, "kept"), 0);
	store_destroy(store);
	assert_holds("2=kept ");
}

TEST(its_files_are_private_and_loose_ones_are_refused)
{
	struct stat status;

	store_destroy(open_store());
	assert_int_equal(stat(DATABASE "-wal", &status), 0);
	assert_int_equal(status.st_mode & ALLPERMS, 0600);
	assert_int_equal(chmod(DATABASE, 0640), 0);
	assert_refused_untouched(EPERM, "live.db has mode 0640");
	assert_int_equal(chmod("state/epoch-1", 0755), 0);
	assert_refused_untouched(EPERM, "epoch-1 has mode 0755");
}

TEST(a_newer_version_is_refused)
{
	store_destroy(open_store());
	run_sql("PRAGMA user_version = 99");
	assert_refused_untouched(EPROTONOSUPPORT, "a newer yhctld wrote it: its version is 99");
}

TEST(damage_is_refused)
{
	store_destroy(open_store());
	run_sql("INSERT INTO records VALUES (1, x'00')");
	overwrite(2 * 4096L, 4096);
	assert_refused_untouched(EBADMSG, "is damaged");
	overwrite(0, 100);
	assert_refused_untouched(EBADMSG, "is damaged");
	assert_int_equal(truncate(DATABASE, 0), 0);
	assert_refused_untouched(EBADMSG, "it is empty");
}

TEST(only_one_controller_has_it_open)
{
	AUTO(store) first = open_store();
	struct store *second = NULL;
	struct error error;

	assert_int_equal(store_open("state", STORE_ALONE, &second, &error), -EBUSY);
	assert_non_null(strstr(error.text, "another controller is using it"));
}

TEST(a_later_epoch_fences_commits_and_is_the_one_to_reopen)
{
	struct store *store = open_store();

	assert_int_equal(mkdir("state/epoch-12", 0700), 0);
	assert_int_equal(put(store, 1, "late"), -ESTALE);
	store_destroy(store);
	assert_refused_untouched(ENOENT, "epoch-12/live.db");
	assert_int_equal(rename("state/epoch-1", "state/epoch-12"), 0);
	store = open_store();
	assert_int_equal(store_epoch(store), 12);
	store_destroy(store);
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

int main(void)
{
	const struct CMUnitTest tests[] = {
		STORE_TEST(records_and_the_secret_outlive_a_restart),
		STORE_TEST(commits_outlive_sigkill_even_after_the_log_has_started_over),
		STORE_TEST(a_commit_that_fails_can_be_made_later),
		STORE_TEST(its_files_are_private_and_loose_ones_are_refused),
		STORE_TEST(a_newer_version_is_refused),
		STORE_TEST(damage_is_refused),
		STORE_TEST(only_one_controller_has_it_open),
		STORE_TEST(a_later_epoch_fences_commits_and_is_the_one_to_reopen),
	};

	seal_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
