/* yhd's part in the cfs_ commands: it starts yhcfs. */
#pragma once

#include "node/daemon/helpers.h"

/* Adds the arguments that come from the configuration. */
void file_system_describe(const struct conf_file_system *conf, const struct conf_node *own,
			  struct strings *arguments);
/* As helper_ask. */
struct helper *file_system_obey(struct node *node, const Yh__FileSystemTask *task,
				helper_done *done, void *owner);
