/* The table of a job's keys, and the getters of those that a column shows in another way. */
#include "cli/queue/job_record.h"

#include "cli/queue/job_values.h"
#include "cli/table/record.h"

OR_ELSE(get_eligible, job_get_eligible, "Unknown")
OR_ELSE(get_preempted, job_get_preempted, "")
OR_ELSE(get_planned_nodes, job_get_planned_nodes, "")
OR_ELSE(get_started, job_get_started, "Unknown")
OR_ELSE(get_end, job_get_end, "Unknown")

/* These leave their pairs out. */
OR_ELSE(get_tasks, job_get_all_tasks, "")
OR_ELSE(get_throttle, job_get_throttle, "")
OR_ELSE(get_whole, job_get_whole, "")
OR_ELSE(get_offset, job_get_offset, "")
OR_ELSE(get_why, job_get_why, "")
OR_ELSE(get_first_node, job_get_first_node, "")
OR_ELSE(get_cpu_memory, job_get_cpu_memory, "")
OR_ELSE(get_comment, job_get_comment, "")
OR_ELSE(get_wckey, job_get_wckey, "")
OR_ELSE(get_input, job_get_input, "")
OR_ELSE(get_output, job_get_output, "")
OR_ELSE(get_errors, job_get_errors, "")
OR_ELSE(get_per_job, job_get_per_job, "")
OR_ELSE(get_per_node, job_get_per_node, "")
OR_ELSE(get_per_task, job_get_per_task, "")
OR_ELSE(get_mail_user, job_get_mail_user, "")
OR_ELSE(get_mail_types, job_get_mail_types, "")

LOCAL_GETTER(get_time_used, cell_full_duration, job_of(row)->seconds_used, "UNLIMITED")
LOCAL_GETTER(get_time_limit, cell_full_duration, FIGURES_OF(row)->time_limit, "UNLIMITED")
LOCAL_GETTER(get_suspended, cell_moment, FIGURES_OF(row)->suspended, "None")
LOCAL_GETTER(get_before_suspension, cell_number, FIGURES_OF(row)->seconds_before_suspension)

/* For what no job can have otherwise. */
LOCAL_GETTER(get_zero, cell_number, 0)
LOCAL_GETTER(get_no_time, cell_full_duration, 0, "")
LOCAL_GETTER(get_any, cell_absent, "*")
LOCAL_GETTER(get_inapplicable, cell_absent, "N/A")

static void get_array(const void *row, struct cell *cell)
{
	if (job_of(row)->tasks)
		job_get_array(row, cell);
	else
		cell_absent(cell, "");
}

static void get_user(const void *row, struct cell *cell)
{
	buffer_printf(&cell->text, "%s(%u)", job_of(row)->user, job_of(row)->uid);
}

static void get_group(const void *row, struct cell *cell)
{
	job_get_group(row, cell);
	buffer_printf(&cell->text, "(%u)", ORIGIN_OF(row)->gid);
}

static void get_origin(const void *row, struct cell *cell)
{
	buffer_printf(&cell->text, "%s:%u", ORIGIN_OF(row)->host, ORIGIN_OF(row)->session);
}

static void get_node_count(const void *row, struct cell *cell)
{
	uint32_t most = MIN(DEMAND_OF(row)->max_nodes, DEMAND_OF(row)->tasks ?: UINT32_MAX);

	job_get_node_count(row, cell);
	if (job_of(row)->state == YH__JOB_STATE__JOB_PENDING && most)
		buffer_printf(&cell->text, "-%u", MAX(most, job_of(row)->node_count));
}

/* Boards are not counted. */
static void get_shape_with_boards(const void *row, struct cell *cell)
{
	buffer_printf(&cell->text, "0:%u:", DEMAND_OF(row)->sockets_per_node);
	job_get_cores(row, cell);
	cell_text(cell, ":");
	job_get_threads(row, cell);
}

static void get_task_spread(const void *row, struct cell *cell)
{
	buffer_printf(&cell->text, "%u:0:", DEMAND_OF(row)->tasks_per_node);
	job_get_tasks_per_socket(row, cell);
	cell_text(cell, ":");
	job_get_tasks_per_core(row, cell);
}

static void get_node_memory(const void *row, struct cell *cell)
{
	if (DEMAND_OF(row)->has_memory_per_cpu)
		cell_absent(cell, "");
	else
		job_get_node_memory(row, cell);
}

static void get_shared(const void *row, struct cell *cell)
{
	cell_number(cell, DEMAND_OF(row)->oversubscribe);
}

#define NEW_LINE .traits = RECORD_NEW_LINE

static const struct column keys[] = {
	{"JobId", .get = job_get_id},
	{"ArrayJobId", .get = get_array},
	{"ArrayTaskId", .get = get_tasks},
	{"ArrayTaskThrottle", .get = get_throttle},
	{"HetJobId", .get = get_whole},
	{"HetJobOffset", .get = get_offset},
	{"JobName", .get = job_get_name},
	{"UserId", .get = get_user, NEW_LINE},
	{"GroupId", .get = get_group},
	{"MCS_label", .get = get_inapplicable},
	{"Priority", .get = job_get_priority, NEW_LINE},
	{"Nice", .get = job_get_nice},
	{"Account", .get = job_get_account},
	{"QOS", .get = job_get_qos},
	{"WCKey", .get = get_wckey},
	{"JobState", .get = job_get_state, NEW_LINE},
	{"Reason", .get = job_get_reason},
	{"Dependency", .get = job_get_dependency},
	{"Requeue", .get = job_get_requeue, NEW_LINE},
	{"Restarts", .get = job_get_restarts},
	{"BatchFlag", .get = job_get_is_batch},
	{"Reboot", .get = get_zero},
	{"ExitCode", .get = job_get_exit_code},
	{"RunTime", .get = get_time_used, NEW_LINE},
	{"TimeLimit", .get = get_time_limit},
	{"TimeMin", .get = job_get_least_time},
	{"SubmitTime", .get = job_get_submitted, NEW_LINE},
	{"EligibleTime", .get = get_eligible},
	{"AccrueTime", .get = get_eligible, NEW_LINE},
	{"StartTime", .get = get_started, NEW_LINE},
	{"EndTime", .get = get_end},
	{"Deadline", .get = job_get_deadline},
	{"SuspendTime", .get = get_suspended, NEW_LINE},
	{"SecsPreSuspend", .get = get_before_suspension},
	{"PreemptTime", .get = get_preempted},
	{"Partition", .get = job_get_partition, NEW_LINE},
	{"AllocNode:Sid", .get = get_origin},
	{"ReqNodeList", .get = job_get_included, NEW_LINE},
	{"ExcNodeList", .get = job_get_excluded},
	{"NodeList", .get = job_get_nodes, NEW_LINE},
	{"SchedNodeList", .get = get_planned_nodes},
	{"BatchHost", .get = get_first_node, NEW_LINE},
	{"NumNodes", .get = get_node_count, NEW_LINE},
	{"NumCPUs", .get = job_get_cpu_count},
	{"NumTasks", .get = job_get_task_count},
	{"CPUs/Task", .get = job_get_cpus_per_task},
	{"ReqB:S:C:T", .get = get_shape_with_boards},
	{"ReqS:C:T", .get = job_get_shape},
	{"TRES", .get = job_get_totals, NEW_LINE},
	{"Socks/Node", .get = job_get_sockets, NEW_LINE},
	{"NtasksPerN:B:S:C", .get = get_task_spread},
	{"CoreSpec", .get = get_any},
	{"MinCPUsNode", .get = job_get_min_cpus, NEW_LINE},
	{"MinMemoryNode", .get = get_node_memory},
	{"MinMemoryCPU", .get = get_cpu_memory},
	{"MinTmpDiskNode", .get = job_get_disk},
	{"Features", .get = job_get_features, NEW_LINE},
	{"DelayBoot", .get = get_no_time},
	{"Reservation", .get = job_get_reservation},
	{"OverSubscribe", .get = job_get_sharing, NEW_LINE},
	{"Shared", .get = get_shared},
	{"Contiguous", .get = job_get_contiguous},
	{"Licenses", .get = job_get_licenses},
	{"Network", .get = job_get_nothing},
	{"Command", .get = job_get_command, NEW_LINE},
	{"WorkDir", .get = job_get_directory, NEW_LINE},
	{"Comment", .get = get_comment, NEW_LINE},
	{"StdErr", .get = get_errors, NEW_LINE},
	{"StdIn", .get = get_input, NEW_LINE},
	{"StdOut", .get = get_output, NEW_LINE},
	{"TresPerJob", .get = get_per_job, NEW_LINE},
	{"TresPerNode", .get = get_per_node, NEW_LINE},
	{"TresPerTask", .get = get_per_task, NEW_LINE},
	{"MailUser", .get = get_mail_user, NEW_LINE},
	{"MailType", .get = get_mail_types},
	{"Why", .get = get_why, NEW_LINE},
	{0},
};

const struct column_set job_record_columns = {.noun = "jobs", .columns = keys, .lacking = ""};

void job_record_append(const struct job_row *row, bool one_line, struct buffer *record)
{
	record_append(&job_record_columns, row, one_line, record);
	for (size_t i = 0; i < row->job->n_holdings; i++) {
		const Yh__JobList__Holding *holding = row->job->holdings[i];

		buffer_printf(record, "%sNodes=%s CPU_IDs=%s Mem=%u GRES=%s",
			      one_line ? " " : "\n     ", holding->nodes, holding->cpus,
			      holding->memory, holding->generics);
	}
}
