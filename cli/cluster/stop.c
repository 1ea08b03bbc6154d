/* Signals daemons through pidfds, and waits on those for their end. */
#include "cli/cluster/stop.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>

#include "base/clock.h"

#define PATIENCE (20 * SECOND) /* since the last daemon that did end */
#define MOMENT SECOND

static bool has_ended(int pidfd, int64_t deadline)
{
	struct pollfd end = {.fd = pidfd, .events = POLLIN};
	int ready;

	do {
		int64_t left = deadline - clock_monotonic();

		ready = poll(&end, 1, MAX(left, 0) / MILLISECOND);
	} while (ready < 0 && errno == EINTR);
	return ready > 0;
}

/* Returns the daemon's pidfd, as member_find does. */
static int ask_to_end(const struct cluster *cluster, const char *name, int signal)
{
	AUTO_CLOSE int pidfd = member_find(cluster, name);

	if (pidfd < 0)
		return pidfd;
	if (pidfd_send_signal(pidfd, signal, NULL, 0) < 0)
		return -errno;
	pidfd_send_signal(pidfd, SIGCONT, NULL, 0);
	return take_fd(&pidfd);
}

static int await_end(int pidfd, const char *name, int64_t *deadline, struct error *error)
{
	if (pidfd == -ESRCH)
		return 0;
	if (pidfd < 0)
		return FAIL(error, -pidfd, "cannot stop %s: %s", name, strerror(-pidfd));
	if (has_ended(pidfd, *deadline)) {
		*deadline = clock_monotonic() + PATIENCE;
		return 0;
	}
	pidfd_send_signal(pidfd, SIGKILL, NULL, 0);
	has_ended(pidfd, clock_monotonic() + MOMENT);
	return FAIL(error, ETIMEDOUT, "%s did not stop when asked, and was killed", name);
}

int stop_members(const struct cluster *cluster, const struct hostlist *names, int signal,
		 struct error *error)
{
	uint32_t count = hostlist_count(names);
	AUTO_FREE int *pidfds = xcalloc(count, sizeof(*pidfds));
	char name[HOST_NAME_SIZE];
	int result = 0;

	for (uint32_t i = 0; i < count; i++)
		pidfds[i] = ask_to_end(cluster, hostlist_name(names, i, name), signal);

	int64_t deadline = clock_monotonic() + PATIENCE;

	for (uint32_t i = 0; i < count; i++) {
		int step = await_end(pidfds[i], hostlist_name(names, i, name), &deadline,
				     result < 0 ? NULL : error);

		close_fd(&pidfds[i]);
		result = result ?: step;
	}
	return result;
}

int stop_member(const struct cluster *cluster, const char *name, struct error *error)
{
	AUTO(hostlist) names = hostlist_create();

	hostlist_append(names, name);
	return stop_members(cluster, names, SIGTERM, error);
}

bool stop_has_come(const struct cluster *cluster, const char *name)
{
	AUTO_CLOSE int pidfd = member_find(cluster, name);

	return pidfd < 0 || has_ended(pidfd, clock_monotonic() + MOMENT);
}
