/* yhd takes a helper's work for done only if it has seen that end well. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "node/daemon/helpers.h"
#include "tests/unit/unit.h"

static void note_failure(void *owner, bool has_failed, const char *text UNUSED)
{
	*(bool *)owner = has_failed;
}

TEST(a_helper_that_cannot_be_watched_has_failed)
{
	static struct node node;
	AUTO_STRINGS struct strings arguments = {0};
	int last = open("/dev/null", O_RDONLY | O_CLOEXEC);
	struct rlimit before;
	bool has_failed = false;

	strings_add(&arguments, xstrdup("/bin/true"));
	close(last);
	getrlimit(RLIMIT_NOFILE, &before);
	/* The file for its answer takes the one descriptor that is left. */
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){last + 1, before.rlim_max}), 0);
	const struct helper *helper =
		helper_ask(&node, &arguments, NULL, note_failure, &has_failed);

	setrlimit(RLIMIT_NOFILE, &before);
	assert_null(helper);
	assert_true(has_failed);
	assert_int_equal(node.helper_count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_helper_that_cannot_be_watched_has_failed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
