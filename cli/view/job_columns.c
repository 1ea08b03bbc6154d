/* The table of a job's columns, and their getters. */
#include "cli/view/job_columns.h"

#include <string.h>
#include <sys/wait.h>

#include "base/set/hostlist.h"
#include "base/text/duration.h"
#include "cli/view/jobs.h"

static const Yh__JobList__Job *job_of(const void *row)
{
	return ((const struct job_row *)row)->job;
}

static uint32_t seconds_used(const struct job_row *row)
{
	const Yh__JobList__Job *job = row->job;

	return job->started ? MAX((job->ended ?: row->now) - job->started, 0) / SECOND : 0;
}

static void get_id(const void *row, struct cell *cell)
{
	cell_number(cell, job_of(row)->id);
}

static void get_name(const void *row, struct cell *cell)
{
	cell_text(cell, job_of(row)->name);
}

static void get_partition(const void *row, struct cell *cell)
{
	cell_text(cell, job_of(row)->partition);
}

static void get_user(const void *row, struct cell *cell)
{
	cell_text(cell, job_of(row)->user);
}

static void get_uid(const void *row, struct cell *cell)
{
	cell_number(cell, job_of(row)->uid);
}

static void get_state(const void *row, struct cell *cell)
{
	cell_text(cell, job_state_names(job_of(row))->full);
}

static void get_compact_state(const void *row, struct cell *cell)
{
	cell_text(cell, job_state_names(job_of(row))->compact);
}

static void get_reason(const void *row, struct cell *cell)
{
	cell_text(cell, job_of(row)->reason);
}

static void get_node_count(const void *row, struct cell *cell)
{
	cell_number(cell, job_of(row)->node_count);
}

static void get_cpu_count(const void *row, struct cell *cell)
{
	cell_number(cell, job_of(row)->cpu_count);
}

static void get_nodes(const void *row, struct cell *cell)
{
	cell_text(cell, job_of(row)->nodes);
}

static void get_directory(const void *row, struct cell *cell)
{
	cell_text(cell, job_of(row)->work_directory);
}

static void get_time_limit(const void *row, struct cell *cell)
{
	cell_duration(cell, job_of(row)->time_limit, "UNLIMITED");
}

static void get_time_used(const void *row, struct cell *cell)
{
	cell_duration(cell, seconds_used(row), "UNLIMITED");
}

static void get_submitted(const void *row, struct cell *cell)
{
	cell_moment(cell, job_of(row)->submitted, "N/A");
}

static void get_started(const void *row, struct cell *cell)
{
	cell_moment(cell, job_of(row)->started, "N/A");
}

static void get_time_left(const void *row, struct cell *cell)
{
	uint32_t limit = job_of(row)->time_limit;
	uint32_t spent = limit == DURATION_UNLIMITED ? 0 : MIN(limit, seconds_used(row));

	cell_duration(cell, limit - spent, "UNLIMITED");
}

static void get_end(const void *row, struct cell *cell)
{
	const Yh__JobList__Job *job = job_of(row);

	if (job->ended || !job->started)
		cell_moment(cell, job->ended, "N/A");
	else if (job->time_limit == DURATION_UNLIMITED)
		cell_absent(cell, "NONE");
	else
		cell_moment(cell, job->started + job->time_limit * SECOND, "N/A");
}

static void get_nodes_or_reason(const void *row, struct cell *cell)
{
	const Yh__JobList__Job *job = job_of(row);
	bool explained = job->state == YH__JOB_STATE__JOB_PENDING ||
			 job->state == YH__JOB_STATE__JOB_FAILED ||
			 job->state == YH__JOB_STATE__JOB_TIMEOUT;

	if (explained && !job->completing)
		buffer_printf(&cell->text, "(%s)", job->reason);
	else
		cell_text(cell, job->nodes);
}

static void get_first_node(const void *row, struct cell *cell)
{
	AUTO(hostlist) nodes = NULL;
	char name[HOST_NAME_SIZE];

	if (hostlist_parse(job_of(row)->nodes, &nodes, NULL) == 0 && hostlist_count(nodes))
		cell_text(cell, hostlist_name(nodes, 0, name));
	else
		cell_absent(cell, "n/a");
}

static void get_memory(const void *row, struct cell *cell)
{
	uint32_t amount = job_of(row)->memory_per_node;
	const char *unit = "MGTP";

	cell->kind = CELL_NUMBER;
	cell->number = amount;
	for (; amount && amount % 1024 == 0; unit++)
		amount /= 1024;
	buffer_printf(&cell->text, "%u%.*s", amount, amount ? 1 : 0, unit);
}

static void get_generics(const void *row, struct cell *cell)
{
	const Yh__JobList__Job *job = job_of(row);
	AUTO_FREE char *copy = xstrdup(job->generics);
	const char *comma = "";

	for (char *rest = copy; rest && strcmp(rest, "none") != 0; comma = ",")
		buffer_printf(&cell->text, "%sgres/%s", comma, strsep(&rest, ","));
	if (job->has_gpus_per_node)
		buffer_printf(&cell->text, "%sgres/gpu:%s%s%u", comma, job->gpu_type ?: "",
			      job->gpu_type ? ":" : "", job->gpus_per_node);
	else if (!*comma)
		cell_absent(cell, "N/A");
}

static void get_exit_code(const void *row, struct cell *cell)
{
	int status = job_of(row)->wait_status;

	buffer_printf(&cell->text, "%d:%d", WIFEXITED(status) ? WEXITSTATUS(status) : 0,
		      WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

static const struct column columns[] = {
	{"JobID", 'A', "JOBID", "the job's id", get_id, "job_id", 0},
	{"JobArrayID", 'i', "JOBID", "the job's id", get_id, NULL, 0},
	{"Name", 'j', "NAME", "its name", get_name, "name", 0},
	{"Partition", 'P', "PARTITION", "its partition", get_partition, "partition", 0},
	{"UserName", 'u', "USER", "its user", get_user, "user_name", 0},
	{"UserID", 'U', "UID", "its user's uid", get_uid, "user_id", 0},
	{"State", 'T', "STATE", "its state", get_state, "job_state", 0},
	{"StateCompact", 't', "ST", "its state's code", get_compact_state, NULL, 0},
	{"Reason", 'r', "REASON", "why it is in that state", get_reason, "state_reason", 0},
	{"NumNodes", 'D', "NODES", "how many nodes it has or needs", get_node_count, "node_count",
	 0},
	{"NumCPUs", 'C', "CPUS", "how many CPUs it has or needs", get_cpu_count, "cpus", 0},
	{"MinMemory", 'm', "MIN_MEMORY", "the memory per node that it asked for", get_memory,
	 "memory_per_node", 0},
	{"tres-per-node", 'b', "TRES_PER_NODE", "the generic resources per node that it asked for",
	 get_generics, "tres_per_node", 0},
	{"NodeList", 'N', "NODELIST", "its nodes", get_nodes, "nodes", 0},
	{"ReasonList", 'R', "NODELIST(REASON)", "its nodes, or why it waits or failed",
	 get_nodes_or_reason, NULL, 0},
	{"BatchHost", 'B', "EXEC_HOST", "its first node", get_first_node, NULL, 0},
	{"TimeLimit", 'l', "TIME_LIMIT", "how long it may run", get_time_limit,
	 "time_limit_seconds", 0},
	{"TimeUsed", 'M', "TIME", "how long it has run", get_time_used, "time_used_seconds", 0},
	{"TimeLeft", 'L', "TIME_LEFT", "how much longer it may run", get_time_left, NULL, 0},
	{"SubmitTime", 'V', "SUBMIT_TIME", "when it was submitted", get_submitted, "submit_time",
	 0},
	{"StartTime", 'S', "START_TIME", "when it started", get_started, "start_time", 0},
	{"EndTime", 'e', "END_TIME", "when it ended, or must end", get_end, "end_time", 0},
	{"exit_code", 0, "EXIT_CODE", "its exit code and signal", get_exit_code, "exit_code", 0},
	{"WorkDir", 'Z', "WORK_DIR", "its working directory", get_directory, "work_directory", 0},
	{0},
};

const struct column_set job_columns = {
	.noun = "jobs",
	.columns = columns,
	.lacking = " Account AccrueTime AllocNodes AllocSID ArrayJobID ArrayTaskID AssocID "
		   "BatchFlag Cluster Command Comment Contiguous Cores CoreSpec cpus-per-task "
		   "Deadline Dependency DerivedEC EligibleTime ExcNodes Feature GroupID "
		   "GroupName HetJobID HetJobOffset Licenses MaxCPUs MaxNodes MinCpus MinTime "
		   "MinTmpDisk Nice Nodes NTPerNode NumTasks OverSubscribe PendingTime Priority "
		   "PriorityLong QOS ReqNodes Requeue Reservation RestartCnt SchedNodes SCT "
		   "Sockets STDERR STDIN STDOUT StepID StepName StepState Threads tres-alloc "
		   "tres-per-job tres-per-task WCKey ",
};
