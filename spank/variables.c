/* The two environments that plugins edit: the tasks', and that of prologs and epilogs. */
#include <string.h>

#include "spank/private.h"
#include "wire/variables.h"

const char *plugins_find_variable(char *const *variables, const char *name)
{
	size_t length = strlen(name);

	for (; variables && *variables; variables++)
		if (strncmp(*variables, name, length) == 0 && (*variables)[length] == '=')
			return *variables + length + 1;
	return NULL;
}

static void add_missing(struct strings *variables, char *const *others, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *name = xstrndup(others[i], strcspn(others[i], "="));

		if (!plugins_find_variable(variables->items, name))
			strings_add(variables, xstrdup(others[i]));
	}
}

void plugins_take_environment(struct plugins *plugins, char *const *variables, size_t count)
{
	const struct strings *fallbacks = &plugins->inner->fallbacks;

	add_missing(&plugins->environment, variables, count);
	add_missing(&plugins->environment, fallbacks->items, fallbacks->count);
	plugins->inner->has_environment = true;
}

static spank_err_t get(const struct strings *variables, const char *name, char *value, int size)
{
	const char *found = plugins_find_variable(variables->items, name);

	if (!value || size <= 0)
		return ESPANK_BAD_ARG;
	if (!found)
		return ESPANK_ENV_NOEXIST;
	if (strlen(found) >= (size_t)size)
		return ESPANK_NOSPACE;
	memcpy(value, found, strlen(found) + 1);
	return ESPANK_SUCCESS;
}

static spank_err_t set(struct strings *variables, const char *name, const char *value,
		       bool overwrite)
{
	if (!overwrite && plugins_find_variable(variables->items, name))
		return ESPANK_ENV_EXISTS;
	variables_set(variables, name, value);
	return ESPANK_SUCCESS;
}

static spank_err_t check(spank_t spank, const char *name, bool is_for_tasks)
{
	if (!spank || !name || !*name || strchr(name, '='))
		return ESPANK_BAD_ARG;
	if ((spank->plugins->context == S_CTX_REMOTE) != is_for_tasks)
		return is_for_tasks ? ESPANK_NOT_REMOTE : ESPANK_NOT_LOCAL;
	return ESPANK_SUCCESS;
}

static spank_err_t check_known(spank_t spank, const char *name)
{
	return check(spank, name, true)
		       ?: spank->plugins->inner->has_environment ? ESPANK_SUCCESS
								 : ESPANK_NOT_AVAIL;
}

spank_err_t spank_getenv(spank_t spank, const char *name, char *value, int size)
{
	return check_known(spank, name) ?: get(&spank->plugins->environment, name, value, size);
}

spank_err_t spank_setenv(spank_t spank, const char *name, const char *value, int overwrite)
{
	spank_err_t code = value ? check(spank, name, true) : ESPANK_BAD_ARG;

	if (code)
		return code;
	struct plugins_private *inner = spank->plugins->inner;

	return set(overwrite || inner->has_environment ? &spank->plugins->environment
						       : &inner->fallbacks,
		   name, value, overwrite);
}

spank_err_t spank_unsetenv(spank_t spank, const char *name)
{
	return check_known(spank, name) ?: set(&spank->plugins->environment, name, NULL, true);
}

spank_err_t spank_job_control_getenv(spank_t spank, const char *name, char *value, int size)
{
	AUTO_FREE char *whole = xasprintf(PLUGIN_VARIABLE_PREFIX "%s", name ?: "");

	return check(spank, name, false) ?: get(&spank->plugins->control, whole, value, size);
}

/* Later on, the job has been submitted. */
static spank_err_t set_control(spank_t spank, const char *name, const char *value, bool overwrite)
{
	AUTO_FREE char *whole = xasprintf(PLUGIN_VARIABLE_PREFIX "%s", name ?: "");

	return check(spank, name, false)
		       ?: spank->hook > PLUGIN_INIT_POST_OPT
			  ? ESPANK_NOT_AVAIL
			  : set(&spank->plugins->control, whole, value, overwrite);
}

spank_err_t spank_job_control_setenv(spank_t spank, const char *name, const char *value,
				     int overwrite)
{
	return value ? set_control(spank, name, value, overwrite) : ESPANK_BAD_ARG;
}

spank_err_t spank_job_control_unsetenv(spank_t spank, const char *name)
{
	return set_control(spank, name, NULL, true);
}
