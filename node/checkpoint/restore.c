/*
 * Restores a task in place of the caller: in its cgroups, on its CPUs and with its descriptors. The
 * task needs its old pids, so it gets a PID namespace, whose first process is its guardian.
 */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "node/cgroup.h"
#include "node/checkpoint/checkpoint.h"

enum { MOST_GROUPS = 65536, CALL_SECONDS = 10 };

struct caller {
	int socket;
	struct ucred peer;
	struct owner owner;
	struct buffer groups;
	int fds[CALL_DESCRIPTORS]; /* or -1 */
};

static int identify(struct caller *caller, struct error *error)
{
	AUTO_FREE gid_t *groups = xcalloc(MOST_GROUPS, sizeof(gid_t));
	socklen_t size = MOST_GROUPS * sizeof(gid_t);

	if (getsockopt(caller->socket, SOL_SOCKET, SO_PEERCRED, &caller->peer,
		       &(socklen_t){sizeof(caller->peer)}) < 0 ||
	    getsockopt(caller->socket, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0)
		return FAIL_ERRNO(error, "cannot tell who is calling");
	for (size_t i = 0; i < size / sizeof(gid_t); i++)
		buffer_printf(&caller->groups, "%s%u", i ? "," : "", groups[i]);
	caller->owner =
		(struct owner){caller->peer.uid, caller->peer.gid, buffer_text(&caller->groups)};
	return 0;
}

/* They stay open across an exec, for CRIU. */
static int receive(struct caller *caller, struct error *error)
{
	_Alignas(struct cmsghdr) uint8_t room[CMSG_SPACE(sizeof(caller->fds))];
	uint8_t is_there[CALL_DESCRIPTORS] = {0};
	struct msghdr message = {.msg_iov = &(struct iovec){is_there, sizeof(is_there)},
				 .msg_iovlen = 1,
				 .msg_control = room,
				 .msg_controllen = sizeof(room)};
	struct pollfd ready = {caller->socket, POLLIN, 0};

	if (poll(&ready, 1, CALL_SECONDS * 1000) <= 0 ||
	    recvmsg(caller->socket, &message, 0) <= 0 || !CMSG_FIRSTHDR(&message) ||
	    CMSG_FIRSTHDR(&message)->cmsg_type != SCM_RIGHTS ||
	    CMSG_FIRSTHDR(&message)->cmsg_len != CMSG_LEN(sizeof(caller->fds)))
		return FAIL(error, EPROTO, "the call is malformed");
	memcpy(caller->fds, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(caller->fds));
	for (int i = 0; i < OUTLETS; i++)
		if (!is_there[i])
			close_fd(&caller->fds[i]);
	return 0;
}

static int run_criu(const struct caller *caller, const char *workplace, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/" OUTLETS_FILE, workplace);
	AUTO_STRINGS struct strings options = {0};
	AUTO_BUFFER struct buffer list = {0};

	file_read(AT_FDCWD, path, MIB, &list);
	for (char *rest = (char *)buffer_text(&list), *line;
	     (line = strsep(&rest, "\n")) && *line;) {
		int fd = caller->fds[strtoul(line, &line, 10) % OUTLETS];

		if (fd < 0)
			return FAIL(error, EINVAL,
				    "it was started with another --mpi, or as a script");
		strings_add(&options, xasprintf("--inherit-fd=fd[%d]:%s", fd, line + 1));
	}
	strings_add(&options, xstrdup("--restore-detached"));
	strings_add(&options, xstrdup("--restore-sibling"));
	return criu_run("restore", workplace, &caller->owner, 0, &options, error);
}

static int bring_back(struct caller *caller, const struct key *key, struct error *error)
{
	AUTO_WORKPLACE char *workplace = workplace_make(error);

	if (!workplace)
		return -EIO;
	if (setsid() < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
	    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		return FAIL_ERRNO(error, "cannot mount /proc for it");
	return archive_read(caller->fds[CALL_ARCHIVE], workplace, key, caller->owner.uid, error)
		       ?: run_criu(caller, workplace, error);
}

/* Until the task ends, or its stand-in. All that is left in the namespace then dies with us. */
static int guard(const struct caller *caller)
{
	AUTO_BUFFER struct buffer children = {0};
	struct signalfd_siginfo signal;
	sigset_t deaths;
	int status = 0;

	file_read(AT_FDCWD, "/proc/1/task/1/children", MIB, &children);
	pid_t task = (pid_t)strtol(buffer_text(&children), NULL, 10), pid;

	sigemptyset(&deaths);
	sigaddset(&deaths, SIGCHLD);
	sigprocmask(SIG_BLOCK, &deaths, NULL);
	struct pollfd events[] = {{signalfd(-1, &deaths, 0), POLLIN, 0},
				  {caller->socket, POLLRDHUP, 0}};

	do {
		while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
			if (pid == task)
				return status;
	} while (poll(events, ARRAY_SIZE(events), -1) > 0 && !events[1].revents &&
		 read(events[0].fd, &signal, sizeof(signal)) > 0);
	return W_EXITCODE(0, SIGKILL);
}

static void close_all(struct caller *caller)
{
	for (int i = 0; i < CALL_DESCRIPTORS; i++)
		close_fd(&caller->fds[i]);
}

static void be_guardian(struct caller *caller, const struct key *key, struct verdict *verdict)
{
	AUTO_FREE char *name = xasprintf(GUARDIAN_NAME, caller->peer.pid);

	prctl(PR_SET_NAME, name);
	int result = bring_back(caller, key, &verdict->failure);

	close_all(caller);
	if (result == 0)
		*verdict = (struct verdict){.wait_status = guard(caller)};
}

void restore_serve(int call, const char *cgroup, const struct key *key)
{
	struct caller caller = {.socket = call, .fds = {[0 ... CALL_DESCRIPTORS - 1] = -1}};
	struct verdict verdict = {0};
	pid_t guardian = -1;

	if (identify(&caller, &verdict.failure) == 0 &&
	    cgroup_follow(cgroup, caller.peer.pid, getpid(), &verdict.failure) == 0 &&
	    receive(&caller, &verdict.failure) == 0) {
		if (unshare(CLONE_NEWPID | CLONE_NEWNS) < 0 || (guardian = fork()) < 0)
			error_set(&verdict.failure, "cannot make a PID namespace: %s",
				  strerror(errno));
		else if (guardian == 0)
			be_guardian(&caller, key, &verdict);
	}
	if (guardian <= 0)
		send(call, &verdict, sizeof(verdict), MSG_NOSIGNAL);
	close_all(&caller);
	if (guardian > 0)
		waitpid(guardian, NULL, 0);
	buffer_release(&caller.groups);
}
