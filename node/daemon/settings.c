/* Picks this node's settings out of the configuration. */
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "conf/conf.h"
#include "node/daemon/state.h"

static bool is_this_host(const char *configured, const char *host)
{
	size_t short_length = strcspn(host, ".");

	return !strcmp(configured, host) ||
	       (strlen(configured) == short_length && !strncmp(configured, host, short_length));
}

static int find_own_node(const struct conf *conf, const char *name, struct error *error)
{
	char host[HOST_NAME_SIZE * 2] = "";

	if (name) {
		int index = conf_find_node(conf, name);

		return index >= 0 ? index
				  : FAIL(error, ENOENT, "%s has no node %s", conf->path, name);
	}
	gethostname(host, sizeof(host) - 1);
	for (uint32_t i = 0; i < conf->node_count; i++) {
		if (is_this_host(conf->nodes[i].hostname, host))
			return (int)i;
	}
	return FAIL(error, ENOENT, "%s has no node on the host %s: add one, or name one with -N",
		    conf->path, host);
}

static int check_user(const struct conf *conf, struct error *error)
{
	uid_t uid;
	int result = conf_node_uid(conf, &uid, error);

	if (result == 0 && geteuid() != 0 && geteuid() != uid)
		return FAIL(error, EPERM, "it must run as root, or as SlurmdUser, which is %s",
			    conf->node_user);
	return result;
}

static void copy_settings(struct node_settings *settings, const struct conf *conf,
			  const struct conf_node *own)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	*settings = (struct node_settings){
		.name = xstrdup(own->name),
		.listen_address = conf->node_binds_address ? xstrdup(own->address) : NULL,
		.port = own->port,
		.controller_address = xstrdup(conf->controller_address),
		.controller_port = conf->controller_port,
		.munge_socket = xstrdup(conf->munge_socket),
		.spool = conf_node_path(own, conf->spool_directory),
		.pid_file = conf_node_path(own, conf->node_pid_file),
		.log_file = conf_node_path(own, conf->node_log_file),
		.task_prolog = xstrdup(conf->task_prolog),
		.task_epilog = xstrdup(conf->task_epilog),
		.temporary_directory = conf_node_path(own, conf->temporary_directory),
		.cache_directory = conf_node_path(own, conf->broadcast.cache_directory
							       ?: conf->temporary_directory),
		.cache_size = (uint64_t)conf->broadcast.cache_size * MIB,
		.log_level = (int)conf->node_log_level,
		.message_timeout = conf->message_timeout * SECOND,
		.node_timeout = conf->node_timeout * SECOND,
		.kill_wait = conf->kill_wait * SECOND,
		.credential_lifetime = conf->credential_lifetime * SECOND,
		.file_limit = files.rlim_cur,
	};
}

int settings_load(struct node_settings *settings, const char *conf_path, const char *name,
		  struct error *error)
{
	AUTO(conf) conf = NULL;
	int result = conf_load(conf_path, CONF_WHOLE, NULL, &conf, error);

	if (result == 0)
		result = check_user(conf, error);
	if (result == 0)
		result = find_own_node(conf, name, error);
	if (result < 0)
		return result;
	copy_settings(settings, conf, &conf->nodes[result]);
	return conf_controller_uid(conf, &settings->controller_uid, error);
}

void settings_release(struct node_settings *settings)
{
	free(settings->name);
	free(settings->listen_address);
	free(settings->controller_address);
	free(settings->munge_socket);
	free(settings->spool);
	free(settings->pid_file);
	free(settings->log_file);
	free(settings->task_prolog);
	free(settings->task_epilog);
	free(settings->temporary_directory);
	free(settings->cache_directory);
}
