/* How `yhcontrol show` says that there is no such thing. */
#include <stdio.h>

#include "cli/control/control.h"

int control_fail_not_found(const struct control_settings *settings, const char *kind,
			   const char *name, struct error *error)
{
	int result = FAIL(error, ENOENT, "%s %s not found", kind, name);

	if (!settings->json) {
		puts(error->text);
		error->text[0] = '\0';
	}
	return result;
}
