/* The getters of what a job has asked for. */
#include <string.h>

#include "base/text/pattern.h"
#include "cli/queue/job_values.h"

/* For what is 0 unless it was given. */
static void cell_given(struct cell *cell, uint32_t number)
{
	if (number)
		cell_number(cell, number);
	else
		cell_absent(cell, "*");
}

GETTER(job_get_account, cell_or_null, TERMS_OF(row)->account)
GETTER(job_get_qos, cell_or_null, TERMS_OF(row)->qos)
GETTER(job_get_wckey, cell_or_null, TERMS_OF(row)->wckey)
GETTER(job_get_comment, cell_or_null, TERMS_OF(row)->comment)
GETTER(job_get_reservation, cell_or_null, TERMS_OF(row)->reservation)
GETTER(job_get_licenses, cell_or_null, TERMS_OF(row)->licenses)
GETTER(job_get_nice, cell_number, TERMS_OF(row)->nice)
GETTER(job_get_dependency, cell_or_null, job_of(row)->dependency)
GETTER(job_get_requeue, cell_number, ORIGIN_OF(row)->may_requeue)
GETTER(job_get_is_batch, cell_number, ORIGIN_OF(row)->is_batch)
GETTER(job_get_directory, cell_text, ORIGIN_OF(row)->work_directory)
GETTER(job_get_node_count, cell_number, job_of(row)->node_count)
GETTER(job_get_max_nodes, cell_number, MAX(DEMAND_OF(row)->max_nodes, job_of(row)->node_count))
GETTER(job_get_cpu_count, cell_number, FIGURES_OF(row)->cpu_count)
GETTER(job_get_task_count, cell_number, FIGURES_OF(row)->task_count)
GETTER(job_get_cpus_per_task, cell_number, DEMAND_OF(row)->cpus_per_task ?: 1)
GETTER(job_get_tasks_per_node, cell_number, DEMAND_OF(row)->tasks_per_node)
GETTER(job_get_tasks_per_socket, cell_given, DEMAND_OF(row)->tasks_per_socket)
GETTER(job_get_tasks_per_core, cell_given, DEMAND_OF(row)->tasks_per_core)
GETTER(job_get_sockets, cell_given, DEMAND_OF(row)->sockets_per_node)
GETTER(job_get_cores, cell_given, DEMAND_OF(row)->cores_per_socket)
GETTER(job_get_threads, cell_given, DEMAND_OF(row)->threads_per_core)
GETTER(job_get_features, cell_or_null, DEMAND_OF(row)->constraint)
GETTER(job_get_switches, cell_number, DEMAND_OF(row)->switches)
GETTER(job_get_switch_wait, cell_number, DEMAND_OF(row)->switch_wait)
GETTER(job_get_contiguous, cell_number, DEMAND_OF(row)->contiguous)
GETTER(job_get_included, cell_or_null, DEMAND_OF(row)->include_nodes)
GETTER(job_get_excluded, cell_or_null, DEMAND_OF(row)->exclude_nodes)
GETTER(job_get_disk, cell_megabytes, row, DEMAND_OF(row)->temporary_disk)

/* A script from --wrap or standard input has a name, but no path to show. */
void job_get_command(const void *row, struct cell *cell)
{
	const char *command = BATCH_OF(row)->command;

	cell_or_null(cell, command && *command == '/' ? command : NULL);
}

void job_get_shape(const void *row, struct cell *cell)
{
	job_get_sockets(row, cell);
	cell_text(cell, ":");
	job_get_cores(row, cell);
	cell_text(cell, ":");
	job_get_threads(row, cell);
	cell->kind = CELL_TEXT;
}

void job_get_min_cpus(const void *row, struct cell *cell)
{
	const Yh__Demand *demand = DEMAND_OF(row);
	int64_t for_tasks = (int64_t)(demand->cpus_per_task ?: 1) * (demand->tasks_per_node ?: 1);

	cell_number(cell, MAX(demand->min_cpus, demand->overcommit ? 1 : for_tasks));
}

void job_get_sharing(const void *row, struct cell *cell)
{
	const Yh__Demand *demand = DEMAND_OF(row);

	cell_text(cell, demand->exclusive ? "NO" : demand->oversubscribe ? "YES" : "OK");
}

void job_get_mail_user(const void *row, struct cell *cell)
{
	const Yh__Terms *terms = TERMS_OF(row);

	cell_or_null(cell, terms->mail_types ? terms->mail_user ?: job_of(row)->user : NULL);
}

void job_get_mail_types(const void *row, struct cell *cell)
{
	const ProtobufCEnumDescriptor *types = &yh__terms__mail__descriptor;

	for (unsigned i = 0; i < types->n_values; i++)
		if (TERMS_OF(row)->mail_types & types->values[i].value)
			buffer_printf(&cell->text, "%s%s", buffer_size(&cell->text) ? "," : "",
				      types->values[i].name + strlen("MAIL_"));
	if (!buffer_size(&cell->text))
		cell_or_null(cell, NULL);
}

/* What is not yet known, such as the node of a job that waits, stays as it is in the pattern. */
static void get_file(const struct job_row *row, const char *pattern, struct cell *cell)
{
	const Yh__JobList__Job *job = row->job;
	struct range one;
	struct rangeset tasks = job_row_tasks(row, &one);
	bool has_own_id = !job->tasks || (!row->has_task && rangeset_size(&tasks) == 1);
	AUTO_CELL struct cell node = {0};

	if (!job->batch || !strcasecmp(pattern, "none")) {
		cell_or_null(cell, job->batch ? "/dev/null" : NULL);
		return;
	}
	job_get_first_node(row, &node);

	const struct pattern_facts facts = {
		.job = job->id,
		.node_name = *job->nodes ? buffer_text(&node.text) : "%N",
		.user = job->user,
		.job_name = job->name,
		.array = job->tasks ? job->tasks->array : 0,
		.array_task = tasks.count ? tasks.ranges[0].first : 0,
		.is_script = true,
	};
	AUTO_FREE char *name =
		has_own_id ? pattern_expand(pattern, &facts)
			   : pattern_expand_only(pattern, row->has_task ? "Aaux" : "Aux", &facts);

	if (name[0] != '/')
		buffer_printf(&cell->text, "%s/", ORIGIN_OF(row)->work_directory);
	cell_text(cell, name);
}

void job_get_input(const void *row, struct cell *cell)
{
	get_file(row, BATCH_OF(row)->input ?: "none", cell);
}

void job_get_output(const void *row, struct cell *cell)
{
	const char *usual = job_of(row)->tasks ? "slurm-%A_%a.out" : "slurm-%j.out";

	get_file(row, BATCH_OF(row)->output ?: usual, cell);
}

void job_get_errors(const void *row, struct cell *cell)
{
	if (BATCH_OF(row)->error)
		get_file(row, BATCH_OF(row)->error, cell);
	else
		job_get_output(row, cell);
}
