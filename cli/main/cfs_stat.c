/* cfs_stat: the state of the global file system's servers. */
#include "cli/cfs/ask.h"
#include "cli/command.h"
#include "cli/options/values.h"

static const struct option_spec options[] = {
	{"only", 'o', "SERVERS", "ask these alone, as in ost[0-3]",
	 SETS(option_set_text, Yh__FileSystemTask, nodes)},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

int main(int argc UNUSED, char **argv)
{
	Yh__FileSystemTask task = YH__FILE_SYSTEM_TASK__INIT;
	const struct command command = {
		.description =
			"Show each Lustre target's count of connections and its state. For root.\n"
			"A target is running, stopped or in recovery.\n",
		.groups = {{&group, &task}},
	};

	command_start(&command, argv);
	task.action = YH__FILE_SYSTEM_TASK__ACTION__STAT;
	return cfs_ask(&task);
}
