/* Address books: small for a regular cluster, and exact for any. */
#include <stdio.h>

#include "tests/unit/unit.h"
#include "wire/addresses.h"
#include "wire/message.h"

/* Returns how many runs the book took, having looked up every node in it. */
static size_t write_and_read(const union address *where, uint32_t count)
{
	AUTO_FREE char *expression = xasprintf("cn[0-%u]", count - 1);
	AUTO(hostlist) nodes = NULL;
	struct addresses *addresses = addresses_create();
	char name[HOST_NAME_SIZE];
	union address found;

	assert_int_equal(hostlist_parse(expression, &nodes, NULL), 0);
	AUTO_MESSAGE Yh__AddressBook *book = addresses_write(nodes, where);

	assert_int_equal(addresses_learn(addresses, book), 0);
	for (uint32_t i = 0; i < count; i++) {
		int result = addresses_find(addresses, hostlist_name(nodes, i, name), &found);

		assert_int_equal(result, where[i].any.sa_family ? 0 : -EHOSTUNREACH);
		assert_memory_equal(&found, &where[i], sizeof(found));
	}
	assert_int_equal(addresses_find(addresses, "ln0", &found), -ENOENT);
	addresses_destroy(addresses);
	return book->n_runs;
}

TEST(nodes_numbered_in_order_take_one_run)
{
	AUTO_FREE union address *where = xcalloc(5000, sizeof(*where));
	char text[32];

	for (uint32_t i = 0; i < 5000; i++) {
		snprintf(text, sizeof(text), "127.1.%u.%u", i / 256, i % 256);
		assert_int_equal(address_resolve(text, 6818, &where[i], NULL), 0);
	}
	assert_int_equal(write_and_read(where, 5000), 1);
}

TEST(any_mixture_of_addresses_comes_back_exactly)
{
	uint64_t seed = 1;
	union address where[300] = {0};
	char text[32];

	for (size_t i = 0; i < ARRAY_SIZE(where); i++) {
		uint32_t kind = test_random(&seed, 5), host = test_random(&seed, 3);

		snprintf(text, sizeof(text), kind < 3 ? "127.0.0.%u" : "2001:db8::%u", host);
		if (kind < 4)
			assert_int_equal(address_resolve(text, 7000 + test_random(&seed, 2),
							 &where[i], NULL),
					 0);
	}
	assert_true(write_and_read(where, ARRAY_SIZE(where)) > 1);
}

TEST(a_book_whose_runs_do_not_match_its_nodes_is_refused)
{
	Yh__AddressBook book = YH__ADDRESS_BOOK__INIT;
	struct addresses *addresses = addresses_create();

	book.nodes = "cn[0-1]";
	assert_int_equal(addresses_learn(addresses, &book), -EINVAL);
	addresses_destroy(addresses);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nodes_numbered_in_order_take_one_run),
		cmocka_unit_test(any_mixture_of_addresses_comes_back_exactly),
		cmocka_unit_test(a_book_whose_runs_do_not_match_its_nodes_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
