/* The tables of a step's columns and of its record's keys, and their getters. */
#include "cli/queue/step_columns.h"

#include "cli/table/record.h"
#include "cli/view/steps.h"

static const Yh__StepList__Step *step_of(const void *row)
{
	return ((const struct step_row *)row)->step;
}

static void get_id(const void *row, struct cell *cell)
{
	const Yh__StepList__Step *step = step_of(row);

	if (step->has_array)
		buffer_printf(&cell->text, "%u_%u.%u", step->array, step->task, step->id);
	else
		buffer_printf(&cell->text, "%u.%u", step->job, step->id);
}

static void get_array(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->has_array ? step_of(row)->array : step_of(row)->job);
}

static void get_task(const void *row, struct cell *cell)
{
	if (step_of(row)->has_array)
		cell_number(cell, step_of(row)->task);
	else
		cell_absent(cell, "N/A");
}

static void get_job_id(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->job);
}

static void get_number(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->id);
}

static void get_name(const void *row, struct cell *cell)
{
	cell_text(cell, step_of(row)->name);
}

static void get_partition(const void *row, struct cell *cell)
{
	cell_text(cell, step_of(row)->partition);
}

static void get_user(const void *row, struct cell *cell)
{
	cell_text(cell, step_of(row)->user);
}

static void get_uid(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->uid);
}

static void get_nodes(const void *row, struct cell *cell)
{
	cell_text(cell, step_of(row)->nodes);
}

static void get_node_count(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->node_count);
}

static void get_cpu_count(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->cpu_count);
}

static void get_task_count(const void *row, struct cell *cell)
{
	cell_number(cell, step_of(row)->task_count);
}

static void get_state(const void *row, struct cell *cell)
{
	cell_text(cell, step_of(row)->suspended ? "SUSPENDED" : "RUNNING");
}

static void get_nothing(const void *row UNUSED, struct cell *cell)
{
	cell_or_null(cell, NULL);
}

static void get_time_limit(const void *row, struct cell *cell)
{
	cell_duration(cell, step_of(row)->time_limit, "UNLIMITED");
}

static void get_time_used(const void *row, struct cell *cell)
{
	const struct step_row *own = row;

	cell_duration(cell, MAX(own->now - own->step->started, 0) / SECOND, "UNLIMITED");
}

static void get_started(const void *row, struct cell *cell)
{
	cell_moment(cell, step_of(row)->started, "N/A");
}

static const struct column columns[] = {
	{"StepID", 'i', "STEPID", "the step's id, as JOB.STEP", get_id, "id", 0},
	{"JobID", 0, "JOBID", "its job's id", get_job_id, "job_id", 0},
	{"ArrayJobID", 0, "ARRAY_JOB_ID", "its array's id, or else its job's", get_array,
	 "array_job_id", 0},
	{"ArrayTaskID", 0, "ARRAY_TASK_ID", "its job's place in the array", get_task,
	 "array_task_id", 0},
	{"StepNumber", 0, "STEP", "its number in its job", get_number, "step_id", 0},
	{"StepName", 'j', "NAME", "its name", get_name, "name", 0},
	{"Name", 0, "NAME", "its name", get_name, NULL, 0},
	{"Partition", 'P', "PARTITION", "its partition", get_partition, "partition", 0},
	{"UserName", 'u', "USER", "its user", get_user, "user_name", 0},
	{"UserID", 'U', "UID", "its user's uid", get_uid, "user_id", 0},
	{"StepState", 0, "STATE", "its state", get_state, "state", 0},
	{"NumNodes", 0, "NODES", "how many nodes it has", get_node_count, "node_count", 0},
	{"NumCPUs", 0, "CPUS", "how many CPUs it may use", get_cpu_count, "cpus", 0},
	{"NumTasks", 'A', "TASKS", "how many tasks it has", get_task_count, "tasks", 0},
	{"NodeList", 'N', "NODELIST", "its nodes", get_nodes, "nodes", 0},
	{"Nodes", 0, "NODELIST", "its nodes", get_nodes, NULL, 0},
	{"TimeLimit", 'l', "TIME_LIMIT", "its own time limit", get_time_limit, "time_limit_seconds",
	 0},
	{"TimeUsed", 'M', "TIME", "how long it has run", get_time_used, "time_used_seconds", 0},
	{"StartTime", 'S', "START_TIME", "when it started", get_started, "start_time", 0},
	{0},
};

const struct column_set step_columns = {
	.noun = "steps",
	.columns = columns,
	.lacking = " Cluster Container ContainerID cpus-per-tres "
		   "mem-per-tres Network ResvPorts tres-bind tres-freq tres-per-job "
		   "tres-per-node tres-per-socket tres-per-step tres-per-task ",
};

static const struct column keys[] = {
	{"StepId", .get = get_id},
	{"UserId", .get = get_uid},
	{"StartTime", .get = get_started},
	{"TimeLimit", .get = get_time_limit},
	{"State", .get = get_state, .traits = RECORD_NEW_LINE},
	{"Partition", .get = get_partition},
	{"NodeList", .get = get_nodes},
	{"Nodes", .get = get_node_count, .traits = RECORD_NEW_LINE},
	{"CPUs", .get = get_cpu_count},
	{"Tasks", .get = get_task_count},
	{"Name", .get = get_name},
	{"Network", .get = get_nothing},
	{"ResvPorts", .get = get_nothing, .traits = RECORD_NEW_LINE},
	{0},
};

const struct column_set step_record_columns = {.noun = "steps", .columns = keys, .lacking = ""};
