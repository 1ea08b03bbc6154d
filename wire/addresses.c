/* Address books. Clusters number their nodes in order, so a few runs describe thousands. */
#include "wire/addresses.h"

#include <string.h>

#include "wire/message.h"

typedef Yh__AddressBook__Run address_run;

static struct bytes host_part(const union address *address)
{
	if (address->any.sa_family == AF_INET)
		return (struct bytes){(const uint8_t *)&address->v4.sin_addr, 4};
	if (address->any.sa_family == AF_INET6)
		return (struct bytes){address->v6.sin6_addr.s6_addr, 16};
	return (struct bytes){0};
}

static uint32_t port_of(const union address *address)
{
	return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port
						       : address->v6.sin6_port);
}

static uint32_t last_word(const union address *address)
{
	return ntohl(address->any.sa_family == AF_INET ? address->v4.sin_addr.s_addr
						       : address->v6.sin6_addr.s6_addr32[3]);
}

static union address address_in_run(const address_run *run, uint32_t offset)
{
	union address address = {.v6 = {0}};
	uint16_t port = htons(run->port + offset * (uint32_t)run->port_stride);
	uint32_t distance = offset * (uint32_t)run->address_stride;

	if (run->address.len == 4) {
		address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
		memcpy(&address.v4.sin_addr, run->address.data, 4);
		address.v4.sin_addr.s_addr = htonl(last_word(&address) + distance);
	} else if (run->address.len == 16) {
		address.v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port};
		memcpy(&address.v6.sin6_addr, run->address.data, 16);
		address.v6.sin6_addr.s6_addr32[3] = htonl(last_word(&address) + distance);
	}
	return address;
}

static bool are_equal(const union address *a, const union address *b)
{
	struct bytes host = host_part(a);

	return a->any.sa_family == b->any.sa_family &&
	       (!host.size ||
		(port_of(a) == port_of(b) && !memcmp(host.data, host_part(b).data, host.size)));
}

/* The longest run that starts at addresses[0]. It borrows that address. */
static address_run longest_run(const union address *addresses, uint32_t count)
{
	address_run run = YH__ADDRESS_BOOK__RUN__INIT;

	run.address = bytes_field(host_part(addresses));
	run.port = port_of(addresses);
	if (count > 1) {
		run.address_stride = (int32_t)(last_word(addresses + 1) - last_word(addresses));
		run.port_stride = (int32_t)(port_of(addresses + 1) - run.port);
	}
	for (run.length = 1; run.length < count; run.length++) {
		union address expected = address_in_run(&run, run.length);

		if (!are_equal(&expected, addresses + run.length))
			break;
	}
	return run;
}

Yh__AddressBook *addresses_write(const struct hostlist *nodes, const union address *addresses)
{
	Yh__AddressBook book = YH__ADDRESS_BOOK__INIT;
	AUTO_FREE char *names = hostlist_format(nodes);
	AUTO_FREE address_run *runs = NULL;
	size_t capacity = 0;

	for (uint32_t done = 0, count = hostlist_count(nodes); done < count;) {
		RESERVE(runs, capacity, book.n_runs + 1);
		runs[book.n_runs] = longest_run(addresses + done, count - done);
		done += runs[book.n_runs++].length;
	}
	AUTO_FREE address_run **pointers = xcalloc(book.n_runs, sizeof(address_run *));

	for (size_t i = 0; i < book.n_runs; i++)
		pointers[i] = &runs[i];
	book.nodes = names;
	book.runs = pointers;
	return message_copy(&book);
}

struct known_book {
	struct list_item item;
	struct hostlist *nodes;
	Yh__AddressBook *book;
};

struct addresses {
	struct list books;
};

struct addresses *addresses_create(void)
{
	return NEW(struct addresses);
}

void addresses_destroy(struct addresses *addresses)
{
	if (!addresses)
		return;
	LIST_FOR_EACH(struct known_book, known, &addresses->books, item) {
		hostlist_destroy(known->nodes);
		message_free(known->book);
		free(known);
	}
	free(addresses);
}

int addresses_learn(struct addresses *addresses, const Yh__AddressBook *book)
{
	AUTO(hostlist) nodes = NULL;
	uint64_t described = 0;

	for (size_t i = 0; i < book->n_runs; i++)
		described += book->runs[i]->length;
	if (hostlist_parse(book->nodes, &nodes, NULL) < 0 || described != hostlist_count(nodes))
		return -EINVAL;
	struct known_book *known = NEW(struct known_book);

	known->nodes = TAKE(nodes);
	known->book = message_copy(book);
	list_append(&addresses->books, &known->item);
	return 0;
}

int addresses_find(const struct addresses *addresses, const char *node, union address *address)
{
	LIST_FOR_EACH(struct known_book, known, &addresses->books, item) {
		int index = hostlist_find(known->nodes, node);

		if (index < 0)
			continue;
		address_run **run = known->book->runs;
		uint32_t offset = index;

		for (; offset >= (*run)->length; run++)
			offset -= (*run)->length;
		*address = address_in_run(*run, offset);
		return address->any.sa_family == AF_UNSPEC ? -EHOSTUNREACH : 0;
	}
	return -ENOENT;
}
