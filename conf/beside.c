/* Where the files that go with slurm.conf are. */
#include <string.h>

#include "conf/conf.h"

char *conf_path_beside(const struct conf *conf, const char *name)
{
	int length = *name == '/' ? 0 : (int)(strrchr(conf->path, '/') + 1 - conf->path);

	return xasprintf("%.*s%s", length, conf->path, name);
}
