/* Makes yhcfs's arguments, in the order of node/cfs/task.h. */
#include "node/daemon/file_system.h"

#include "base/clock.h"
#include "base/file.h"

void file_system_describe(const struct conf_file_system *conf, const struct conf_node *own,
			  struct strings *arguments)
{
	const char *const patterns[] = {conf->lctl, conf->device, conf->mount_point, conf->type,
					conf->options};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		strings_add(arguments, conf_node_path(own, patterns[i] ?: ""));
}

struct helper *file_system_obey(struct node *node, const Yh__FileSystemTask *task,
				helper_done *done, void *owner)
{
	const struct node_settings *settings = &node->settings;
	AUTO_STRINGS struct strings arguments = {0};

	if (clock_wall() - task->issued > settings->credential_lifetime) {
		done(owner, true, "the order has expired (do the hosts' clocks agree?)");
		return NULL;
	}
	strings_add(&arguments, file_beside_program("yhcfs"));
	strings_add(&arguments, xasprintf("%d", task->action));
	strings_add(&arguments, xstrdup(task->target ?: ""));
	for (size_t i = 0; i < settings->file_system.count; i++)
		strings_add(&arguments, xstrdup(settings->file_system.items[i]));
	return helper_ask(node, &arguments, NULL, done, owner);
}
