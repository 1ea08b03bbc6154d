/* Vets the names of jobs in a request. */
#include "ctl/core/choice/named.h"

#include "ctl/core/limits.h"

int named_check(Yh__JobName *const *names, size_t count, struct error *error)
{
	struct rangeset tasks;

	if (count > LIMIT_LISTED_IDS)
		return FAIL(error, E2BIG, "%zu jobs were named, and the limit is %d", count,
			    LIMIT_LISTED_IDS);
	for (size_t i = 0; i < count; i++) {
		if (i && names[i]->id <= names[i - 1]->id)
			return FAIL(error, EINVAL,
				    "The jobs are not named in the order of their ids");
		if (rangeset_view(&tasks, names[i]->tasks, names[i]->n_tasks, TASKLIST_BOUND) < 0)
			return FAIL(error, EINVAL, "Invalid job array specification");
	}
	return 0;
}
