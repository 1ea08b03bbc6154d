/* cfs_mount: mounts or unmounts the global file system on nodes. */
#include <string.h>

#include "cli/cfs/ask.h"
#include "cli/command.h"
#include "cli/options/values.h"

struct settings {
	char *mounted, *unmounted;
};

static const struct option_spec options[] = {
	{"cn", 0, "NODES", "mount it on these; also written -cn",
	 SETS(option_set_text, struct settings, mounted)},
	{"umount", 0, "NODES", "unmount it there; also written -umount",
	 SETS(option_set_text, struct settings, unmounted)},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

int main(int argc, char **argv)
{
	Yh__FileSystemTask task = YH__FILE_SYSTEM_TASK__INIT;
	struct settings settings = {0};
	const struct command command = {
		.description =
			"Mount or unmount the global file system on compute nodes. For root.\n"
			"CfsDevice and CfsMountPoint in slurm.conf say what goes where.\n",
		.groups = {{&group, &settings}},
	};
	struct error error;

	for (int i = 1; i < argc; i++)
		argv[i] = !strcmp(argv[i], "-cn")	? "--cn"
			  : !strcmp(argv[i], "-umount") ? "--umount"
							: argv[i];
	command_start(&command, argv);
	if (!settings.mounted == !settings.unmounted)
		return command_finish(
			FAIL(&error, EINVAL, "give either -cn NODES or -umount NODES"), &error);
	task.action = settings.mounted ? YH__FILE_SYSTEM_TASK__ACTION__MOUNT
				       : YH__FILE_SYSTEM_TASK__ACTION__UNMOUNT;
	task.nodes = settings.mounted ?: settings.unmounted;
	return cfs_ask(&task);
}
