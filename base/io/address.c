/* Socket addresses, from and to text. */
#include <arpa/inet.h>
#include <netdb.h>
#include <string.h>

#include "base/io/socket.h"

static int look_up(const char *host, union address *address, struct error *error)
{
	struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
	int result = getaddrinfo(host, NULL, &hints, &found);

	if (result)
		return FAIL(error, EHOSTUNREACH, "cannot resolve %s: %s", host,
			    gai_strerror(result));
	const struct addrinfo *best = found;

	for (const struct addrinfo *each = found->ai_next; each; each = each->ai_next) {
		if (each->ai_family == AF_INET && best->ai_family != AF_INET)
			best = each;
	}
	memcpy(address, best->ai_addr, MIN(best->ai_addrlen, sizeof(*address)));
	freeaddrinfo(found);
	return 0;
}

int address_resolve(const char *host, uint32_t port, union address *address, struct error *error)
{
	memset(address, 0, sizeof(*address));
	if (inet_pton(AF_INET, host, &address->v4.sin_addr) == 1) {
		address->v4.sin_family = AF_INET;
	} else {
		int result = look_up(host, address, error);

		if (result < 0)
			return result;
	}
	if (address->any.sa_family == AF_INET)
		address->v4.sin_port = htons(port);
	else
		address->v6.sin6_port = htons(port);
	return 0;
}

char *address_format(const union address *address, char text[ADDRESS_TEXT_SIZE])
{
	const struct in6_addr *v6 = &address->v6.sin6_addr;

	text[0] = '\0';
	if (address->any.sa_family == AF_INET)
		inet_ntop(AF_INET, &address->v4.sin_addr, text, ADDRESS_TEXT_SIZE);
	else if (IN6_IS_ADDR_V4MAPPED(v6))
		inet_ntop(AF_INET, &v6->s6_addr32[3], text, ADDRESS_TEXT_SIZE);
	else if (address->any.sa_family == AF_INET6)
		inet_ntop(AF_INET6, v6, text, ADDRESS_TEXT_SIZE);
	return text;
}
