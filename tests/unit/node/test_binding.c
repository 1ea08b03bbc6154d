/* Binding on a made-up machine: two sockets, each a NUMA node of two cores with two threads. */
#include <string.h>

#include "base/buffer.h"
#include "node/binding/bindings.h"
#include "tests/unit/unit.h"

enum { CPUS = 8, GPUS = 4 };

static struct fixture {
	Yh__Hardware__Cpu cpus[CPUS], *cpu_list[CPUS];
	Yh__Inventory__Device devices[GPUS], *device_list[GPUS];
	Yh__Hardware hardware;
	Yh__Inventory inventory;
	Yh__Share__Generic gpus, *generics[1];
	Yh__Share share;
	binding_rule rules[3];
	Yh__Binding wish;
	struct binding_scene scene;
	struct buffer text;
} the;

/* As Linux does, it numbers the first threads 0-3, and their siblings 4-7. */
static int set_up(void **state UNUSED)
{
	static uint32_t sockets[2][2] = {{0, 4}, {4, 8}};

	the = (struct fixture){
		.hardware = {.n_cpus = CPUS, .cpus = the.cpu_list, .sockets = 2, .cores = 4},
		.inventory = {.cpus = CPUS,
			      .sockets = 2,
			      .cores_per_socket = 2,
			      .threads_per_core = 2,
			      .host_nodes = 1,
			      .devices = the.device_list,
			      .gpu_variables = YH__INVENTORY__GPU_VARIABLE__CUDA},
		.wish = {.cpus = &the.rules[BINDING_CPUS],
			 .memory = &the.rules[BINDING_MEMORY],
			 .gpus = &the.rules[BINDING_GPUS]},
		.scene = {&the.hardware, &the.inventory, &the.share, &the.wish, .cpus_per_task = 1},
	};
	for (uint32_t i = 0; i < CPUS; i++) {
		the.cpus[i] = (Yh__Hardware__Cpu){.number = i / 2 + i % 2 * 4,
						  .core = i / 2,
						  .socket = i / 4,
						  .domain = i / 4};
		the.cpu_list[i] = &the.cpus[i];
	}
	for (uint32_t i = 0; i < GPUS; i++) {
		the.devices[i] =
			(Yh__Inventory__Device){.name = "gpu",
						.index = i,
						.ordinal = i,
						.kind = YH__INVENTORY__DEVICE__KIND__CHARACTER,
						.n_near_cpus = 2,
						.near_cpus = sockets[i / 2]};
		the.device_list[i] = &the.devices[i];
	}
	return 0;
}

static int tear_down(void **state UNUSED)
{
	for (size_t i = 0; i < ARRAY_SIZE(the.rules); i++)
		free(the.rules[i].list);
	buffer_release(&the.text);
	return 0;
}

static void give_cpus(uint32_t first, uint32_t end)
{
	static uint32_t words[2];

	words[0] = first;
	words[1] = end;
	the.share.step_cpus = words;
	the.share.n_step_cpus = 2;
}

static void give_gpus(uint32_t first, uint32_t end)
{
	static uint32_t words[2];

	words[0] = first;
	words[1] = end;
	the.inventory.n_devices = GPUS;
	the.gpus =
		(Yh__Share__Generic){.name = "gpu", .n_step = first < end ? 2 : 0, .step = words};
	the.generics[0] = &the.gpus;
	the.share.generics = the.generics;
	the.share.n_generics = 1;
}

static char *describe(const struct bindings *bindings, enum binding_subject subject, uint32_t task)
{
	AUTO_STRINGS struct strings variables = {0};
	const struct task_binding *own = &bindings->tasks[task];

	if (subject != BINDING_GPUS)
		return rangeset_format(subject == BINDING_CPUS ? &own->cpus : &own->domains);
	bindings_add_task_variables(bindings, task, &variables);
	assert_int_equal(variables.count, 1);
	return xstrdup(variables.items[0] + strlen("CUDA_VISIBLE_DEVICES="));
}

/* What each task gets, parted by '|'; or the error. */
static const char *bound(enum binding_subject subject, const char *rule, uint32_t tasks)
{
	struct bindings bindings = {0};
	struct error error;

	the.scene.task_count = tasks;
	int result = binding_parse(subject, rule, &the.rules[subject], &error)
			     ?: bindings_choose(&bindings, &the.scene, &error);

	buffer_clear(&the.text);
	if (result < 0)
		buffer_append_text(&the.text, error.text);
	for (uint32_t task = 0; result == 0 && task < tasks; task++) {
		AUTO_FREE char *text = describe(&bindings, subject, task);

		buffer_printf(&the.text, "%s%s", task ? "|" : "", text);
	}
	bindings_release(&bindings);
	return buffer_text(&the.text);
}

#define assert_cpus(rule, tasks, text) assert_string_equal(bound(BINDING_CPUS, rule, tasks), text)
#define assert_memory(rule, tasks, text) \
	assert_string_equal(bound(BINDING_MEMORY, rule, tasks), text)
#define assert_gpus(rule, tasks, text) assert_string_equal(bound(BINDING_GPUS, rule, tasks), text)

TEST(tasks_are_confined_only_if_their_step_has_part_of_the_node)
{
	assert_cpus("", 2, "|");
	give_cpus(2, 6);
	assert_cpus("", 2, "1-2,5-6|1-2,5-6");
	the.wish.unconfined = true;
	assert_cpus("", 2, "|");
}

TEST(tasks_that_ask_for_no_binding_get_their_whole_job)
{
	give_cpus(0, 1);
	the.share.job_cpus = (uint32_t[]){0, 4};
	the.share.n_job_cpus = 2;
	assert_cpus("none", 1, "0-1,4-5");
}

TEST(a_node_that_counts_no_threads_gives_whole_cores)
{
	the.inventory.cpus = 4;
	give_cpus(1, 2);
	assert_cpus("", 1, "1,5");
	the.inventory.cpus = 2;
	assert_cpus("", 1, "2-3,6-7");
}

TEST(a_node_with_fewer_cores_than_its_host_keeps_to_the_real_sockets)
{
	the.inventory.cpus = 2;
	the.inventory.cores_per_socket = the.inventory.threads_per_core = 1;
	assert_cpus("", 1, "0,2,4,6");
}

TEST(nodes_on_one_host_get_different_cpus_and_are_unconfined_if_they_overfill_it)
{
	the.inventory = (Yh__Inventory){.cpus = 2,
					.sockets = 2,
					.cores_per_socket = 1,
					.threads_per_core = 1,
					.host_nodes = 4,
					.host_place = 3};
	assert_cpus("", 1, "3,7");
	the.inventory.host_nodes = 100;
	assert_cpus("", 1, "");
	assert_cpus("rank", 2, "5|2");
}

TEST(tasks_take_turns_among_sockets_and_then_cores)
{
	assert_cpus("threads", 9, "0|2|1|3|4|6|5|7|0");
	assert_cpus("cores", 4, "0,4|2,6|1,5|3,7");
	assert_cpus("sockets", 3, "0-1,4-5|2-3,6-7|0-1,4-5");
	assert_cpus("ldoms", 2, "0-1,4-5|2-3,6-7");
}

TEST(a_block_fills_a_socket_first_but_shares_no_core_needlessly)
{
	the.wish.over_sockets = SPREAD(BLOCK);
	assert_cpus("threads", 4, "0|4|1|5");
	assert_cpus("cores", 3, "0,4|1,5|2,6");
	assert_cpus("cores", 5, "0,4|0,4|1,5|1,5|2,6");
	the.wish.over_cores = SPREAD(CYCLIC);
	assert_cpus("threads", 2, "0|1");
}

TEST(a_tasks_cpus_stay_together_unless_it_is_fully_cyclic)
{
	the.scene.cpus_per_task = 3;
	assert_cpus("threads", 2, "0-1,4|2-3,6");
	the.scene.cpus_per_task = 2;
	assert_cpus("threads", 3, "0,4|2,6|1,5");
	the.wish.over_sockets = SPREAD(FULLY_CYCLIC);
	assert_cpus("threads", 1, "0,2");
}

TEST(limits_on_cores_and_sockets_are_kept)
{
	the.wish.over_sockets = SPREAD(BLOCK);
	the.wish.tasks_per_socket = 1;
	assert_cpus("sockets", 2, "0-1,4-5|2-3,6-7");
	the.wish.tasks_per_socket = 0;
	the.wish.tasks_per_core = 2;
	assert_cpus("cores", 3, "0,4|0,4|1,5");
	the.wish.tasks_per_core = 0;
	the.wish.threads_per_core = 1;
	the.scene.cpus_per_task = 2;
	assert_cpus("cores", 2, "0-1|2-3");
}

TEST(automatic_binding_needs_tasks_that_pair_off)
{
	the.wish.automatic = true;
	assert_cpus("", 2, "0-1,4-5|2-3,6-7");
	assert_cpus("", 4, "0,4|2,6|1,5|3,7");
	assert_cpus("", 3, "||");
	the.wish.otherwise = BIND(THREADS);
	assert_cpus("", 3, "0|2|1");
}

TEST(lists_repeat_and_may_have_words_after_them)
{
	assert_cpus("map_cpu:7*2,0x1,v", 4, "7|7|1|7");
	assert_true(the.wish.cpus->verbose);
	assert_cpus("quiet,mask_cpu=f,0xC0", 3, "0-3|6-7|0-3");
	assert_cpus("map_ldom:1", 1, "2-3,6-7");
	assert_cpus("mask_ldom:3,1", 2, "0-7|0-1,4-5");
	assert_cpus("rank_ldom", 3, "0-1,4-5|2-3,6-7|0-1,4-5");
	assert_cpus("rank", 3, "0|4|1");
}

TEST(a_list_outside_the_step_is_an_error)
{
	give_cpus(0, 2);
	assert_cpus("map_cpu:0,3", 2,
		    "--cpu-bind names CPU 3, but on this node the step has CPU 0,4");
	assert_cpus("map_ldom:1", 1,
		    "--cpu-bind names NUMA node 1, but on this node the step has NUMA node 0");
}

TEST(nonsense_is_refused)
{
	static const char *const rules[] = {
		"local",       "cores:2",      "map_cpu",
		"map_cpu:",    "map_cpu:1,,2", "map_cpu:-1",
		"map_cpu:1*0", "mask_cpu:0",   "map_cpu:9999999999999999999999",
		"mask_cpu:g",  "map_cpu:1*",   "map_cpu:1,x",
		",",
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		assert_int_equal(binding_parse(BINDING_CPUS, rules[i], the.wish.cpus, NULL),
				 -EINVAL);
	assert_int_equal(binding_parse(BINDING_GPUS, "single:0", the.wish.gpus, NULL), -EINVAL);
}

TEST(memory_follows_the_cpus_or_a_list)
{
	assert_memory("local", 1, "0-1");
	the.wish.cpus->kind = BIND(RANK);
	assert_memory("local", 5, "0|0|0|0|1");
	assert_memory("rank", 3, "0|1|0");
	assert_memory("prefer,mask_mem:2,3", 2, "1|0-1");
	assert_memory("none", 1, "");
}

TEST(gpus_are_numbered_from_zero_only_where_the_others_are_hidden)
{
	give_gpus(2, 4);
	assert_gpus("", 2, "2,3|2,3");
	assert_gpus("map_gpu:1,0", 2, "3|2");
	the.scene.hides_devices = true;
	assert_gpus("mask_gpu:2,3", 2, "1|0,1");
	assert_gpus("map_gpu:2", 1,
		    "--gpu-bind names GPU 2, but on this node the step has only 2, counted from 0");
	give_gpus(0, 0);
	assert_gpus("", 1, "");
}

TEST(tasks_get_the_gpus_near_their_cpus)
{
	give_gpus(0, GPUS);
	assert_gpus("per_task:1", 5, "0|1|2|3|0");
	assert_gpus("single:2", 4, "0|0|1|1");
	the.wish.cpus->kind = BIND(CORES);
	assert_gpus("closest", 2, "0,1|2,3");
	assert_gpus("single:1", 4, "0|2|1|3");
	assert_gpus("per_task:2", 2, "0,1|2,3");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(tasks_are_confined_only_if_their_step_has_part_of_the_node),
		CASE(tasks_that_ask_for_no_binding_get_their_whole_job),
		CASE(a_node_that_counts_no_threads_gives_whole_cores),
		CASE(a_node_with_fewer_cores_than_its_host_keeps_to_the_real_sockets),
		CASE(nodes_on_one_host_get_different_cpus_and_are_unconfined_if_they_overfill_it),
		CASE(tasks_take_turns_among_sockets_and_then_cores),
		CASE(a_block_fills_a_socket_first_but_shares_no_core_needlessly),
		CASE(a_tasks_cpus_stay_together_unless_it_is_fully_cyclic),
		CASE(limits_on_cores_and_sockets_are_kept),
		CASE(automatic_binding_needs_tasks_that_pair_off),
		CASE(lists_repeat_and_may_have_words_after_them),
		CASE(a_list_outside_the_step_is_an_error),
		CASE(nonsense_is_refused),
		CASE(memory_follows_the_cpus_or_a_list),
		CASE(gpus_are_numbered_from_zero_only_where_the_others_are_hidden),
		CASE(tasks_get_the_gpus_near_their_cpus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
