/* Passes the configuration on to the log, the callers' port and the cache of accounts. */
#include "ctl/daemon/settings.h"

#include <string.h>

#include "base/log.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/accounts.h"
#include "ctl/daemon/directory.h"
#include "wire/rpc/server.h"

int settings_open_log(struct controller *controller, struct error *error)
{
	const struct daemon_options *options = controller->options;
	int level = (int)controller->conf->controller_log_level + options->verbosity;
	AUTO_FREE char *path = conf_controller_path(controller->conf, controller->is_backup,
						    controller->conf->controller_log_file);

	controller->log_level = MIN(MAX(level, 0), LOG_LEVEL_LAST);
	log_set_level(level);
	return log_open(options->log_file ?: path, options->foreground, error);
}

void settings_log_warnings(const struct strings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		log_warning("%s", warnings->items[i]);
}

void settings_open_sched_log(struct controller *controller, struct strings *warnings)
{
	AUTO_FREE char *path = conf_controller_path(controller->conf, controller->is_backup,
						    controller->conf->scheduler_log_file);
	struct error error;

	if (sched_log_open(&controller->sched_log, path, &error) < 0)
		strings_add(warnings, xstrdup(error.text));
}

void settings_reopen_logs(struct controller *controller)
{
	AUTO_STRINGS struct strings warnings = {0};

	log_reopen();
	settings_open_sched_log(controller, &warnings);
	settings_log_warnings(&warnings);
}

void settings_set_sched_level(struct controller *controller)
{
	controller->core->logs_decisions =
		controller->conf->scheduler_log_level && sched_log_is_open(&controller->sched_log);
}

bool settings_restrict_groups(const struct conf *conf)
{
	for (uint32_t i = 0; i < conf->partition_count; i++)
		if (conf->partitions[i].allow_groups)
			return true;
	return false;
}

void settings_bar_unlocated(struct controller *controller)
{
	for (uint32_t i = 0; i < controller->conf->node_count; i++)
		if (controller->directory->failures[i])
			core_bar_node(controller->core, i, controller->directory->failures[i]);
}

/* Lines move when a file is edited. */
static const char *without_place(const char *warning)
{
	return strstr(warning, ": ") ?: warning;
}

static bool has_warning(const struct strings *warnings, const char *warning)
{
	for (size_t i = 0; i < warnings->count; i++)
		if (strcmp(without_place(warnings->items[i]), without_place(warning)) == 0)
			return true;
	return false;
}

/* A file from Slurm draws dozens, which would bury the one about what has just been edited. */
void settings_sift_warnings(const struct controller *controller, const struct strings *warnings,
			    struct strings *news)
{
	size_t old = 0;

	for (size_t i = 0; i < warnings->count; i++) {
		if (has_warning(&controller->warnings, warnings->items[i]))
			old++;
		else
			strings_add(news, xstrdup(warnings->items[i]));
	}
	if (old)
		strings_add(news, xasprintf("yhctld --check lists %zu earlier warning%s", old,
					    plural(old)));
}

void settings_replace(struct controller *controller, struct conf *conf, struct directory *directory,
		      struct strings *warnings)
{
	bool moves_log =
		!text_equals(conf->controller_log_file, controller->conf->controller_log_file);
	struct error error;

	directory_destroy(controller->directory);
	conf_destroy(controller->conf);
	controller->conf = conf;
	controller->directory = directory;
	settings_bar_unlocated(controller);
	accounts_reset(controller->accounts, settings_restrict_groups(conf));
	rpc_server_set_times(controller->server, conf->message_timeout * SECOND,
			     conf->controller_timeout);
	settings_open_sched_log(controller, warnings);
	settings_set_sched_level(controller);
	/* A log that root opened for us may be beyond our reach now, and still serve. */
	if (settings_open_log(controller, &error) < 0 && moves_log)
		strings_add(warnings, xasprintf("SlurmctldLogFile takes effect at a restart: %s",
						error.text));
}
