/* What a supervisor starts in place of a task that is to be restored. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "node/checkpoint/checkpoint.h"
#include "node/images.h"

/* By way of the directory's descriptor, since the spool's name may be too long for an address. */
static int call_daemon(const char *spool, struct error *error)
{
	AUTO_CLOSE int directory = open(spool, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int call = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" IMAGE_SOCKET,
		 directory);
	if (directory < 0)
		return FAIL_ERRNO(error, "cannot reach SlurmdSpoolDir %s", spool);
	if (connect(call, (struct sockaddr *)&address, sizeof(address)) < 0)
		return FAIL_ERRNO(error, "it needs a yhd that runs as root with cgroups");
	return take_fd(&call);
}

/* An outlet that there is none of is sent as the archive. */
static void send_descriptors(int call, int fds[CALL_DESCRIPTORS])
{
	_Alignas(struct cmsghdr) uint8_t room[CMSG_SPACE(CALL_DESCRIPTORS * sizeof(int))] = {0};
	uint8_t is_there[CALL_DESCRIPTORS];
	struct msghdr message = {.msg_iov = &(struct iovec){is_there, sizeof(is_there)},
				 .msg_iovlen = 1,
				 .msg_control = room,
				 .msg_controllen = sizeof(room)};
	struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

	for (int i = 0; i < CALL_DESCRIPTORS; i++) {
		is_there[i] = fds[i] >= 0;
		fds[i] = is_there[i] ? fds[i] : fds[CALL_ARCHIVE];
	}
	*rights =
		(struct cmsghdr){CMSG_LEN(CALL_DESCRIPTORS * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
	memcpy(CMSG_DATA(rights), fds, CALL_DESCRIPTORS * sizeof(int));
	sendmsg(call, &message, MSG_NOSIGNAL);
}

static int end_as(int wait_status)
{
	sigset_t fatal;

	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(wait_status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(wait_status));
	return EXIT_FAILURE;
}

/* Signals go to all of the step's cgroup, so the task gets its own. */
int resume_task(const char *spool, const char *archive, const char *script, struct error *error)
{
	const char *pmi = getenv("PMI_FD");
	int fds[CALL_DESCRIPTORS] = {
		STDIN_FILENO,
		STDOUT_FILENO,
		STDERR_FILENO,
		[OUTLET_PMI] = pmi && !script ? (int)strtol(pmi, NULL, 10) : -1,
		[OUTLET_SCRIPT] = script ? open(script, O_RDONLY | O_CLOEXEC) : -1,
	};
	struct verdict verdict;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if ((fds[CALL_ARCHIVE] = open(archive, O_RDONLY | O_CLOEXEC)) < 0)
		return FAIL(error, errno, "%s", strerror(errno));
	AUTO_CLOSE int call = call_daemon(spool, error);

	if (call < 0)
		return call;
	send_descriptors(call, fds);
	if (recv(call, &verdict, sizeof(verdict), 0) != sizeof(verdict))
		return end_as(W_EXITCODE(0, SIGKILL));
	return *verdict.failure.text ? FAIL(error, EIO, "%s", verdict.failure.text)
				     : end_as(verdict.wait_status);
}
