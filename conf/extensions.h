/* What a site adds: a submit filter, metrics, SPANK plugins and the file-system tools. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text/strings.h"

/* A line of plugstack.conf. */
struct conf_plugin {
	char *path; /* absolute */
	bool is_required;
	struct strings arguments;
};

/* Lustre. The first two are host lists. All but the type and lctl may be NULL. */
struct conf_file_system {
	char *metadata_servers, *storage_servers;
	char *device, *mount_point, *type, *options;
	char *lctl;
};

struct conf_extensions {
	bool filters_jobs;     /* with job_submit.lua */
	uint32_t metrics_port; /* or 0 */
	char *metrics_address;
	char *plugin_file, *plugin_directories; /* PlugStackConfig, and PluginDir or NULL */
	struct conf_plugin *plugins;		/* for a command, only after conf_load_plugins */
	size_t plugin_count;
	struct conf_file_system file_system;
};
