/* Watches the controller and the nodes' logs until nodes have registered, or plainly will not. */
#include "cli/cluster/ready.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cluster/member.h"
#include "cli/cluster/process.h"
#include "cli/info/nodes.h"

#define PATIENCE (10 * SECOND) /* since the last node that did come */
#define FIRST_PAUSE MILLISECOND
#define LONGEST_PAUSE (50 * MILLISECOND)
#define LOG_PIECE (16 * KIB)

/* From yhd's log. It writes the first before it goes into the background. */
#define LOG_STARTED " is node "
#define LOG_REGISTERED "registered with the controller"
#define LOG_REFUSED "cannot register"

off_t ready_mark_log(const struct cluster *cluster, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/log", name);
	struct stat status;

	return fstatat(cluster->fd, path, &status, 0) == 0 ? status.st_size : 0;
}

/* A piece of the log from `mark` on, for the caller to free. */
static char *read_log(const struct cluster *cluster, const char *name, off_t mark)
{
	AUTO_FREE char *path = xasprintf("%s/log", name);
	AUTO_CLOSE int fd = openat(cluster->fd, path, O_RDONLY | O_CLOEXEC);
	char *text = xmalloc(LOG_PIECE);
	ssize_t length = fd < 0 ? 0 : pread(fd, text, LOG_PIECE - 1, mark);

	text[MAX(length, 0)] = '\0';
	return text;
}

static void explain_absence(const struct cluster *cluster, const char *name, const char *log,
			    struct error *error)
{
	const char *refusal = strstr(log, LOG_REFUSED);

	if (refusal)
		error_set(error, "%s %.*s", name, (int)strcspn(refusal, "\n"), refusal);
	else
		error_set(error, "%s %s; its log is %s/%s/log", name,
			  member_is_running(cluster, name) ? "has not registered" : "has died",
			  cluster->path, name);
}

/* A node that the configuration sets DOWN is as ready as it will be. */
static bool is_ready(const Yh__NodeList__Group *group)
{
	return group->paths && !group->not_responding &&
	       group->state != YH__NODE_LIST__STATE__UNKNOWN;
}

static int list_missing(struct contact *contact, const struct hostlist *names,
			struct hostlist *missing, struct error *error)
{
	AUTO_NODE_VIEW struct node_view view = {0};
	char name[HOST_NAME_SIZE];
	int result = node_view_fetch(&view, contact, NULL, error);

	for (uint32_t i = 0; result == 0 && i < hostlist_count(names); i++) {
		int index = node_view_find(&view, hostlist_name(names, i, name));

		if (index < 0 || !is_ready(view.nodes[index].group))
			hostlist_append(missing, name);
	}
	return result;
}

static int fail_missing(const struct cluster *cluster, const struct hostlist *missing,
			struct error *error)
{
	char name[HOST_NAME_SIZE];
	off_t end = ready_mark_log(cluster, hostlist_name(missing, 0, name));
	AUTO_FREE char *log = read_log(cluster, name, MAX(end - (off_t)KIB, 0));
	AUTO_FREE char *names = hostlist_format(missing);

	explain_absence(cluster, name, log, error);
	error_prefix(error, "the controller lacks %.200s", names);
	return -ETIMEDOUT;
}

static int pause_briefly(int64_t *pause, struct error *error)
{
	*pause = MIN(MAX(2 * *pause, FIRST_PAUSE), LONGEST_PAUSE);
	usleep(*pause);
	return process_check_interrupt(error);
}

static int await_controller(const struct cluster *cluster, const struct hostlist *names,
			    struct error *error)
{
	AUTO_FREE char *conf_path = xasprintf("%s/slurm.conf", cluster->path);
	AUTO_CONTACT struct contact contact = {0};
	int64_t deadline = 0, pause = 0;
	uint32_t fewest = UINT32_MAX;
	int result = contact_configure(&contact, conf_path, error);

	if (result == 0)
		result = contact_connect(&contact, error);
	while (result == 0) {
		AUTO(hostlist) missing = hostlist_create();

		result = list_missing(&contact, names, missing, error);
		if (result < 0 || hostlist_count(missing) == 0)
			break;
		if (hostlist_count(missing) < fewest) {
			fewest = hostlist_count(missing);
			deadline = clock_monotonic() + PATIENCE;
		}
		if (clock_monotonic() > deadline)
			return fail_missing(cluster, missing, error);
		result = pause_briefly(&pause, error);
	}
	return result;
}

int ready_await_all(const struct cluster *cluster, struct error *error)
{
	return await_controller(cluster, cluster->nodes, error);
}

/*
 * The controller may not have noticed that the node was away, so only the node's own word will do.
 * The controller's has to serve where the log is quiet or elsewhere.
 */
int ready_await_node(const struct cluster *cluster, const char *name, off_t mark,
		     struct error *error)
{
	int64_t deadline = clock_monotonic() + PATIENCE, pause = 0;
	AUTO(hostlist) names = hostlist_create();
	int result = 0;

	hostlist_append(names, name);
	while (result == 0) {
		AUTO_FREE char *log = read_log(cluster, name, mark);

		if (!strstr(log, LOG_STARTED) || strstr(log, LOG_REGISTERED))
			return await_controller(cluster, names, error);
		if (strstr(log, LOG_REFUSED) || !member_is_running(cluster, name) ||
		    clock_monotonic() > deadline) {
			explain_absence(cluster, name, log, error);
			return -EHOSTDOWN;
		}
		result = pause_briefly(&pause, error);
	}
	return result;
}
