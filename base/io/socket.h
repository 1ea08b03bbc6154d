/* Socket addresses, listeners, and streams over sockets. */
#pragma once

#include <netinet/in.h>

#include "base/io/stream.h"

union address {
	struct sockaddr any; /* its family is AF_UNSPEC in a zeroed address */
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

enum { ADDRESS_TEXT_SIZE = INET6_ADDRSTRLEN };

/* A numeric address, or else a name, which may wait for DNS. IPv4 is preferred. */
int address_resolve(const char *host, uint32_t port, union address *address, struct error *error);
/* Without the port. Returns `text`. */
char *address_format(const union address *address, char text[ADDRESS_TEXT_SIZE]);

/* Listens on `host`, or if that is NULL on every address. Returns the socket. */
int socket_listen(const char *host, uint32_t port, struct error *error);

/* Has the kernel end the connection once the peer's host has been silent for about `seconds`. */
void socket_keep_alive(int socket, uint32_t seconds);

/* A stream that owns a connected socket. */
struct stream *socket_stream(struct loop *loop, int socket);
/* Starts to connect. The stream can be written at once, and `end` tells of a failure. */
struct stream *socket_dial(struct loop *loop, const union address *address);
/* The socket under a stream that one of the two above made. */
int socket_of(const struct stream *stream);
/* Carries on where another process's stream, closed from within `readable`, left `unread`. */
struct stream *socket_resume(struct loop *loop, int socket, struct bytes unread);

/* Accepts connections for as long as it lives, and rides out a shortage of descriptors. */
struct acceptor;

/* Takes `listener`. `accepted` owns each socket that it is given. */
struct acceptor *acceptor_create(struct loop *loop, int listener,
				 void (*accepted)(void *owner, int socket), void *owner);
void acceptor_destroy(struct acceptor *acceptor);
/* Whether the peer has closed its end, even if what it sent before is still unread. */
bool socket_has_hung_up(const struct stream *stream);
