/* cfs_mask: takes a storage target out of the global file system, or puts it back. */
#include <strings.h>

#include "cli/cfs/ask.h"
#include "cli/command.h"
#include "cli/options/values.h"

static const struct {
	const char *word;
	Yh__FileSystemTask__Action action;
} masks[] = {
	{"off", YH__FILE_SYSTEM_TASK__ACTION__DEACTIVATE},
	{"on", YH__FILE_SYSTEM_TASK__ACTION__ACTIVATE},
	{"de", YH__FILE_SYSTEM_TASK__ACTION__STOP_CREATING},
	{"en", YH__FILE_SYSTEM_TASK__ACTION__RESUME_CREATING},
};

static int set_action(void *field, const char *value, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
		if (strcasecmp(value, masks[i].word) == 0) {
			*(Yh__FileSystemTask__Action *)field = masks[i].action;
			return 0;
		}
	}
	return FAIL(error, EINVAL, "'%s' is not off, on, de or en", value);
}

static const struct option_spec options[] = {
	{"ost", 'o', "TARGET", "which, as in YHFS-OST0000",
	 SETS(option_set_text, Yh__FileSystemTask, target)},
	{"type", 't', "off|on|de|en", "what to do", SETS(set_action, Yh__FileSystemTask, action)},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

int main(int argc UNUSED, char **argv)
{
	Yh__FileSystemTask task = YH__FILE_SYSTEM_TASK__INIT;
	const struct command command = {
		.description =
			"Take a Lustre storage target out of use, or put it back. For root.\n\n"
			"  off   deactivate it: its data cannot be reached\n"
			"  on    activate it again\n"
			"  de    put no new files on it\n"
			"  en    put new files on it again\n",
		.groups = {{&group, &task}},
	};
	struct error error;

	task.action = YH__FILE_SYSTEM_TASK__ACTION__STAT;
	command_start(&command, argv);
	if (!task.target || task.action == YH__FILE_SYSTEM_TASK__ACTION__STAT)
		return command_finish(FAIL(&error, EINVAL, "give -o TARGET and -t off|on|de|en"),
				      &error);
	return cfs_ask(&task);
}
