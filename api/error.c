/* Keeps errors for yhrm_error, and the commands' code from writing to the caller's stderr. */
#include "api/error.h"

#include "base/log.h"

static _Thread_local struct error latest;

__attribute__((constructor)) static void silence(void)
{
	log_set_level(LOG_LEVEL_QUIET);
}

struct error *api_begin(void)
{
	*latest.text = '\0';
	return &latest;
}

const char *yhrm_error(void)
{
	return latest.text;
}
