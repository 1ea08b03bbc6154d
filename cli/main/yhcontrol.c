/* yhcontrol: the administrator's tool. Its commands are in cli/control/verbs.c. */
#include "base/log.h"
#include "cli/command.h"
#include "cli/control/interpret.h"
#include "cli/control/session.h"
#include "cli/lacking.h"

int main(int argc UNUSED, char **argv)
{
	struct control_settings settings = {0};
	AUTO_BUFFER struct buffer description = {0};

	buffer_append_text(&description, "Inspect and manage the cluster. With no command, read "
					 "one from each line of input.\n\nCommands:\n");
	control_describe(&description);

	const struct command command = {
		.operands = "[COMMAND]",
		.description = buffer_text(&description),
		.groups = {{&control_options, &settings},
			   {&control_ignored, NULL},
			   {&control_refused, NULL}},
	};
	char **words = command_start(&command, argv).operands;
	struct error error;

	if (settings.quiet)
		log_set_level(LOG_LEVEL_ERROR);
	if (!words[0])
		return control_converse(&settings);
	return command_finish(control_interpret(&settings, words, &error), &error);
}
