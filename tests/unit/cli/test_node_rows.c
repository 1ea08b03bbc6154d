/* How yhinfo merges, counts, filters and orders nodes. */
#include "cli/info/columns.h"
#include "cli/table/print.h"
#include "tests/unit/unit.h"
#include "wire/message.h"

#define GROUP(names, base_state, ...)                                                           \
	&(Yh__NodeList__Group)                                                                  \
	{                                                                                       \
		PROTOBUF_C_MESSAGE_INIT(&yh__node_list__group__descriptor),                     \
			.nodes = names, .state = YH__NODE_LIST__STATE__##base_state, .cpus = 2, \
			__VA_ARGS__                                                             \
	}
#define PARTITION(partition_name, names, ...)                                              \
	&(Yh__NodeList__Partition)                                                         \
	{                                                                                  \
		PROTOBUF_C_MESSAGE_INIT(&yh__node_list__partition__descriptor),            \
			.name = partition_name, .nodes = names, .state = "up", __VA_ARGS__ \
	}

static void load(struct node_view *view)
{
	Yh__NodeList__Group *groups[] = {
		GROUP("cn[0-1]", IDLE, .memory = 100),
		GROUP("cn2", ALLOCATED, .allocated_cpus = 2),
		GROUP("cn3", ALLOCATED, .allocated_cpus = 1),
		GROUP("cn4", IDLE, .memory = 200),
		GROUP("cn5", ALLOCATED, .allocated_cpus = 1, .completing = true),
		GROUP("cn6", IDLE, .completing = true),
		GROUP("cn7", DOWN, .not_responding = true, .reason = "Not responding"),
		GROUP("cn8", UNKNOWN),
	};
	Yh__NodeList__Partition *partitions[] = {
		PARTITION("work", "cn[0-7]", .is_default = true),
		PARTITION("debug", "cn[1-2]"),
		PARTITION("secret", "cn8", .hidden = true),
	};
	Yh__NodeList list = YH__NODE_LIST__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	list.groups = groups;
	list.n_groups = ARRAY_SIZE(groups);
	list.partitions = partitions;
	list.n_partitions = ARRAY_SIZE(partitions);
	reply.body_case = YH__REPLY__BODY_NODES;
	reply.nodes = &list;
	RESERVE(view->replies.items, view->replies.capacity, 1);
	view->replies.items[view->replies.count++] = message_copy(&reply);
	assert_int_equal(node_view_build(view, NULL), 0);
}

static void expect(char **options, bool merge, const char *text, const char *expected)
{
	struct node_filter filter = {0};
	const struct option_binding bindings[] = {{&node_filter_group, &filter}, {0}};
	AUTO_NODE_VIEW struct node_view view = {0};
	AUTO_FORMAT struct format format = {0};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	AUTO_FREE char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	load(&view);
	assert_int_equal(options_parse(bindings, OPTIONS_ANYWHERE, options, NULL), 0);
	assert_int_equal(format_parse_letters(&format, &node_columns, text, NULL), 0);
	assert_int_equal(node_rows_make(&rows, &view, &filter,
					(struct node_layout){.format = merge ? &format : NULL},
					NULL),
			 0);
	print_table(&format, ROWS(rows.items, rows.count), false, out);
	fclose(out);
	node_filter_release(&filter);
	assert_string_equal(printed, expected);
}

#define WITH(...) ((char *[]){__VA_ARGS__, NULL})

TEST(rows_go_by_partition_and_state)
{
	expect(WITH("-a"), true, "%P %t %N",
	       "work* down* cn7\nwork* alloc+ cn5\nwork* comp cn6\nwork* mix cn3\nwork* alloc cn2\n"
	       "work* idle cn[0-1,4]\ndebug alloc cn2\ndebug idle cn1\nsecret unk cn8\n");
}

TEST(only_shown_fields_part_rows)
{
	expect(WITH("-tidle"), true, "%D %T", "3 idle\n");
	expect(WITH("-tidle"), true, "%D %m", "2 100\n1 200\n");
}

TEST(a_node_in_two_partitions_counts_once)
{
	expect(WITH("-a"), true, "%F %C", "4/3/2/9 4/10/4/18\n");
}

TEST(a_partition_without_matching_nodes_keeps_a_row_if_it_is_named)
{
	expect(WITH("-tdown"), true, "%R %D %t", "work 1 down*\ndebug 0 n/a\n");
	expect(WITH("-tdown"), true, "%D %t", "1 down*\n");
}

TEST(unmerged_rows_go_by_node)
{
	expect(WITH("-ncn[0-2,99]"), false, "%N %R",
	       "cn0 work\ncn1 work\ncn1 debug\ncn2 work\ncn2 debug\n");
}

TEST(filters_choose_nodes)
{
	expect(WITH("-tALLOC"), true, "%N", "cn[2-3,5]\n");
	expect(WITH("-tcomp,drain"), true, "%N", "cn[5-6]\n");
	expect(WITH("-d"), true, "%N", "cn7\n");
	expect(WITH("-r"), true, "%N", "cn[0-6]\n");
	expect(WITH("-psecret"), true, "%N", "cn8\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_go_by_partition_and_state),
		cmocka_unit_test(only_shown_fields_part_rows),
		cmocka_unit_test(a_node_in_two_partitions_counts_once),
		cmocka_unit_test(a_partition_without_matching_nodes_keeps_a_row_if_it_is_named),
		cmocka_unit_test(unmerged_rows_go_by_node),
		cmocka_unit_test(filters_choose_nodes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
