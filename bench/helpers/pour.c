/*
 * pour SOURCE DESTINATION NAMESPACE ADDRESS: copies a file over one TCP connection, to a child that
 * listens on that address in that network namespace. This is the floor of a broadcast on slow
 * links.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int must(int result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", what);
	return result;
}

/* Both block, so a write is whole or has failed. */
static void copy(int from, int to)
{
	static char block[1 << 18];
	int size;

	while ((size = must((int)read(from, block, sizeof(block)), "read")) > 0)
		if (write(to, block, size) != size)
			err(EXIT_FAILURE, "write");
	close(from);
	close(to);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = {.sin_family = AF_INET};
	struct sockaddr *any = (struct sockaddr *)&address;
	socklen_t size = sizeof(address);
	int status;

	if (argc != 5 || inet_pton(AF_INET, argv[4], &address.sin_addr) != 1)
		errx(EXIT_FAILURE, "usage: pour SOURCE DESTINATION NAMESPACE ADDRESS");

	int source = must(open(argv[1], O_RDONLY), argv[1]);
	int destination = must(creat(argv[2], 0644), argv[2]);
	/* A socket stays in the namespace where it was made. */
	int sender = must(socket(AF_INET, SOCK_STREAM, 0), "socket");

	must(setns(must(open(argv[3], O_RDONLY), argv[3]), CLONE_NEWNET), argv[3]);

	int listener = must(socket(AF_INET, SOCK_STREAM, 0), "socket");

	must(bind(listener, any, size), argv[4]);
	must(listen(listener, 1), "listen");
	must(getsockname(listener, any, &size), "getsockname");
	must(connect(sender, any, size), "connect");
	if (must(fork(), "fork") == 0) {
		close(sender);
		copy(must(accept(listener, NULL, NULL), "accept"), destination);
		return EXIT_SUCCESS;
	}
	close(listener);
	copy(source, sender);
	must(wait(&status), "wait");
	return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
