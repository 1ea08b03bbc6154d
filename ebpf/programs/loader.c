/*
 * yhebpf loads and attaches the programs, so that no daemon carries libbpf. Its stdout is a socket
 * to yhd. It writes an empty line, or the reason for its failure, and then keeps the programs alive
 * until yhd, which has taken hold of them by then, hangs up.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ebpf/usage.skel.h"

int main(void)
{
	struct usage_bpf *programs = usage_bpf__open_and_load();
	int result = programs ? usage_bpf__attach(programs) : -errno;
	char nothing;

	dprintf(STDOUT_FILENO, "%s\n", result < 0 ? strerror(-result) : "");
	while (read(STDOUT_FILENO, &nothing, 1) > 0)
		continue;
	usage_bpf__destroy(programs);
	return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
