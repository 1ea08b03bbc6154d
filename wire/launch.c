/* A step's layout: the controller's word on how many tasks, and the user's on their order. */
#include "wire/launch.h"

struct layout *launch_layout(const Yh__Launch *launch, const Yh__Credential *credential)
{
	return layout_create(&(struct layout_plan){
		.distribution = launch->distribution,
		.tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node),
		.cpus = runs_borrow(credential->cpus_per_node, credential->n_cpus_per_node),
		.cpus_per_task = launch->cpus_per_task,
		.plane_size = launch->plane_size,
		.node_of_rank = launch->node_of_rank,
		.rank_count = launch->n_node_of_rank,
	});
}
