/* Where the node daemons listen. Names are resolved when the configuration is read. */
#pragma once

#include "base/text/strings.h"
#include "conf/conf.h"
#include "wire/addresses.h"

struct directory {
	const struct conf *conf;
	union address *of_node;
	char **failures;       /* for each node, why it has no address, or NULL */
	Yh__AddressBook *book; /* of all */
	uint64_t version;      /* a hash of the book */
	struct addresses *addresses;
};

/*
 * May wait for DNS. A node that it cannot resolve gets a warning, and keeps any address that it has
 * in `previous`, which may be NULL.
 */
struct directory *directory_create(const struct conf *conf, const struct directory *previous,
				   struct strings *warnings);
void directory_destroy(struct directory *directory);

/* A book of some nodes, by their indexes. Free it with message_free. */
Yh__AddressBook *directory_excerpt(const struct directory *directory, const uint32_t *nodes,
				   uint32_t count);
