/* The table of a job's columns. */
#include "cli/queue/job_columns.h"

#include "cli/queue/job_values.h"

enum {
	CAUSE = JOB_PART(CAUSE),
	WHY = JOB_PART(WHY),
	FIGURES = JOB_PART(FIGURES),
	ORIGIN = JOB_PART(ORIGIN),
	DEMAND = JOB_PART(DEMAND),
	TERMS = JOB_PART(TERMS),
	BATCH = JOB_PART(BATCH),
	DEPENDENCY = JOB_PART(DEPENDENCY),
};

OR_ELSE(get_included, job_get_included, "")
OR_ELSE(get_excluded, job_get_excluded, "")
OR_ELSE(get_tasks_per_socket, job_get_tasks_per_socket, "N/A")
OR_ELSE(get_tasks_per_core, job_get_tasks_per_core, "N/A")

static void put_per_gpu(struct cell *cell, uint32_t amount)
{
	if (amount)
		buffer_printf(&cell->text, "gres/gpu:%u", amount);
	else
		cell_absent(cell, "N/A");
}

LOCAL_GETTER(get_cpus_per_gpu, put_per_gpu, DEMAND_OF(row)->cpus_per_gpu)
LOCAL_GETTER(get_memory_per_gpu, put_per_gpu, DEMAND_OF(row)->memory_per_gpu)

/* For what no job can have otherwise. */
LOCAL_GETTER(get_inapplicable, cell_absent, "N/A")
LOCAL_GETTER(get_zero, cell_number, 0)
LOCAL_GETTER(get_blank, cell_absent, "")

/* clang-format off */
static const struct column columns[] = {
	{"JobID", 'A', "JOBID", "the job's own id", job_get_id, "job_id", 0},
	{"JobArrayID", 'i', "JOBID", "its id, or ARRAY_TASK, or ARRAY_[TASKS]", job_get_label, NULL, 0},
	{"ArrayJobID", 'F', "ARRAY_JOB_ID", "its array's id, or else its own", job_get_array, "array_job_id", 0},
	{"ArrayTaskID", 'K', "ARRAY_TASK_ID", "its tasks in the array", job_get_tasks, NULL, 0},
	{"ArrayTasks", 0, "ARRAY_TASKS", "the same, however long", job_get_all_tasks, "array_tasks", 0},
	{"HetJobID", 0, "HET_JOB_ID", "its id, if it has components", job_get_whole, "het_job_id", 0},
	{"HetJobOffset", 0, "HET_JOB_OFFSET", "which of those the row is for", job_get_offset, "het_job_offset", 0},
	{"Name", 'j', "NAME", "its name", job_get_name, "name", 0},
	{"Cluster", 0, "CLUSTER", "its cluster", job_get_cluster, "cluster", ORIGIN},
	{"Partition", 'P', "PARTITION", "its partition, or all that it waits in", job_get_partition, "partition", 0},
	{"UserName", 'u', "USER", "its user", job_get_user, "user_name", 0},
	{"UserID", 'U', "UID", "its user's uid", job_get_uid, "user_id", 0},
	{"GroupName", 'g', "GROUP", "its group", job_get_group, "group_name", ORIGIN},
	{"GroupID", 'G', "GROUP", "its group's gid", job_get_gid, "group_id", ORIGIN},
	{"AllocNodes", 0, "ALLOC_NODES", "the host that it came from", job_get_host, "submit_host", ORIGIN},
	{"AllocSID", 0, "ALLOC_SID", "the session there", job_get_session, "submit_session", ORIGIN},

	{"State", 'T', "STATE", "its state", job_get_state, "job_state", 0},
	{"StateCompact", 't', "ST", "its state's code", job_get_compact_state, NULL, 0},
	{"Reason", 'r', "REASON", "why it is in that state, in a word", job_get_reason, "state_reason", 0},
	{"Why", 0, "WHY", "the same in a sentence", job_get_why, "state_description", WHY},
	{"NodeList", 'N', "NODELIST", "its nodes", job_get_nodes, "nodes", 0},
	{"ReasonList", 'R', "NODELIST(REASON)", "its nodes, or why it waits or failed", job_get_nodes_or_reason, NULL, CAUSE},
	{"BatchHost", 'B', "EXEC_HOST", "its first node", job_get_first_node, "batch_host", 0},
	{"PriorityLong", 'Q', "PRIORITY", "its priority", job_get_priority, "priority", 0},
	{"Priority", 'p', "PRIORITY", "the same, from 0 to 1", job_get_fractional_priority, NULL, 0},
	{"exit_code", 0, "EXIT_CODE", "its exit code and signal", job_get_exit_code, "exit_code", FIGURES},
	{"RestartCnt", 0, "RESTART_COUNT", "how often it has been requeued", job_get_restarts, "restart_count", FIGURES},

	{"TimeLimit", 'l', "TIME_LIMIT", "how long it may run", job_get_time_limit, "time_limit_seconds", FIGURES},
	{"MinTime", 0, "TIME_MIN", "its --time-min", job_get_least_time, "time_minimum_seconds", DEMAND},
	{"TimeUsed", 'M', "TIME", "how long it has run", job_get_time_used, "time_used_seconds", 0},
	{"TimeLeft", 'L', "TIME_LEFT", "how much longer it may run", job_get_time_left, NULL, FIGURES},
	{"PendingTime", 0, "PENDING_TIME", "how many seconds it has waited", job_get_time_pending, NULL, FIGURES},
	{"SubmitTime", 'V', "SUBMIT_TIME", "when it was submitted", job_get_submitted, "submit_time", FIGURES},
	{"EligibleTime", 0, "ELIGIBLE_TIME", "when it was first free to start", job_get_eligible, "eligible_time", FIGURES},
	{"AccrueTime", 0, "ACCRUE_TIME", "the same", job_get_eligible, NULL, FIGURES},
	{"StartTime", 'S', "START_TIME", "when it started, or is planned to", job_get_started, "start_time", FIGURES},
	{"EndTime", 'e', "END_TIME", "when it ended, or must end", job_get_end, "end_time", FIGURES},
	{"Deadline", 0, "DEADLINE", "its --deadline", job_get_deadline, "deadline", TERMS},

	{"NumNodes", 'D', "NODES", "how many nodes it has or needs", job_get_node_count, "node_count", 0},
	{"MaxNodes", 0, "MAX_NODES", "the most that it would take", job_get_max_nodes, "max_nodes", DEMAND},
	{"NumCPUs", 'C', "CPUS", "how many CPUs it has or needs", job_get_cpu_count, "cpus", FIGURES},
	{"MaxCPUs", 0, "MAX_CPUS", "the same", job_get_cpu_count, NULL, FIGURES},
	{"NumTasks", 0, "TASKS", "how many tasks", job_get_task_count, "tasks", FIGURES},
	{"cpus-per-task", 0, "CPUS_PER_TASK", "its --cpus-per-task", job_get_cpus_per_task, "cpus_per_task", DEMAND},
	{"NTPerNode", 0, "NTASKS_PER_NODE", "its --ntasks-per-node", job_get_tasks_per_node, "tasks_per_node", DEMAND},
	{"NTPerSocket", 0, "NTASKS_PER_SOCKET", "its --ntasks-per-socket", get_tasks_per_socket, "tasks_per_socket", DEMAND},
	{"NTPerCore", 0, "NTASKS_PER_CORE", "its --ntasks-per-core", get_tasks_per_core, "tasks_per_core", DEMAND},
	{"Sockets", 'H', "SOCKETS_PER_NODE", "its --sockets-per-node", job_get_sockets, "sockets_per_node", DEMAND},
	{"Cores", 'I', "CORES_PER_SOCKET", "its --cores-per-socket", job_get_cores, "cores_per_socket", DEMAND},
	{"Threads", 'J', "THREADS_PER_CORE", "its --threads-per-core", job_get_threads, "threads_per_core", DEMAND},
	{"SCT", 'z', "S:C:T", "those three", job_get_shape, NULL, DEMAND},
	{"MinCpus", 'c', "MIN_CPUS", "the CPUs that each node must have", job_get_min_cpus, "minimum_cpus_per_node", DEMAND},
	{"MinMemory", 'm', "MIN_MEMORY", "its memory per node, or else per CPU", job_get_memory, NULL, DEMAND},
	{"MinMemoryNode", 0, "MIN_MEMORY_NODE", "its --mem", job_get_node_memory, "memory_per_node", DEMAND},
	{"MinMemoryCPU", 0, "MIN_MEMORY_CPU", "its --mem-per-cpu", job_get_cpu_memory, "memory_per_cpu", DEMAND},
	{"MinTmpDisk", 'd', "MIN_TMP_DISK", "its --tmp", job_get_disk, "minimum_tmp_disk_per_node", DEMAND},
	{"Feature", 'f', "FEATURES", "its --constraint", job_get_features, "features", DEMAND},
	{"ReqNodes", 'n', "REQ_NODES", "the nodes that it must have", get_included, "required_nodes", DEMAND},
	{"ExcNodes", 'x', "EXC_NODES", "those that it must not", get_excluded, "excluded_nodes", DEMAND},
	{"Contiguous", 'O', "CONTIGUOUS", "whether they must be neighbours", job_get_contiguous, "contiguous", DEMAND},
	{"OverSubscribe", 'h', "OVER_SUBSCRIBE", "NO if exclusive, YES if it shares CPUs, or OK", job_get_sharing, "oversubscribe", DEMAND},
	{"tres-alloc", 0, "TRES_ALLOC", "all that it has or needs", job_get_totals, "tres", FIGURES | DEMAND},
	{"tres-per-node", 'b', "TRES_PER_NODE", "its generic resources per node", job_get_per_node, "tres_per_node", DEMAND},
	{"tres-per-job", 0, "TRES_PER_JOB", "its --gpus", job_get_per_job, "tres_per_job", DEMAND},
	{"tres-per-task", 0, "TRES_PER_TASK", "its --gpus-per-task", job_get_per_task, "tres_per_task", DEMAND},
	{"cpus-per-tres", 0, "CPUS_PER_TRES", "its --cpus-per-gpu", get_cpus_per_gpu, "cpus_per_tres", DEMAND},
	{"mem-per-tres", 0, "MEM_PER_TRES", "its --mem-per-gpu, in MB", get_memory_per_gpu, "memory_per_tres", DEMAND},

	{"Account", 'a', "ACCOUNT", "its account", job_get_account, "account", TERMS},
	{"QOS", 'q', "QOS", "its quality of service", job_get_qos, "qos", TERMS},
	{"WCKey", 'w', "WCKEY", "its workload key", job_get_wckey, "wckey", TERMS},
	{"Reservation", 'v', "RESERVATION", "its reservation", job_get_reservation, "reservation", TERMS},
	{"Licenses", 'W', "LICENSES", "its licences", job_get_licenses, "licenses", TERMS},
	{"Comment", 'k', "COMMENT", "its comment", job_get_comment, "comment", TERMS},
	{"Nice", 'y', "NICE", "its --nice", job_get_nice, "nice", TERMS},
	{"MailUser", 0, "MAIL_USER", "who gets its mail", job_get_mail_user, "mail_user", TERMS},
	{"MailType", 0, "MAIL_TYPE", "and on which events", job_get_mail_types, "mail_type", TERMS},
	{"Dependency", 'E', "DEPENDENCY", "the conditions that are not yet met", job_get_dependency, "dependency", DEPENDENCY},
	{"Requeue", 0, "REQUEUE", "whether it may be requeued", job_get_requeue, "requeue", ORIGIN},
	{"BatchFlag", 0, "BATCH_FLAG", "whether it is a batch job", job_get_is_batch, "batch_flag", ORIGIN},
	{"Command", 'o', "COMMAND", "its script and arguments", job_get_command, "command", BATCH},
	{"WorkDir", 'Z', "WORK_DIR", "its working directory", job_get_directory, "work_directory", ORIGIN},
	{"STDIN", 0, "STDIN", "its script's input", job_get_input, "standard_input", BATCH | ORIGIN},
	{"STDOUT", 0, "STDOUT", "its script's output", job_get_output, "standard_output", BATCH | ORIGIN},
	{"STDERR", 0, "STDERR", "its script's errors", job_get_errors, "standard_error", BATCH | ORIGIN},

	{"SchedNodes", 'Y', "SCHEDNODES", "where it is planned to start", job_get_planned_nodes, "scheduled_nodes", FIGURES},
	{"PreemptTime", 0, "PREEMPT_TIME", "when it was chosen to make way", job_get_preempted, "preempt_time", FIGURES},
	{"ReqSwitch", 0, "REQ_SWITCH", "the count of its --switches", job_get_switches, "required_switches", DEMAND},
	{"Wait4Switch", 0, "WAIT4SWITCH", "the seconds of its --switches", job_get_switch_wait, "switch_wait_seconds", DEMAND},
	{"CoreSpec", 'X', "CORE_SPEC", "N/A, since no job sets cores aside for the system", get_inapplicable, NULL, 0},
	{"tres-per-socket", 0, "TRES_PER_SOCKET", "always N/A", get_inapplicable, NULL, 0},
	{"tres-freq", 0, "TRES_FREQ", "always N/A", get_inapplicable, NULL, 0},
	{"Reboot", 0, "REBOOT", "always 0", get_zero, NULL, 0},
	{"admin_comment", 0, "ADMIN_COMMENT", "always (null)", job_get_nothing, NULL, 0},
	{"system_comment", 0, "SYSTEM_COMMENT", "always (null)", job_get_nothing, NULL, 0},
	{"BurstBuffer", 0, "BURST_BUFFER", "always (null)", job_get_nothing, NULL, 0},
	{"Container", 0, "CONTAINER", "always (null)", job_get_nothing, NULL, 0},
	{"MCSLabel", 0, "MCSLABEL", "always (null)", job_get_nothing, NULL, 0},
	{"Network", 0, "NETWORK", "always (null)", job_get_nothing, NULL, 0},
	{"Prefer", 0, "PREFER", "always (null)", job_get_nothing, NULL, 0},
	{"SelectJobInfo", 's', "", "always empty", get_blank, NULL, 0},
	{0},
};
/* clang-format on */

const struct column_set job_columns = {
	.noun = "jobs",
	.columns = columns,
	.lacking = " AssocID BoardsPerNode BurstBufferState ClusterFeature DelayBoot DerivedEC "
		   "HetJobIDSet LastSchedEval Nodes NTPerBoard Origin Profile ResizeTime SPerBoard "
		   "StepID StepName StepState tres-bind ",
	.all = "%a|%b|%c|%d|%e|%f|%g|%h|%i|%j|%k|%l|%m|%n|%o|%p|%q|%r|%s|%t|%u|%v|%w|%x|%y|%z|"
	       "%A|%B|%C|%D|%E|%F|%G|%H|%I|%J|%K|%L|%M|%N|%O|%P|%Q|%R|%S|%T|%U|%V|%W|%X|%Y|%Z",
};
