/* Reads SlurmctldHost, and settles what the cluster is called and where its controllers are. */
#include <string.h>

#include "conf/keys/global.h"
#include "conf/syntax/values.h"

/* NAME or NAME(ADDRESS). The second is the backup. */
static int parse_one_controller(const struct setting *item, struct error *error)
{
	struct conf *conf = &((struct conf_private *)item->record)->conf;
	char *host = pool_copy(item->line->pool, item->value);
	char *address = host + strcspn(host, "()");

	if (*address) {
		size_t length = strcspn(address + 1, "()");

		if (address == host || *address != '(' || !length ||
		    strcmp(address + 1 + length, ")") != 0)
			return FAIL(error, EINVAL, "\"%.64s\" is neither NAME nor NAME(ADDRESS)",
				    host);
		*address++ = '\0';
		address[length] = '\0';
	}
	if (!conf->controller_host) {
		conf->controller_host = host;
		conf->controller_address = *address ? address : NULL;
	} else if (!conf->backup_host) {
		conf->backup_host = host;
		conf->backup_address = *address ? address : NULL;
	} else {
		report_at(item->line->report, CONF_WARNING, item->line->place,
			  "there can be only one backup controller: %s is not used", host);
	}
	return 0;
}

int global_parse_controller(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_one_controller, error);
}

static void settle_controller(struct conf_private *inner, struct report *report)
{
	struct conf *conf = &inner->conf;
	struct place file = {conf->path, 0};

	if (!conf->controller_host)
		conf->controller_host = inner->control_machine;
	else if (inner->control_machine)
		report_at(report, CONF_WARNING, file,
			  "ControlMachine is ignored, since SlurmctldHost is given too");
	if (!conf->controller_host)
		report_at(report, CONF_ERROR, file,
			  "no controller is named: add SlurmctldHost=NAME");

	if (!conf->controller_address)
		conf->controller_address = inner->control_address;
	else if (inner->control_address)
		report_at(report, CONF_WARNING, file,
			  "ControlAddr is ignored, since SlurmctldHost gives an address");
	if (inner->service_address)
		conf->controller_address = inner->service_address;
	if (!conf->controller_address)
		conf->controller_address = conf->controller_host;
}

static void settle_backup(struct conf_private *inner, struct report *report)
{
	struct conf *conf = &inner->conf;
	struct place file = {conf->path, 0};

	if (conf->backup_host && inner->backup_controller)
		report_at(report, CONF_WARNING, file,
			  "BackupController is ignored, since a second SlurmctldHost is given too");
	conf->backup_host = conf->backup_host ?: inner->backup_controller;
	if (!conf->backup_host && inner->backup_address)
		report_at(report, CONF_WARNING, file,
			  "BackupAddr is ignored, since no backup controller is named");
	if (!conf->backup_host)
		return;
	conf->backup_address = conf->backup_address ?: inner->backup_address ?: conf->backup_host;
	if (conf->controller_address && strcmp(conf->backup_address, conf->controller_address) == 0)
		report_at(report, CONF_ERROR, file,
			  "the backup controller needs another address than the primary's %s",
			  conf->controller_address);
}

void global_finish(struct conf_private *inner, struct report *report)
{
	struct conf *conf = &inner->conf;

	settle_controller(inner, report);
	settle_backup(inner, report);
	if (!conf->cluster_name) {
		conf->cluster_name = pool_copy(&inner->strings, "cluster");
		report_at(report, CONF_WARNING, (struct place){conf->path, 0},
			  "there is no ClusterName, so it is \"%s\"", conf->cluster_name);
	}
}
