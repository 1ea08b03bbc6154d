/* Copies each partition's attributes into its message. */
#include "ctl/daemon/requests/list_partitions.h"

#include "wire/message.h"

static char *describe_sharing(const struct conf_partition *partition)
{
	if (partition->sharing)
		return xasprintf("%s:%u", partition->forces_sharing ? "FORCE" : "YES",
				 partition->sharing);
	return xstrdup(partition->exclusive ? "EXCLUSIVE" : "NO");
}

static void describe_limits(const struct conf_partition *partition, Yh__NodeList__Partition *row)
{
	row->max_time = partition->max_time;
	MESSAGE_SET(row, default_time, partition->default_time);
	row->has_over_time_limit = partition->over_time_limit != CONF_AS_THE_CLUSTER;
	row->over_time_limit = partition->over_time_limit;
	MESSAGE_SET(row, min_nodes, partition->min_nodes);
	MESSAGE_SET(row, max_nodes, partition->max_nodes);
	MESSAGE_SET(row, default_memory, partition->default_memory.amount);
	MESSAGE_SET(row, default_memory_is_per_cpu, partition->default_memory.per_cpu);
	MESSAGE_SET(row, max_memory, partition->max_memory.amount);
	MESSAGE_SET(row, max_memory_is_per_cpu, partition->max_memory.per_cpu);
}

static Yh__NodeList__Partition *describe(const struct conf *conf,
					 const struct conf_partition *partition)
{
	static char *const states[] = {
		[PARTITION_UP] = "up",
		[PARTITION_DOWN] = "down",
		[PARTITION_DRAIN] = "drain",
		[PARTITION_INACTIVE] = "inact",
	};
	Yh__NodeList__Partition *row = NEW(Yh__NodeList__Partition);

	yh__node_list__partition__init(row);
	row->name = partition->name;
	row->nodes = conf_format_nodes(conf, partition->nodes);
	row->state = states[partition->state];
	row->is_default = partition->is_default;
	row->hidden = partition->hidden;
	MESSAGE_SET(row, root_only, partition->root_only);
	MESSAGE_SET(row, disable_root_jobs, partition->disable_root_jobs);
	MESSAGE_SET(row, priority_tier, partition->priority_tier);
	MESSAGE_SET(row, job_factor, partition_job_factor(partition));
	MESSAGE_SET(row, grace_time, partition->grace_time);
	row->preempt_mode = (char *)preempt_mode_name(
		(partition->preempt_mode ?: conf->scheduling.preempt_mode) ?: PREEMPT_OFF);
	row->sharing = describe_sharing(partition);
	row->allow_groups = partition->allow_groups;
	row->allow_accounts = partition->accounts.allowed;
	row->deny_accounts = row->allow_accounts ? NULL : partition->accounts.denied;
	row->allow_qos = partition->qos.allowed;
	row->deny_qos = row->allow_qos ? NULL : partition->qos.denied;
	row->qos = partition->own_qos;
	row->alloc_nodes = partition->alloc_nodes;
	row->alternate = partition->alternate;
	describe_limits(partition, row);
	return row;
}

void node_list_add_partitions(const struct conf *conf, Yh__NodeList *list)
{
	list->n_partitions = conf->partition_count;
	list->partitions = xcalloc(list->n_partitions, sizeof(Yh__NodeList__Partition *));
	for (size_t i = 0; i < list->n_partitions; i++)
		list->partitions[i] = describe(conf, &conf->partitions[i]);
}

void node_list_release_partitions(Yh__NodeList *list)
{
	for (size_t i = 0; i < list->n_partitions; i++) {
		free(list->partitions[i]->nodes);
		free(list->partitions[i]->sharing);
		free(list->partitions[i]);
	}
	free(list->partitions);
}
