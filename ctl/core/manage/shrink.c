/* Works out which nodes an update takes from a job that has started. */
#include "ctl/core/manage/fields.h"
#include "ctl/core/support/text.h"

/* Takes from `spare`, which has the job's nodes, those that its list names. */
static int keep_named(const struct core *core, const char *list, struct bitmap *spare,
		      uint32_t *kept, struct error *error)
{
	AUTO(bitmap) named = NULL;
	int result = conf_parse_nodes(core->conf, list, &named, error);

	if (result < 0)
		return result;
	BITMAP_FOR_EACH(node, named) {
		if (!bitmap_test(spare, node))
			return FAIL(error, EINVAL,
				    "A job that has started can only give up nodes, and %s is not "
				    "among its own",
				    core->nodes[node].conf->name);
		bitmap_clear(spare, node);
	}
	*kept = bitmap_count(named);
	return 0;
}

int shrink_find_spare(const struct draft *draft, struct bitmap *spare, struct error *error)
{
	const struct job *job = draft->deed->job;
	const Yh__Demand *demand = draft->request->demand;
	const struct claim *claim = &job->claim;
	bool goes_by_name =
		demand->include_nodes &&
		!text_equals(demand->include_nodes, job->request->demand->include_nodes);
	uint32_t kept = 0, wanted = goes_by_name ? 0 : demand->max_nodes ?: job->node_count;

	if (job->request->with_step || job->components)
		return FAIL(error, EINVAL,
			    "The job of a yhrun, or a heterogeneous one, cannot give up nodes");
	if (!goes_by_name && demand->min_nodes > job->node_count)
		return FAIL(error, EINVAL,
			    "A job that has started can only give up nodes, and it has %u",
			    job->node_count);
	for (uint32_t i = 0; i < claim->count; i++) {
		if (claim->shares[i].state == SHARE_IN_USE && kept++ >= wanted)
			bitmap_set(spare, claim->shares[i].node);
	}
	int result = goes_by_name ? keep_named(draft->deed->core, demand->include_nodes, spare,
					       &kept, error)
				  : 0;

	if (result == 0 && job->script && bitmap_test(spare, claim->shares->node))
		return FAIL(error, EINVAL, "A batch job must keep the node of its script");
	return result;
}

void shrink_forget_size(struct draft *draft)
{
	const Yh__Demand *asked = draft->deed->job->request->demand;
	Yh__Demand *demand = draft->request->demand;

	text_replace(&demand->include_nodes, asked->include_nodes);
	demand->has_min_nodes = asked->has_min_nodes;
	demand->has_max_nodes = asked->has_max_nodes;
	demand->min_nodes = asked->min_nodes;
	demand->max_nodes = asked->max_nodes;
}
