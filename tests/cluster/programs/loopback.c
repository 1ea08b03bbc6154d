/*
 * To be preloaded. Open MPI listens on every address, whichever interfaces it is told to use: this
 * makes it listen on loopback.
 */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind_to_loopback(int socket, const struct sockaddr *wanted, socklen_t size) __asm__("bind");
int bind_to_loopback(int socket, const struct sockaddr *wanted, socklen_t size)
{
	union {
		struct sockaddr_storage any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address = {0};

	memcpy(&address, wanted, size < sizeof(address) ? size : sizeof(address));
	if (address.any.ss_family == AF_INET && address.v4.sin_addr.s_addr == INADDR_ANY)
		address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (address.any.ss_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
		address.v6.sin6_addr = in6addr_loopback;
	return (int)syscall(SYS_bind, socket, &address, size);
}
