/* What a new job's further components may ask for, and where. */
#include "ctl/core/demand.h"
#include "ctl/core/het/job.h"
#include "ctl/core/het/record.h"

static int check_request(const Yh__Allocate *request, struct error *error)
{
	if (request->batch && request->batch->array)
		return FAIL(error, EINVAL,
			    "Invalid job array specification: a heterogeneous job cannot be an "
			    "array");
	if (request->further->n_each >= LIMIT_COMPONENTS)
		return FAIL(error, E2BIG, "A job may have at most %d components", LIMIT_COMPONENTS);
	return components_check(request->further, error);
}

int het_choose_partitions(const struct core *core, const struct user *user,
			  const Yh__Allocate *request, Yh__Components **further,
			  struct error *error)
{
	int result = request->further ? check_request(request, error) : 0;

	if (result < 0 || !request->further)
		return result;
	size_t count = request->further->n_each;
	AUTO_FREE Yh__Component *each = xcalloc(count, sizeof(*each));
	AUTO_FREE Yh__Demand *demands = xcalloc(count, sizeof(*demands));

	for (size_t i = 0; i < count && result == 0; i++) {
		const Yh__Component *given = request->further->each[i];

		yh__component__init(&each[i]);
		demands[i] = demand_tidy(given->demand);
		each[i].demand = &demands[i];
		result = job_choose_partitions(core, user, request, given->partition,
					       &each[i].partition, NULL, error);
		if (result < 0)
			error_prefix(error, "component %zu", i + 1);
	}
	if (result == 0)
		*further = components_gather(each, count);
	for (size_t i = 0; i < count; i++)
		free(each[i].partition);
	return result;
}
