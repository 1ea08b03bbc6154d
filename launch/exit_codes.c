/* Reads the exit codes that the caller has chosen. */
#include "launch/exit_codes.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/text/number.h"

static int chosen(const char *variable, int usual)
{
	const char *text = getenv(variable);
	uint64_t code = 0;

	if (!text || !*text)
		return usual;
	if (number_parse(text, 1, UINT8_MAX, &code, NULL) == 0)
		return (int)code;
	log_warning("%s=%s is ignored: give a number from 1 to 255", variable, text);
	return usual;
}

int exit_code_for_error(int usual)
{
	return chosen("SLURM_EXIT_ERROR", usual);
}

int exit_code_for_impatience(void)
{
	return chosen("SLURM_EXIT_IMMEDIATE", EXIT_FAILURE);
}
