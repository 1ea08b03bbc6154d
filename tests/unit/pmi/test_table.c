/* The table of keys and values, and the pieces that it is sent in. */
#include "pmi/limits.h"
#include "pmi/table.h"
#include "tests/unit/pmi/node.h"
#include "tests/unit/unit.h"

#define AUTO_TABLE __attribute__((cleanup(pmi_table_clear)))
/* A literal's bytes, without the NUL that the compiler adds. */
#define PIECES(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void collect(void *pieces, struct bytes piece)
{
	buffer_append(pieces, piece.data, piece.size);
}

TEST(every_key_is_found_as_the_table_grows)
{
	AUTO_TABLE struct pmi_table table = {.limit = MIB};

	assert_null(pmi_table_get(&table, "key-0"));
	for (int i = 0; i < 10000; i++) {
		AUTO_FREE char *key = xasprintf("key-%d", i);

		assert_int_equal(pmi_table_put(&table, key, key), 0);
	}
	for (int i = 0; i < 10000; i++) {
		AUTO_FREE char *key = xasprintf("key-%d", i);

		assert_string_equal(pmi_table_get(&table, key), key);
	}
	assert_null(pmi_table_get(&table, "key-10000"));
}

TEST(only_a_keys_latest_value_is_exported)
{
	AUTO_TABLE struct pmi_table table = {.limit = KIB};
	AUTO_BUFFER struct buffer pieces = {0};
	struct bytes expected = PIECES("b\0\0a\0later\0");

	assert_int_equal(pmi_table_put(&table, "a", "old"), 0);
	assert_int_equal(pmi_table_put(&table, "b", ""), 0);
	assert_int_equal(pmi_table_put(&table, "a", "later"), 0);
	pmi_table_export(&table, KIB, collect, &pieces);
	assert_int_equal(buffer_size(&pieces), expected.size);
	assert_memory_equal(buffer_data(&pieces), expected.data, expected.size);
}

TEST(a_full_table_takes_repeats_and_nothing_else)
{
	AUTO_TABLE struct pmi_table table = {.limit = 8};

	assert_int_equal(pmi_table_import(&table, PIECES("a\0x\0b\0y\0")), 0);
	assert_int_equal(pmi_table_import(&table, PIECES("b\0y\0a\0x\0b\0y\0")), 0);
	assert_int_equal(pmi_table_import(&table, PIECES("c\0z\0")), -ENOSPC);
	assert_string_equal(pmi_table_get(&table, "b"), "y");
	assert_null(pmi_table_get(&table, "c"));
}

TEST(malformed_pieces_are_refused_whole)
{
	AUTO_TABLE struct pmi_table table = {.limit = MIB};
	const struct bytes malformed[] = {
		PIECES("a\0x\0b"),
		PIECES("a\0x\0b\0"),
		PIECES("a\0x\0b\0y"),
		PIECES("a\0x\0\0y\0"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		assert_int_equal(pmi_table_import(&table, malformed[i]), -EPROTO);
	assert_null(pmi_table_get(&table, "a"));
	assert_int_equal(pmi_table_import(&table, (struct bytes){0}), 0);
}

static int import_sized(size_t key_length, size_t value_length)
{
	AUTO_TABLE struct pmi_table table = {.limit = MIB};
	AUTO_FREE char *text = repeat_letter('x', key_length + 1 + value_length);

	text[key_length] = '\0';
	return pmi_table_import(&table,
				(struct bytes){(uint8_t *)text, key_length + value_length + 2});
}

TEST(pieces_are_held_to_the_limits_on_keys_and_values)
{
	assert_int_equal(import_sized(PMI_KEY_LIMIT, PMI_VALUE_LIMIT), 0);
	assert_int_equal(import_sized(PMI_KEY_LIMIT + 1, 1), -EPROTO);
	assert_int_equal(import_sized(1, PMI_VALUE_LIMIT + 1), -EPROTO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_is_found_as_the_table_grows),
		cmocka_unit_test(only_a_keys_latest_value_is_exported),
		cmocka_unit_test(a_full_table_takes_repeats_and_nothing_else),
		cmocka_unit_test(malformed_pieces_are_refused_whole),
		cmocka_unit_test(pieces_are_held_to_the_limits_on_keys_and_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
