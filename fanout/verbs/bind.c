/* Nodes are often known by their Ethernet addresses, while the fabric has addresses of its own. */
#include "fanout/verbs/bind.h"

#include <ifaddrs.h>

#include "base/io/socket.h"

/* The address without its port, or AF_UNSPEC if it would mean nothing to another host. */
static union address plain_address(const struct sockaddr *given)
{
	const struct in6_addr *v6 = &((const struct sockaddr_in6 *)given)->sin6_addr;
	union address plain = {0};

	if (given->sa_family == AF_INET) {
		plain.v4.sin_family = AF_INET;
		plain.v4.sin_addr = ((const struct sockaddr_in *)given)->sin_addr;
	} else if (given->sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(v6)) {
		plain.v4.sin_family = AF_INET;
		plain.v4.sin_addr.s_addr = v6->s6_addr32[3];
	} else if (given->sa_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(v6)) {
		plain.v6.sin6_family = AF_INET6;
		plain.v6.sin6_addr = *v6;
	}
	return plain;
}

/* Binding to loopback succeeds, but to no device. */
static struct rdma_cm_id *try_address(struct rdma_event_channel *channel,
				      const struct sockaddr *candidate)
{
	union address address = plain_address(candidate);
	struct rdma_cm_id *id;

	if (address.any.sa_family == AF_UNSPEC ||
	    verbs.rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) < 0)
		return NULL;
	if (verbs.rdma_bind_addr(id, &address.any) == 0 && id->verbs)
		return id;
	verbs.rdma_destroy_id(id);
	return NULL;
}

int verbs_bind(struct rdma_event_channel *channel, int socket, struct rdma_cm_id **bound,
	       struct error *error)
{
	union address own = {0};
	struct ifaddrs *all;

	if (getsockname(socket, &own.any, &(socklen_t){sizeof(own)}) < 0)
		return FAIL_ERRNO(error, "cannot find the link's address");
	*bound = try_address(channel, &own.any);
	if (*bound)
		return 0;
	if (getifaddrs(&all) < 0)
		return FAIL_ERRNO(error, "cannot list the network interfaces");
	for (const struct ifaddrs *each = all; each && !*bound; each = each->ifa_next) {
		if (each->ifa_addr)
			*bound = try_address(channel, each->ifa_addr);
	}
	freeifaddrs(all);
	return *bound ? 0 : FAIL(error, EADDRNOTAVAIL, "no usable verbs device has an IP address");
}
