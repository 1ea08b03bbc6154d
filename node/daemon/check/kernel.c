/* Tests the kernel's features by using them, and leaves nothing behind. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "ebpf/probes.h"
#include "fanout/verbs/device.h"
#include "node/cgroup.h"
#include "node/daemon/check/check.h"

static int try_cgroup(const char *home, struct error *error)
{
	char spool[] = "/tmp/yhd-check.XXXXXX";
	AUTO_FREE char *group = NULL;

	if (!mkdtemp(spool))
		return FAIL_ERRNO(error, "cannot make a directory in /tmp");
	int result = cgroup_prepare_node(home, "check", spool, &group, error);

	if (group)
		rmdir(group);
	file_remove_tree(AT_FDCWD, spool);
	return result;
}

enum verdict check_cgroups(struct examination *self)
{
	AUTO_FREE char *top = cgroup_find_home(self->choices->cgroup ?: "");
	struct error cause;

	if (try_cgroup(self->choices->cgroup, &cause) < 0)
		return FIND(self, VERDICT_WARNING,
			    "run yhd as root, on Linux 5.14 or later with cgroup v2 mounted",
			    "%s; jobs will be tracked less surely", cause.text);
	AUTO_FREE char *controllers = hierarchy_get(top, "cgroup.controllers");

	if (strstr(controllers, "memory"))
		return FIND(self, VERDICT_OK, NULL, "v2 tracks jobs and limits their memory");
	if (access("/sys/fs/cgroup/memory/tasks", F_OK) == 0)
		return FIND(self, VERDICT_OK, NULL, "v2 tracks jobs, and v1 limits their memory");
	return FIND(self, VERDICT_WARNING,
		    "boot with cgroup_enable=memory, and delegate it to yhd's group",
		    "there is no memory controller, so jobs' memory is not limited");
}

enum verdict check_io_uring(struct examination *self)
{
	static const char mend[] = "allow it in the sysctl kernel.io_uring_disabled and in any "
				   "seccomp filter, and unset YH_IO";
	AUTO(loop) loop = NULL;
	struct error cause;

	if (loop_create(&loop, &cause) < 0)
		return FIND(self, VERDICT_ERROR, mend, "%s", cause.text);
	if (strcmp(loop_backend_name(loop), "io_uring") != 0)
		return FIND(self, VERDICT_WARNING, mend, "%s; epoll will be used",
			    loop_fallback_reason(loop) ?: "YH_IO forbids it");
	return FIND(self, VERDICT_OK, NULL, "it works");
}

enum verdict check_ebpf(struct examination *self)
{
	AUTO_FREE char *loader = file_beside_program("yhebpf");
	struct probes *probes = NULL;
	struct error cause;

	if (probes_open(loader, &probes, &cause) < 0)
		return FIND(self, VERDICT_WARNING,
			    "run yhd as root, on a kernel with CONFIG_DEBUG_INFO_BTF",
			    "%s; usage will be taken from /proc", cause.text);
	probes_destroy(probes);
	return FIND(self, VERDICT_OK, NULL, "the programs for accounting load");
}

enum verdict check_verbs(struct examination *self)
{
	struct error cause;
	int result = verbs_find_device(&cause);

	if (result == 0)
		return FIND(self, VERDICT_OK, NULL, "there is an RDMA device");
	return FIND(self, VERDICT_WARNING,
		    "if the node has InfiniBand or RoCE, load its driver and: apt-get install "
		    "rdma-core",
		    "%s; TCP will be used", cause.text);
}

/* It has much to say of the kernel, of which its last line is enough here. */
enum verdict check_criu(struct examination *self)
{
	static char *const arguments[] = {"sh", "-c", "exec criu check 2>&1", NULL};
	static char *const environment[] = {"PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin",
					    NULL};
	AUTO_BUFFER struct buffer output = {0};

	if (program_run(&(struct program){arguments, environment, NULL, "/bin/sh"}, &output,
			NULL) == 0)
		return FIND(self, VERDICT_OK, NULL, "jobs can be checkpointed");
	char *text = (char *)buffer_text(&output), *last = "it fails";

	for (char *line; (line = strsep(&text, "\n"));)
		last = *line ? line : last;
	return FIND(self, VERDICT_WARNING,
		    "apt-get install criu, and as root see what 'criu check' misses in the kernel",
		    "no job can be checkpointed here: %s", last);
}
