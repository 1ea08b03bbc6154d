/* Copies them out of the configuration. */
#include "node/daemon/life/settings.h"

#include <sys/statvfs.h>

#include "conf/digest.h"

void life_settings_load(struct life_settings *life, const struct conf *conf,
			const char *temporary_directory)
{
	struct statvfs disk = {0};

	statvfs(temporary_directory, &disk);
	*life = (struct life_settings){
		.cluster_name = xstrdup(conf->cluster_name),
		.prolog = xstrdup(conf->life.prolog),
		.epilog = xstrdup(conf->life.epilog),
		.health_program = xstrdup(conf->life.health_program),
		.unkillable_program = xstrdup(conf->life.unkillable_program),
		.hook_timeout = conf->life.hook_timeout,
		.unkillable_timeout = conf->life.unkillable_timeout,
		.digest = conf_digest(conf),
		.temporary_disk = MIN(disk.f_blocks * disk.f_frsize / MIB, UINT32_MAX),
	};
	conf_list_settings(conf, &life->compared);
}

void life_settings_release(struct life_settings *life)
{
	free(life->cluster_name);
	free(life->prolog);
	free(life->epilog);
	free(life->health_program);
	free(life->unkillable_program);
	strings_release(&life->compared);
}
