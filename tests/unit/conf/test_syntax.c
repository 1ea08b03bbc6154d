/* The text of slurm.conf: the ways people write it, included files, and limits. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "conf/syntax/reader.h"
#include "tests/unit/conf/site.h"

static void editors_leave_no_trace(void **state)
{
	const struct conf *conf = site_accepts(*state,
					       "\ufeffclustername = test \t# 集群名称\r\n"
					       "\r\n"
					       "\tSLURMCTLDHOST=head\u3000#\"\r\n"
					       "nodename\u00a0=\u00a0cn1\tcpus= 4  state=drain\r\n"
					       "PartitionName=p Nodes=cn1 Default=yes \\",
					       "");

	assert_string_equal(conf->cluster_name, "test");
	assert_string_equal(conf->controller_host, "head");
	assert_int_equal(conf->nodes[0].cpus, 4);
	assert_true(conf->nodes[0].down && conf->partitions[0].is_default);
}

static void line_ends_that_would_hide_the_text_are_named(void **state)
{
	site_refuses(*state, "# A comment\rSlurmctldHost=head\r",
		     "error: slurm.conf:1: lines end in CR alone: save the file with LF or CRLF\n");
}

static void quotes_and_backslashes_protect_a_hash(void **state)
{
	const struct conf *conf = site_accepts(*state,
					       "NodeName=a Reason=\"see ticket #7\" # \"why\"\n"
					       "NodeName=b Reason=\\#8#9\n" REST,
					       "");

	assert_string_equal(conf->nodes[0].reason, "see ticket #7");
	assert_string_equal(conf->nodes[1].reason, "#8");
	site_refuses(*state, "NodeName=a Reason=\"open\n" REST,
		     "error: slurm.conf:1: Reason: the closing quote is missing\n");
}

static void continued_lines_count_as_their_first(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		"NodeName=a,\\\r\n"
		"    b \\ # more to come\n"
		"    CPUs=2 stray\n"
		"# a comment does not continue \\\n"
		"Nonsense=1\n" REST,
		"warning: slurm.conf:1: \"stray\" is ignored: it is not of the form KEY=VALUE\n"
		"warning: slurm.conf:5: unknown key \"Nonsense\" is ignored\n");

	assert_int_equal(conf->nodes[1].cpus, 2);
}

static void a_blank_value_does_not_swallow_the_next_key(void **state)
{
	const struct conf *conf = site_accepts(
		*state, "PartitionName=spare Nodes= Hidden=YES\nAuthInfo = socket=/m\n" REST, "");

	assert_nodes(conf, conf->partitions[0].nodes, "");
	assert_true(conf->partitions[0].hidden);
	assert_string_equal(conf->munge_socket, "/m");
}

static void includes_are_relative_to_their_file(void **state)
{
	assert_int_equal(mkdir("test.d", 0700), 0);
	site_write("test.d/1.conf", "NodeName=DEFAULT CPUs=8");
	site_write("test.d/2.conf", "include \"rack one\"\n");
	site_write("test.d/rack one", "NodeName=cn1\nKilWait=1\n");
	const struct conf *conf =
		site_accepts(*state, CLUSTER "Include %c.d/*.conf\nInclude none/*\n" PARTITION,
			     "warning: test.d/rack one:2: unknown key \"KilWait\" is ignored; did "
			     "you mean KillWait?\n"
			     "note: slurm.conf:4: no file matches none/*\n");

	assert_int_equal(conf->nodes[0].cpus, 8);
}

static void bad_includes_are_errors_at_their_line(void **state)
{
	site_refuses(*state, "\nInclude gone\n",
		     "error: slurm.conf:2: cannot include gone: No such file or directory\n");
	site_write("back", "Include slurm.conf\n");
	site_refuses(*state, "Include back\n",
		     "error: back:1: cannot include slurm.conf: it would include itself\n");
	assert_int_equal(mkfifo("pipe", 0600), 0);
	site_refuses(*state, "Include pipe\n",
		     "error: slurm.conf:1: cannot include pipe: it is not a regular file\n");
	site_refuses(*state, "Include %c\n",
		     "error: slurm.conf:1: Include uses %c: set ClusterName before it\n");
}

/* Writes files 1 to `depth`, each of which includes the next `times` times. */
static void write_chain(int depth, int times)
{
	for (int i = 1; i <= depth; i++) {
		AUTO_FREE char *name = xasprintf("%d", i);
		AUTO_BUFFER struct buffer text = {0};

		for (int n = 0; i < depth && n < times; n++)
			buffer_printf(&text, "Include %d\n", i + 1);
		site_write(name, buffer_text(&text));
	}
}

static void includes_are_limited_in_depth_and_number(void **state)
{
	struct site *site = *state;

	write_chain(READER_MAX_DEPTH, 1);
	site_accepts(site, "Include 1\n" REST, "");
	write_chain(READER_MAX_DEPTH + 1, 1);
	site_refuses(site, NULL,
		     "error: 16:1: cannot include 17: files are included more than 16 deep\n");
	write_chain(READER_MAX_DEPTH, 10);
	assert_int_equal(site_load(site, CONF_WHOLE, NULL), -E2BIG);
	assert_non_null(strstr(site->error.text, "more than 4096 files"));
}

static void lines_and_files_are_limited_in_size(void **state)
{
	AUTO_FREE char *longest = xasprintf("%*s\n" REST, READER_MAX_LINE, "KillWait=7");
	AUTO_FREE char *continued = xasprintf("a\\\n%s", longest);

	assert_int_equal(site_accepts(*state, longest, "")->kill_wait, 7);
	site_refuses(*state, continued, "error: slurm.conf:2: the line is longer than 1 MiB\n");
	site_write("slurm.conf", "");
	assert_int_equal(truncate("slurm.conf", READER_MAX_BYTES), 0);
	site_refuses(*state, NULL,
		     "error: slurm.conf:1: the file holds zero bytes: save it as text in UTF-8\n");
	assert_int_equal(truncate("slurm.conf", READER_MAX_BYTES + 1), 0);
	assert_int_equal(site_load(*state, CONF_COMMAND, NULL), -EFBIG);
}

static void any_mix_of_words_loads_or_names_its_file(void **state)
{
	static const char *const pieces[] = {
		"\nNodeName=",
		"\nPartitionName=",
		"\nNodeSet=",
		"\nDownNodes=",
		"\nSlurmctldHost=",
		" Nodes=",
		" Port=",
		" NodeAddr=",
		" CPUs=",
		" Boards=",
		" Feature=",
		"DEFAULT",
		"ALL",
		"a",
		"b",
		"65535",
		"[1-3]",
		"[",
		"(",
		")",
		",",
		"-",
		"=",
		"\"",
		"#",
		"\\\n",
		" ",
	};
	struct site *site = *state;

	for (uint64_t round = 0, seed = 1; round < 2000; round++) {
		AUTO_BUFFER struct buffer text = {0};

		buffer_append_text(&text, REST);
		for (int i = 0; i < 12; i++)
			buffer_append_text(&text, pieces[test_random(&seed, ARRAY_SIZE(pieces))]);
		if (site_load(site, CONF_WHOLE, buffer_text(&text)) < 0)
			assert_non_null(strstr(site->error.text, "/slurm.conf:"));
		else
			assert_true(conf_find_node(site->conf, "zz") >= 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(editors_leave_no_trace),
		SITE_TEST(line_ends_that_would_hide_the_text_are_named),
		SITE_TEST(quotes_and_backslashes_protect_a_hash),
		SITE_TEST(continued_lines_count_as_their_first),
		SITE_TEST(a_blank_value_does_not_swallow_the_next_key),
		SITE_TEST(includes_are_relative_to_their_file),
		SITE_TEST(bad_includes_are_errors_at_their_line),
		SITE_TEST(includes_are_limited_in_depth_and_number),
		SITE_TEST(lines_and_files_are_limited_in_size),
		SITE_TEST(any_mix_of_words_loads_or_names_its_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
