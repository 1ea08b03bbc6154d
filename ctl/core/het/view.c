/* Shows a component as a job. */
#include "ctl/core/het/view.h"

void het_view_release(struct het_view *view)
{
	free(view->job.claim.shares);
}

const struct job *het_view(struct het_view *view, const struct job *whole, uint32_t component)
{
	const struct job *own = whole->components->each[component];
	struct claim *claim = &view->job.claim;

	*view = (struct het_view){*whole, *whole->request};
	view->request.demand = own->request->demand;
	view->request.partition = own->request->partition;
	view->request.further = NULL;
	view->job.request = &view->request;
	view->job.components = NULL;
	view->job.node_count = own->node_count;
	view->job.cpu_count = own->cpu_count;
	view->job.step_usage = NULL;
	*claim = (struct claim){.job = &view->job, .nodes = own->claim.nodes};
	if (whole->claim.count)
		claim->shares = xcalloc(whole->claim.count, sizeof(*claim->shares));
	for (uint32_t i = 0; i < whole->claim.count; i++) {
		const struct share *share = &whole->claim.shares[i];

		if (share->component != component)
			continue;
		claim->shares[claim->count++] = *share;
		claim->unreleased += share->state != SHARE_FREE;
	}
	return &view->job;
}
