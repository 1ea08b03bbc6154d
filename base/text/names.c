/* Signals and resource limits by name. */
#include "base/text/names.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "base/text/number.h"

static const char *const limit_names[] = {
	[RLIMIT_CPU] = "CPU",	  [RLIMIT_FSIZE] = "FSIZE",   [RLIMIT_DATA] = "DATA",
	[RLIMIT_STACK] = "STACK", [RLIMIT_CORE] = "CORE",     [RLIMIT_RSS] = "RSS",
	[RLIMIT_NPROC] = "NPROC", [RLIMIT_NOFILE] = "NOFILE", [RLIMIT_MEMLOCK] = "MEMLOCK",
	[RLIMIT_AS] = "AS",
};

int names_parse_signal(const char *text, int *number, struct error *error)
{
	const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
	uint64_t given = 0;

	number_parse(text, 1, NSIG - 1, &given, NULL);
	for (*number = 1; *number < NSIG; ++*number) {
		const char *known = sigabbrev_np(*number);

		if ((uint64_t)*number == given || (known && strcasecmp(name, known) == 0))
			return 0;
	}
	return FAIL(error, EINVAL, "'%s' is not a signal's name or number", text);
}

/* The limits that can travel with a step, as a bit for each RLIMIT_ number. */
static uint32_t all_limits(void)
{
	return (1U << ARRAY_SIZE(limit_names)) - 1;
}

const char *names_limit(uint32_t resource)
{
	return resource < ARRAY_SIZE(limit_names) ? limit_names[resource] : "?";
}

static int add_limit(const char *name, uint32_t *limits, struct error *error)
{
	for (uint32_t resource = 0; resource < ARRAY_SIZE(limit_names); resource++) {
		if (strcasecmp(name, limit_names[resource]) == 0) {
			*limits |= 1U << resource;
			return 0;
		}
	}
	if (strcasecmp(name, "ALL") == 0)
		*limits = all_limits();
	else if (strcasecmp(name, "NONE") != 0)
		return FAIL(error, EINVAL,
			    "'%s' is not ALL, NONE, AS, CORE, CPU, DATA, FSIZE, MEMLOCK, NOFILE, "
			    "NPROC, RSS or STACK",
			    name);
	return 0;
}

int names_parse_limits(const char *text, uint32_t *limits, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(text);
	int result = 0;

	*limits = 0;
	for (char *rest = copy; rest && result == 0;)
		result = add_limit(strsep(&rest, ","), limits, error);
	return result;
}

bool names_is_pmix(const char *name)
{
	size_t stem = strlen("pmix_v");

	return strcasecmp(name, "pmix") == 0 ||
	       (strncasecmp(name, "pmix_v", stem) == 0 && name[stem] >= '2' && name[stem] <= '6' &&
		!name[stem + 1]);
}
