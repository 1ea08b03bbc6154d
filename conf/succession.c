/* Which changes of slurm.conf a running cluster cannot take. */
#include <string.h>

#include "base/text/strings.h"
#include "conf/private.h"
#include "conf/syntax/report.h"

static void refuse(const struct conf *next, const char *what, struct report *report)
{
	report_at(report, CONF_ERROR, (struct place){next->path, 0},
		  "only a restart of the daemons can change %s", what);
}

static void check_keys(const struct conf *old, const struct conf *next, struct report *report)
{
	const struct conf_accounting *was = &old->accounting, *is = &next->accounting;
	const struct {
		const char *name;
		bool changed;
	} keys[] = {
		{"SlurmctldHost",
		 !text_equals(old->controller_host, next->controller_host) ||
			 !text_equals(old->controller_address, next->controller_address)},
		{"the backup controller",
		 !text_equals(old->backup_host, next->backup_host) ||
			 !text_equals(old->backup_address, next->backup_address)},
		{"SlurmctldPort", old->controller_port != next->controller_port},
		{"SlurmdPort", old->node_port != next->node_port},
		{"SlurmUser", !text_equals(old->controller_user, next->controller_user)},
		{"the file's owner, who stands for SlurmUser",
		 !next->controller_user && old->owner != next->owner},
		{"SlurmdUser", !text_equals(old->node_user, next->node_user)},
		{"AuthInfo's socket", !text_equals(old->munge_socket, next->munge_socket)},
		{"CommunicationParameters",
		 old->controller_binds_address != next->controller_binds_address ||
			 old->node_binds_address != next->node_binds_address},
		{"MetricsPort", old->extensions.metrics_port != next->extensions.metrics_port},
		{"MetricsAddr",
		 !text_equals(old->extensions.metrics_address, next->extensions.metrics_address)},
		{"StateSaveLocation", !text_equals(old->state_directory, next->state_directory)},
		{"SlurmctldPidFile",
		 !text_equals(old->controller_pid_file, next->controller_pid_file)},
		{"SlurmdSpoolDir", !text_equals(old->spool_directory, next->spool_directory)},
		{"AccountingStorageType", was->uses_daemon != is->uses_daemon},
		{"where yhdbd is",
		 is->uses_daemon && (!text_equals(was->host, is->host) ||
				     !text_equals(was->backup_host, is->backup_host) ||
				     was->port != is->port || !text_equals(was->user, is->user))},
		{"SlurmdPidFile", !text_equals(old->node_pid_file, next->node_pid_file)},
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].changed)
			refuse(next, keys[i].name, report);
}

static void refuse_nodes(const struct conf *next, const char *what, const struct hostlist *nodes,
			 struct report *report)
{
	if (!hostlist_count(nodes))
		return;
	AUTO_FREE char *names = hostlist_format(nodes);
	AUTO_FREE char *text = xasprintf("%s %s", what, names);

	refuse(next, text, report);
}

static void check_nodes(const struct conf *old, const struct conf *next, struct report *report)
{
	AUTO(hostlist) ported = hostlist_create();
	AUTO(hostlist) moved = hostlist_create();

	for (const struct conf_node *node = next->nodes; node < next->nodes + next->node_count;
	     node++) {
		int before = conf_find_node(old, node->name);

		if (before < 0)
			continue;
		if (old->nodes[before].port != node->port && old->node_port == next->node_port)
			hostlist_append(ported, node->name);
		else if (old->node_binds_address &&
			 !text_equals(old->nodes[before].address, node->address))
			hostlist_append(moved, node->name);
	}
	refuse_nodes(next, "the Port of", ported, report);
	refuse_nodes(next, "the NodeAddr, under NoInAddrAny, of", moved, report);
}

int conf_check_succession(const struct conf *old, const struct conf *next,
			  const struct conf_listener *listener, struct error *error)
{
	struct report report = {listener, error, .brief = false};

	check_keys(old, next, &report);
	check_nodes(old, next, &report);
	return report.counts[CONF_ERROR] ? -EINVAL : 0;
}
