/* Where the node daemons listen. Names are resolved once, at the start. */
#pragma once

#include "conf/conf.h"
#include "wire/addresses.h"

struct directory {
	const struct conf *conf;
	union address *of_node;
	Yh__AddressBook *book; /* of all */
	uint64_t version;      /* a hash of the book */
	struct addresses *addresses;
};

/* May wait for DNS. `unresolved` hears of each node that is left without an address. */
struct directory *directory_create(const struct conf *conf,
				   void (*unresolved)(void *owner, uint32_t node, const char *why),
				   void *owner);
void directory_destroy(struct directory *directory);

/* A book of some nodes, by their indexes. Free it with message_free. */
Yh__AddressBook *directory_excerpt(const struct directory *directory, const uint32_t *nodes,
				   uint32_t count);
