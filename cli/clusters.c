/* A command reaches one cluster, that of its configuration. -M only makes sure of which. */
#include "cli/clusters.h"

#include <strings.h>

#include "cli/options/values.h"
#include "conf/conf.h"

static const struct option_spec options[] = {
	{"clusters", 'M', "NAMES", "this cluster's own name, or all", .set = option_set_text,
	 .aliases = {"cluster"}},
	{0},
};

const struct option_group clusters_group = {NULL, options, OPTIONS_OBEYED};
const struct option_variable clusters_variables[] = {{"SLURM_CLUSTERS", "clusters", false}, {0}};

int clusters_check(const char *list, struct error *error)
{
	AUTO_STRINGS struct strings names = {0};
	struct conf *conf = NULL;
	int result = conf_load(NULL, CONF_COMMAND, NULL, &conf, error);

	words_split(&names, list);
	for (size_t i = 0; i < names.count && result == 0; i++) {
		const char *name = names.items[i];

		if (strcasecmp(name, "all") != 0 && strcasecmp(name, conf->cluster_name) != 0)
			result = FAIL(error, ENOENT,
				      "there is no cluster '%s': %s describes '%s'. Set SLURM_CONF "
				      "to reach another",
				      name, conf->path, conf->cluster_name);
	}
	conf_destroy(conf);
	return result;
}
