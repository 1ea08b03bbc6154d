/* The order in which a local cluster's files are made and its daemons start and stop. */
#include "cli/cluster/lifecycle.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/cluster/environment.h"
#include "cli/cluster/network.h"
#include "cli/cluster/ports.h"
#include "cli/cluster/ready.h"
#include "cli/cluster/start.h"
#include "cli/cluster/stop.h"
#include "conf/conf.h"
#include "wire/seal.h"

enum { MUNGE_KEY_SIZE = 128, USUAL_PORT = 6817 };

static int stop_all(const struct cluster *cluster, struct error *error)
{
	int nodes = stop_members(cluster, cluster->nodes, SIGQUIT, error);
	int backup = stop_member(cluster, CLUSTER_BACKUP, nodes ? NULL : error);
	int primary = stop_member(cluster, CLUSTER_CONTROLLER, nodes || backup ? NULL : error);
	int controller = backup ?: primary;
	int munge = stop_member(cluster, CLUSTER_MUNGE, nodes || controller ? NULL : error);
	int daemons = nodes ?: controller ?: munge;
	int network = network_unmount(cluster, daemons ? NULL : error);

	return daemons ?: network;
}

static int forget_nodes(struct cluster *cluster, struct error *error)
{
	int result = network_remove(cluster, error);

	if (result < 0)
		return result;
	hostlist_destroy(cluster->nodes);
	cluster->nodes = hostlist_create();
	return cluster_record_nodes(cluster, error);
}

/* Steps outlive their node's daemon, and only that daemon knows how to end them. */
static int revive_nodes(const struct cluster *cluster, struct error *error)
{
	AUTO(hostlist) missing = hostlist_create();
	char name[HOST_NAME_SIZE];

	for (uint32_t i = 0; i < hostlist_count(cluster->nodes); i++)
		if (!member_is_running(cluster, hostlist_name(cluster->nodes, i, name)))
			hostlist_append(missing, name);

	int result = start_members(cluster, missing, MEMBER_AFRESH, START_GOES_ON, error);

	if (result < 0)
		error_prefix(error, "a stopped node cannot clean up, so its tasks may live on");
	return result;
}

int cluster_down(struct cluster *cluster, struct error *error)
{
	int revived = revive_nodes(cluster, error);
	int stopped = stop_all(cluster, revived ? NULL : error);

	/* After a failure the nodes stay on record, so that another `down` tries again. */
	return revived ?: stopped ?: forget_nodes(cluster, error);
}

static bool has_controller(const struct cluster *cluster)
{
	return member_is_running(cluster, CLUSTER_CONTROLLER) ||
	       member_is_running(cluster, CLUSTER_BACKUP);
}

static bool is_running(const struct cluster *cluster)
{
	char name[HOST_NAME_SIZE];

	for (uint32_t i = 0; i < hostlist_count(cluster->nodes); i++)
		if (member_is_running(cluster, hostlist_name(cluster->nodes, i, name)))
			return true;
	return has_controller(cluster) || member_is_running(cluster, CLUSTER_MUNGE);
}

static int write_conf(const struct cluster *cluster, const struct plan *plan, struct ports *ports,
		      struct error *error)
{
	const struct passwd *user = getpwuid(geteuid());
	AUTO_FREE char *user_name = user ? xstrdup(user->pw_name) : xasprintf("%u", geteuid());
	AUTO_STRINGS struct strings lines = {0};
	AUTO_BUFFER struct buffer text = {0};
	uint32_t port_count;

	plan_draft(plan, cluster->path, user_name, &lines);

	int result = plan_count_ports(&lines, &port_count, error);

	if (result == 0 && !plan->netns)
		result = ports_hold(ports, port_count, error);
	if (result < 0)
		return result;
	plan_finish(plan, &lines, plan->netns ? USUAL_PORT : ports->first, &text);
	return cluster_write(cluster, "slurm.conf", buffer_bytes(&text), 0644, error);
}

static void show_warning(void *owner UNUSED, enum conf_severity severity, const char *message)
{
	if (severity == CONF_WARNING)
		log_warning("%s", message);
}

static int make_folder(const struct cluster *cluster, const char *name, struct error *error)
{
	if (mkdirat(cluster->fd, name, 0755) < 0 && errno != EEXIST)
		return FAIL_ERRNO(error, "cannot make %s/%s", cluster->path, name);
	return 0;
}

/* Its own /tmp, so that nodes do not find each other's files in a cache. */
static int make_scratch(const struct cluster *cluster, const char *node, struct error *error)
{
	AUTO_FREE char *name = xasprintf("%s/" CLUSTER_SCRATCH, node);
	int result = make_folder(cluster, name, error);

	if (result == 0 && fchmodat(cluster->fd, name, S_ISVTX | ACCESSPERMS, 0) < 0)
		return FAIL_ERRNO(error, "cannot set the mode of %s/%s", cluster->path, name);
	return result;
}

/* Reading the file back finds a bad --set before anything has started. */
static int read_conf(const struct cluster *cluster, struct conf **conf, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/slurm.conf", cluster->path);
	const struct conf_listener listener = {.hear = show_warning};

	return conf_load(path, CONF_WHOLE, &listener, conf, error);
}

static int adopt_nodes(struct cluster *cluster, const struct conf *conf, struct error *error)
{
	int result = 0;

	for (uint32_t i = 0; result == 0 && i < conf->node_count; i++) {
		const char *name = conf->nodes[i].name;

		if (!member_is_node(name))
			return FAIL(error, EINVAL, "a node of a local cluster cannot be named %s",
				    name);
		hostlist_append(cluster->nodes, name);
		result = make_folder(cluster, name, error) ?: make_scratch(cluster, name, error);
	}
	return result ?: cluster_record_nodes(cluster, error);
}

static int write_munge_key(const struct cluster *cluster, struct error *error)
{
	uint8_t key[MUNGE_KEY_SIZE];

	seal_random(key, sizeof(key));
	return cluster_write(cluster, CLUSTER_MUNGE "/key", (struct bytes){key, sizeof(key)}, 0600,
			     error);
}

static int lay_out(struct cluster *cluster, const struct plan *plan, struct ports *ports,
		   struct error *error)
{
	AUTO(conf) conf = NULL;
	int result = write_conf(cluster, plan, ports, error) ?: read_conf(cluster, &conf, error);

	if (result == 0)
		result = adopt_nodes(cluster, conf, error);
	if (result == 0)
		result = make_folder(cluster, CLUSTER_CONTROLLER, error);
	if (result == 0 && plan->backup)
		result = make_folder(cluster, CLUSTER_BACKUP, error);
	if (result == 0)
		result = make_folder(cluster, CLUSTER_MUNGE, error);
	if (result == 0)
		result = write_munge_key(cluster, error);
	if (result == 0 && plan->netns)
		result = network_build(cluster, conf, plan->rate, error);
	return result ?: environment_write(cluster, plan->netns, error);
}

static int start_all(struct cluster *cluster, const struct plan *plan, struct error *error)
{
	AUTO_PORTS struct ports ports = {0};
	int result = lay_out(cluster, plan, &ports, error);

	if (result == 0)
		result = start_member(cluster, CLUSTER_MUNGE, MEMBER_AFRESH, error);
	if (result == 0)
		result = start_member(cluster, CLUSTER_CONTROLLER, MEMBER_AFRESH, error);
	if (result == 0 && plan->backup)
		result = start_member(cluster, CLUSTER_BACKUP, MEMBER_AFRESH, error);
	if (result == 0)
		result = start_members(cluster, cluster->nodes, MEMBER_AFRESH, START_GIVES_UP,
				       error);
	return result ?: ready_await_all(cluster, error);
}

static void warn_of(int result, const struct error *error)
{
	if (result < 0)
		log_warning("%s", error->text);
}

static int check_plan(const struct plan *plan, struct error *error)
{
	if (plan->rate && !plan->netns)
		return FAIL(error, EINVAL, "--rate needs --netns: loopback has no links to slow");
	if (plan->netns && geteuid() != 0)
		return FAIL(error, EPERM, "--netns needs root");
	return 0;
}

int cluster_up(struct cluster *cluster, const char *path, const struct plan *plan,
	       struct error *error)
{
	struct error aside;
	int result = check_plan(plan, error) ?: cluster_claim(cluster, path, error);

	if (result == 0 && is_running(cluster))
		return FAIL(error, EBUSY, "the cluster in %s is running; `yhcluster down` ends it",
			    cluster->path);
	if (result == 0) {
		/* Daemons that were killed may have left steps behind. */
		warn_of(cluster_down(cluster, &aside), &aside);
		result = forget_nodes(cluster, error) ?: start_all(cluster, plan, error);
		if (result < 0)
			warn_of(stop_all(cluster, &aside) ?: forget_nodes(cluster, &aside), &aside);
	}
	if (result < 0 && cluster->was_empty)
		warn_of(cluster_erase(cluster, cluster->was_made, &aside), &aside);
	return result;
}

int cluster_check_up(const struct cluster *cluster, struct error *error)
{
	if (hostlist_count(cluster->nodes) == 0)
		return FAIL(error, ESRCH, "the cluster in %s is down", cluster->path);
	return 0;
}

static int check_member(const struct cluster *cluster, const char *name, struct error *error)
{
	int result = cluster_check_up(cluster, error);

	if (result == 0 && strcmp(name, CLUSTER_BACKUP) == 0 &&
	    faccessat(cluster->fd, name, F_OK, 0) < 0)
		return FAIL(error, ENOENT,
			    "there is no backup controller: bring the cluster up with --backup");
	if (result < 0 || !member_is_node(name) || hostlist_find(cluster->nodes, name) >= 0)
		return result;

	AUTO_FREE char *nodes = hostlist_format(cluster->nodes);

	return FAIL(error, ENOENT, "there is no '%s': the cluster has %s, %s and %s", name,
		    CLUSTER_CONTROLLER, CLUSTER_MUNGE, nodes);
}

int cluster_stop(const struct cluster *cluster, const char *name, struct error *error)
{
	return check_member(cluster, name, error) ?: stop_member(cluster, name, error);
}

int cluster_start(const struct cluster *cluster, const char *name, struct error *error)
{
	/* From the hub we can ask the controller. */
	int result = check_member(cluster, name, error)
			     ?: network_enter(cluster->path, NETWORK_HUB, error);

	if (result < 0)
		return result;
	if (!stop_has_come(cluster, name))
		return FAIL(error, EALREADY, "%s is already running", name);

	off_t mark = ready_mark_log(cluster, name);

	result = start_member(cluster, name, MEMBER_AS_IT_WAS, error);
	if (result < 0 || !member_is_node(name))
		return result;
	if (!has_controller(cluster) || !member_is_running(cluster, CLUSTER_MUNGE)) {
		log_info("%s has started, and will register once %s and %s run", name,
			 CLUSTER_CONTROLLER, CLUSTER_MUNGE);
		return 0;
	}
	return ready_await_node(cluster, name, mark, error);
}
