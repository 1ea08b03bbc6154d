/* The calls of plugins that need no handle: where they are, and what they have to say. */
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "spank/private.h"

struct plugins *plugins_at_work;

spank_context_t spank_context(void)
{
	return plugins_at_work ? plugins_at_work->context : S_CTX_ERROR;
}

int spank_remote(spank_t spank)
{
	return spank ? spank->plugins->context == S_CTX_REMOTE : -1;
}

const char *spank_strerror(spank_err_t error)
{
	static const char *const texts[] = {
		"it has failed",
		"an argument is invalid",
		"this hook is not about a task",
		"the variable is set already",
		"the variable is not set",
		"the buffer is too small",
		"that works only on a node",
		"there is no such task on this node",
		"the task has not started",
		"that is not available here",
		"that works only in a command",
	};
	size_t index = (size_t)error - ESPANK_ERROR;

	return error == ESPANK_SUCCESS	   ? "it has succeeded"
	       : index < ARRAY_SIZE(texts) ? texts[index]
					   : "the error is unknown";
}

void plugins_tell(const char *label, const char *text)
{
	AUTO_BUFFER struct buffer line = {0};

	if (plugins_at_work && plugins_at_work->tell) {
		plugins_at_work->tell(plugins_at_work->owner, text);
		return;
	}
	log_compose(&line, label, text);
	fputs(buffer_text(&line), stderr);
}

#define DEFINE_LOGGER(name, statement)                        \
	void name(const char *format, ...)                    \
	{                                                     \
		AUTO_FREE char *text = NULL;                  \
		va_list arguments;                            \
                                                              \
		va_start(arguments, format);                  \
		if (vasprintf(&text, format, arguments) >= 0) \
			(statement);                          \
		va_end(arguments);                            \
	}

DEFINE_LOGGER(slurm_error, plugins_tell("error: ", text))
DEFINE_LOGGER(slurm_spank_log, plugins_tell("", text))
DEFINE_LOGGER(slurm_info, log_info("%s", text))
DEFINE_LOGGER(slurm_verbose, log_verbose("%s", text))
DEFINE_LOGGER(slurm_debug, log_debug("%s", text))
DEFINE_LOGGER(slurm_debug2, log_debug("%s", text))
DEFINE_LOGGER(slurm_debug3, log_debug("%s", text))
