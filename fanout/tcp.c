/* The TCP transport. */
#include "fanout/tcp.h"

int tcp_dial(struct loop *loop, const struct addresses *addresses, const char *node,
	     struct stream **stream)
{
	union address address;
	int result = addresses_find(addresses, node, &address);

	if (result == 0)
		*stream = socket_dial(loop, &address);
	return result;
}
