/* yhcontrol version. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/control/control.h"

int control_version(const struct control_settings *settings UNUSED, const char *argument UNUSED,
		    struct error *error UNUSED)
{
	fputs(command_version_line(program_invocation_short_name), stdout);
	return 0;
}
