/* Listening sockets, and accepting their connections. */
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/io/socket.h"
#include "base/log.h"

enum { BACKLOG = 65535, BIND_ATTEMPTS = 25 };
#define BIND_PAUSE (20 * MILLISECOND)
#define SHORTAGE_PAUSE (100 * MILLISECOND)

static void set_option(int socket, int level, int option, int value)
{
	setsockopt(socket, level, option, &value, sizeof(value));
}

void socket_keep_alive(int socket, uint32_t seconds)
{
	enum { PROBES = 3, LONGEST_INTERVAL = 32767 };
	int interval = (int)MIN(MAX(seconds / (PROBES + 1), 1), LONGEST_INTERVAL);

	set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, interval);
	set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, interval);
	set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, PROBES);
	set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
}

static int open_listener(const union address *address)
{
	AUTO_CLOSE int listener =
		socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (listener < 0)
		return -errno;
	set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
	set_option(listener, IPPROTO_TCP, TCP_NODELAY, 1); /* accepted sockets inherit it */
	/* Our callers speak first, so wake once for the connection and its first frame. */
	set_option(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, 1);
	if (address->any.sa_family == AF_INET6)
		set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	/* The io_uring of a daemon that was just killed holds its port for some milliseconds. */
	for (int attempt = 1; bind(listener, &address->any, sizeof(*address)) < 0; attempt++) {
		if (errno != EADDRINUSE || attempt == BIND_ATTEMPTS)
			return -errno;
		usleep(BIND_PAUSE);
	}
	return listen(listener, BACKLOG) < 0 ? -errno : take_fd(&listener);
}

int socket_listen(const char *host, uint32_t port, struct error *error)
{
	union address address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
	int result = host ? address_resolve(host, port, &address, error) : 0;

	if (result < 0)
		return result;
	result = open_listener(&address);
	if (result == -EAFNOSUPPORT && !host) {
		address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
		result = open_listener(&address);
	}
	if (result < 0)
		error_set(error, "cannot listen on port %u: %s", port, strerror(-result));
	return result;
}

struct acceptor {
	struct loop *loop;
	int listener;
	struct loop_op op;
	struct loop_timer pause;
	bool complained;
	void (*accepted)(void *owner, int socket);
	void *owner;
};

static void await_connection(void *owner);

static void on_accept(void *owner, int result)
{
	struct acceptor *acceptor = owner;

	if (result < 0 && result != -ECONNABORTED) {
		if (!acceptor->complained)
			log_error("cannot accept connections for now: %s", strerror(-result));
		acceptor->complained = true;
		loop_timer_start(acceptor->loop, &acceptor->pause, SHORTAGE_PAUSE, await_connection,
				 acceptor);
		return;
	}
	acceptor->complained = false;
	await_connection(acceptor);
	if (result >= 0)
		acceptor->accepted(acceptor->owner, result);
}

static void await_connection(void *owner)
{
	struct acceptor *acceptor = owner;

	loop_accept(acceptor->loop, &acceptor->op, acceptor->listener, on_accept, acceptor);
}

struct acceptor *acceptor_create(struct loop *loop, int listener,
				 void (*accepted)(void *owner, int socket), void *owner)
{
	struct acceptor *acceptor = NEW(struct acceptor);

	acceptor->loop = loop;
	acceptor->listener = listener;
	acceptor->accepted = accepted;
	acceptor->owner = owner;
	await_connection(acceptor);
	return acceptor;
}

void acceptor_destroy(struct acceptor *acceptor)
{
	if (!acceptor)
		return;
	int unclaimed = loop_cancel(acceptor->loop, &acceptor->op);

	close_fd(&unclaimed);
	loop_timer_stop(acceptor->loop, &acceptor->pause);
	close_fd(&acceptor->listener);
	free(acceptor);
}
