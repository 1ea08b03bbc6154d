/* gres.conf, and the keys that set how steps are bound. */
#include "conf/gres_file.h"
#include "tests/unit/conf/site.h"

static void files_cores_and_nodes_are_read(void **state)
{
	site_write("gres.conf",
		   "\xef\xbb\xbf# two kinds\r\nAutoDetect=off\r\n"
		   "nodename=g[1-2] name=GPU Type=a100 File=/dev/nvidia[0-1,3] Cores=0-3,8\r\n"
		   "Name=gpu\tMultipleFiles=/dev/a,/dev/b Count=1 \\\r\n"
		   "  Flags=amd_gpu_env,opencl_env\r\n"
		   "Name=bandwidth Count=4G Flags=CountOnly");
	const struct conf *conf = site_accepts(*state, "GresTypes=gpu,Bandwidth\n" REST, "");
	const struct gres_line *lines = conf->inner->gres_lines;

	assert_int_equal(conf->inner->gres_line_count, 3);
	assert_string_equal(lines[0].name, "gpu");
	assert_int_equal(lines[0].files.count, 3);
	assert_string_equal(lines[0].files.items[2], "/dev/nvidia3");
	assert_int_equal(rangeset_size(&lines[0].cores), 5);
	assert_false(gres_line_is_for(&lines[0], &conf->nodes[0]));
	assert_true(gres_line_is_for(&lines[1], &conf->nodes[0]));
	assert_true(lines[1].files_are_one);
	assert_int_equal(lines[1].variables, GRES_ROCM | GRES_OPENCL);
}

static void each_bad_line_is_reported(void **state)
{
	site_write("gres.conf", "File=/dev/a\n"
				"Name=gpu File=a\n"
				"Name=gpu File=/dev/a[0-1] Count=3\n"
				"Name=gpu File=/dev/a Cores=3-1\n"
				"Name=gpu Count=many\n"
				"Name=mps File=/dev/a Count=100\n"
				"Name=gpus File=/dev/a\n"
				"NodeName=\"g1 Name=gpu File=/dev/a\"\n");
	site_refuses(
		*state, REST,
		"error: gres.conf:1: the line names no resource: it needs Name=NAME\n"
		"error: gres.conf:2: the file \"a\" needs a full path\n"
		"error: gres.conf:3: Count=3 does not match the files, which make 2\n"
		"error: gres.conf:4: Cores: \"3-1\" is not a list such as 0-3,8\n"
		"error: gres.conf:5: Count: \"many\" is not a number such as 4 or 10G\n"
		"warning: gres.conf:6: sharing a GPU through mps is not implemented\n"
		"warning: gres.conf:7: gpus is not among GresTypes, so the line has no effect\n"
		"error: gres.conf:8: the line names no resource: it needs Name=NAME\n");
}

static void task_plugins_set_the_default_binding(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		"TaskPlugin=affinity,task/cgroup\nTaskPluginParam=Autobind=Cores,Verbose\n" REST,
		"");

	assert_true(conf->binding.automatic && conf->binding.verbose);
	assert_true(conf->binding.kind_is_fallback);
	assert_string_equal(conf->binding.kind, "cores");
	conf = site_accepts(
		*state, "TaskPlugin=task/none\nTaskPluginParam=SlurmdOffSpec\n" REST,
		"warning: slurm.conf:2: TaskPluginParam=SlurmdOffSpec is not implemented\n");
	assert_true(conf->binding.unconfined);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(files_cores_and_nodes_are_read),
		SITE_TEST(each_bad_line_is_reported),
		SITE_TEST(task_plugins_set_the_default_binding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
