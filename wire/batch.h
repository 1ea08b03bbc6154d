/* The limits on a batch job's documents, which both yhbatch and the controller hold it to. */
#pragma once

#include "base/error.h"
#include "wire/limits.h"

static inline int batch_check_sizes(size_t script, size_t surroundings, struct error *error)
{
	if (script > SCRIPT_LIMIT)
		return FAIL(error, E2BIG, "The script is larger than %zu MiB", SCRIPT_LIMIT / MIB);
	if (surroundings > SURROUNDINGS_LIMIT)
		return FAIL(error, E2BIG, "The environment and arguments are larger than %zu MiB",
			    SURROUNDINGS_LIMIT / MIB);
	return 0;
}
