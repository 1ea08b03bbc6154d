/* Resolves the nodes' addresses, and writes address books from them. */
#include "ctl/daemon/directory.h"

#include <string.h>

#include "wire/message.h"
#include "wire/seal.h"

static uint64_t hash_book(const Yh__AddressBook *book)
{
	static const struct key no_secret;
	AUTO_BUFFER struct buffer packed = {0};
	uint64_t hash;

	message_pack(book, &packed);
	struct key digest = key_derive(&no_secret, "address book", buffer_bytes(&packed));

	memcpy(&hash, digest.bytes, sizeof(hash));
	return hash;
}

/* A lapse of DNS must not cut off a node that is running jobs. */
static void locate(struct directory *directory, uint32_t index, const struct directory *previous,
		   struct strings *warnings)
{
	const struct conf_node *node = &directory->conf->nodes[index];
	struct error error;

	if (address_resolve(node->address, node->port, &directory->of_node[index], &error) == 0)
		return;
	int before = previous ? conf_find_node(previous->conf, node->name) : -1;
	bool keeps = before >= 0 && !previous->failures[before];

	directory->of_node[index] = keeps ? previous->of_node[before] : (union address){0};
	directory->failures[index] = keeps ? NULL : xstrdup(error.text);
	strings_add(warnings, xasprintf("node %s %s: %s", node->name,
					keeps ? "keeps its old address" : "is down", error.text));
}

struct directory *directory_create(const struct conf *conf, const struct directory *previous,
				   struct strings *warnings)
{
	struct directory *directory = NEW(struct directory);
	AUTO(hostlist) names = hostlist_create();

	directory->conf = conf;
	directory->of_node = xcalloc(conf->node_count, sizeof(*directory->of_node));
	directory->failures = xcalloc(conf->node_count, sizeof(*directory->failures));
	for (uint32_t i = 0; i < conf->node_count; i++) {
		hostlist_append(names, conf->nodes[i].name);
		locate(directory, i, previous, warnings);
	}
	directory->book = addresses_write(names, directory->of_node);
	directory->version = hash_book(directory->book);
	directory->addresses = addresses_create();
	addresses_learn(directory->addresses, directory->book);
	return directory;
}

void directory_destroy(struct directory *directory)
{
	if (!directory)
		return;
	addresses_destroy(directory->addresses);
	message_free(directory->book);
	for (uint32_t i = 0; i < directory->conf->node_count; i++)
		free(directory->failures[i]);
	free(directory->failures);
	free(directory->of_node);
	free(directory);
}

Yh__AddressBook *directory_excerpt(const struct directory *directory, const uint32_t *nodes,
				   uint32_t count)
{
	AUTO(hostlist) names = hostlist_create();
	AUTO_FREE union address *addresses = xcalloc(count, sizeof(*addresses));

	for (uint32_t i = 0; i < count; i++) {
		hostlist_append(names, directory->conf->nodes[nodes[i]].name);
		addresses[i] = directory->of_node[nodes[i]];
	}
	return addresses_write(names, addresses);
}
