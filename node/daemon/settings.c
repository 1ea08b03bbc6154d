/* Picks this node's settings out of the configuration. */
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "conf/conf.h"
#include "fanout/tree.h"
#include "node/daemon/file_system.h"
#include "node/daemon/inventory.h"
#include "node/daemon/mirror.h"
#include "node/daemon/state.h"
#include "wire/message.h"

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
		.address = xstrdup(own->address),
		.conf_path = xstrdup(conf->path),
		.listen_address = conf->node_binds_address ? xstrdup(own->address) : NULL,
		.port = own->port,
		.controller_address = xstrdup(conf->controller_address),
		.backup_address = xstrdup(conf->backup_address),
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
		.cgroup = conf->cgroup,
		.real_memory = own->memory,
		.log_level = (int)conf->node_log_level,
		.message_timeout = conf->message_timeout * SECOND,
		.node_timeout = conf->node_timeout * SECOND,
		.kill_wait = conf->kill_wait * SECOND,
		.sampling_period = conf->sampling_period * SECOND,
		.credential_lifetime = conf->credential_lifetime * SECOND,
		.file_limit = files.rlim_cur,
	};
}

static void copy_plugins(struct node_settings *settings, const struct conf_extensions *conf)
{
	settings->plugins = xcalloc(conf->plugin_count + 1, sizeof(void *));
	for (size_t i = 0; i < conf->plugin_count; i++) {
		Yh__Parcel__Setup__Plugin plugin = YH__PARCEL__SETUP__PLUGIN__INIT;

		plugin.path = conf->plugins[i].path;
		plugin.is_required = conf->plugins[i].is_required;
		plugin.arguments = conf->plugins[i].arguments.items;
		plugin.n_arguments = conf->plugins[i].arguments.count;
		settings->plugins[settings->plugin_count++] = message_copy(&plugin);
	}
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
	copy_plugins(settings, &conf->extensions);
	file_system_describe(&conf->extensions.file_system, &conf->nodes[result],
			     &settings->file_system);
	life_settings_load(&settings->life, conf, settings->temporary_directory);
	return inventory_take(conf, &conf->nodes[result], &settings->inventory, error)
		       ?: conf_controller_uid(conf, &settings->controller_uid, error);
}

int settings_obtain(struct node_settings *settings, const char *conf_path,
		    const struct node_choices *choices, struct error *error)
{
	if (!choices->conf_server)
		return settings_load(settings, conf_path, choices->name, error);
	AUTO_FREE char *copy = mirror_path(choices);
	int result = mirror_refresh(choices, copy, error);

	if (result < 0 && (result == -EINVAL || access(copy, R_OK) < 0))
		return result;
	if (result < 0)
		log_warning("%s; going on with the copy in %s", error->text, copy);
	return settings_load(settings, copy, choices->name, error);
}

void settings_keep_alive(const struct node_settings *settings, int listener)
{
	int64_t patience = tree_long_patience(settings->message_timeout, settings->node_timeout);

	socket_keep_alive(listener, patience / SECOND);
}

static bool differ(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) != 0 : a != b;
}

/* The controller has checked its own file, but a node's may differ. */
int settings_check_succession(const struct node_settings *old, const struct node_settings *fresh,
			      struct error *error)
{
	const struct {
		const char *name;
		bool changed;
	} keys[] = {
		{"the address that it listens on",
		 differ(old->listen_address, fresh->listen_address)},
		{"its Port", old->port != fresh->port},
		{"SlurmctldHost", differ(old->controller_address, fresh->controller_address)},
		{"the backup controller", differ(old->backup_address, fresh->backup_address)},
		{"SlurmctldPort", old->controller_port != fresh->controller_port},
		{"SlurmUser", old->controller_uid != fresh->controller_uid},
		{"AuthInfo's socket", differ(old->munge_socket, fresh->munge_socket)},
		{"SlurmdSpoolDir", differ(old->spool, fresh->spool)},
		{"SlurmdPidFile", differ(old->pid_file, fresh->pid_file)},
		{"SlurmdLogFile to a relative name",
		 fresh->log_file && *fresh->log_file != '/' &&
			 differ(old->log_file, fresh->log_file)},
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].changed)
			return FAIL(error, EINVAL, "%s: only a restart of yhd can change %s",
				    old->conf_path, keys[i].name);
	return 0;
}

static void swap_texts(char **a, char **b)
{
	char *kept = *a;

	*a = *b;
	*b = kept;
}

void settings_exchange(struct node_settings *settings, struct node_settings *fresh)
{
	struct node_settings old = *settings;

	*settings = *fresh;
	*fresh = old;
	/* These have not changed, and the gate or a registration has borrowed them. */
	swap_texts(&settings->name, &fresh->name);
	swap_texts(&settings->controller_address, &fresh->controller_address);
	swap_texts(&settings->backup_address, &fresh->backup_address);
	swap_texts(&settings->munge_socket, &fresh->munge_socket);
	settings->file_limit = old.file_limit;
	/* A revocation must outlast the credentials that were issued before the change. */
	settings->credential_lifetime = MAX(settings->credential_lifetime, old.credential_lifetime);
}

void settings_release(struct node_settings *settings)
{
	life_settings_release(&settings->life);
	message_free(settings->inventory);
	strings_release(&settings->file_system);
	while (settings->plugin_count)
		message_free(settings->plugins[--settings->plugin_count]);
	free(settings->plugins);
	free(settings->name);
	free(settings->address);
	free(settings->conf_path);
	free(settings->listen_address);
	free(settings->controller_address);
	free(settings->backup_address);
	free(settings->munge_socket);
	free(settings->spool);
	free(settings->pid_file);
	free(settings->log_file);
	free(settings->task_prolog);
	free(settings->task_epilog);
	free(settings->temporary_directory);
	free(settings->cache_directory);
}

struct rpc_target settings_target(const struct node_settings *settings)
{
	return (struct rpc_target){
		.host = settings->controller_address,
		.backup_host = settings->backup_address,
		.port = settings->controller_port,
		.uid = settings->controller_uid,
		.munge_socket = settings->munge_socket,
		.timeout = settings->message_timeout,
		.node = settings->name,
	};
}
