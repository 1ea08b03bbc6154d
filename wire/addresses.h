/* Finding node daemons by name, in an address book that the controller wrote. */
#pragma once

#include "base/io/socket.h"
#include "base/set/hostlist.h"
#include "wire/proto/control.pb-c.h"

/* Writes a book: addresses[i] is where the i-th of `nodes` listens. Free with message_free. */
Yh__AddressBook *addresses_write(const struct hostlist *nodes, const union address *addresses);

struct addresses;

struct addresses *addresses_create(void);
void addresses_destroy(struct addresses *addresses);

/* Adds a copy of a book to those known. -EINVAL if it is malformed. */
int addresses_learn(struct addresses *addresses, const Yh__AddressBook *book);
/* -ENOENT if no book has the node, and -EHOSTUNREACH if one has it without an address. */
int addresses_find(const struct addresses *addresses, const char *node, union address *address);
