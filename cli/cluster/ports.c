/* Finds free ports below the range from which the kernel gives them to outgoing connections. */
#include "cli/cluster/ports.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"
#include "wire/seal.h"

enum { LOWEST_PORT = 10000, USUAL_EPHEMERAL_PORT = 32768, ATTEMPTS = 1000 };

/* Where outgoing connections may have nearly any port, no range is safer than the usual one. */
static uint32_t end_of_range(uint32_t count)
{
	AUTO_BUFFER struct buffer text = {0};

	if (file_read(AT_FDCWD, "/proc/sys/net/ipv4/ip_local_port_range", KIB, &text) < 0)
		return USUAL_EPHEMERAL_PORT;

	unsigned long first_ephemeral = strtoul(buffer_text(&text), NULL, 10);

	return first_ephemeral > LOWEST_PORT + 4 * count ? first_ephemeral : USUAL_EPHEMERAL_PORT;
}

/*
 * Without SO_REUSEADDR, bind fails if anyone has the port at all. Setting it afterwards lets in a
 * daemon, which sets it before it binds.
 */
static int hold_port(uint32_t port)
{
	const struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0)
		return -errno;
	return take_fd(&fd);
}

static int hold_run(struct ports *ports, uint32_t first, uint32_t count)
{
	*ports = (struct ports){.first = first, .sockets = xcalloc(count, sizeof(int))};
	while (ports->count < count) {
		int fd = hold_port(first + ports->count);

		if (fd < 0) {
			ports_release(ports);
			return fd;
		}
		ports->sockets[ports->count++] = fd;
	}
	return 0;
}

int ports_hold(struct ports *ports, uint32_t count, struct error *error)
{
	uint32_t choices = end_of_range(count) - count - LOWEST_PORT;
	int result = -EADDRINUSE;

	for (int attempt = 0; result == -EADDRINUSE && attempt < ATTEMPTS; attempt++) {
		uint32_t choice;

		seal_random(&choice, sizeof(choice));
		result = hold_run(ports, LOWEST_PORT + choice % choices, count);
	}
	if (result < 0)
		error_set(error, "cannot find %u free ports in a row on 127.0.0.1: %s", count,
			  strerror(-result));
	return result;
}

void ports_release(struct ports *ports)
{
	for (uint32_t i = 0; i < ports->count; i++)
		close_fd(&ports->sockets[i]);
	free(ports->sockets);
	*ports = (struct ports){0};
}
