/* Every command of yhcontrol, with its help. */
#include "cli/control/verbs.h"

/* clang-format off */
static const struct verb shown[] = {
	/* Jobs and steps */
	{"jobs", "[JOB]", "print a record for each job", .run = control_show_jobs, .alias = "jobid"},
	{"steps", "[JOB[.STEP]]", "print a record for each running step", .run = control_show_steps, .alias = "stepid"},

	/* The cluster */
	{"nodes", "[NODES]", "print a record for each node", .run = control_show_nodes, .alias = "nodename"},
	{"partitions", "[NAME]", "print a record for each partition", .run = control_show_partitions, .alias = "partitionname"},
	{"config", "", "print the controller's configuration", .run = control_show_config, .alias = "configuration"},
	{"reservations", "[NAME]", "print a record for each reservation", .run = control_show_reservations, .alias = "reservationname"},
	{"licenses", "[NAME]", "print how many of each are in use", .run = control_show_licenses},
	{"topology", "[SWITCH|NODE]", "print the switches, or those over a node", .run = control_show_topology},
	{"aliases", "[HOST]", "print the nodes of a host, by default this one", .run = control_show_aliases},
	{"daemons", "", "print the daemons that belong on this host", .run = control_show_daemons},

	/* Host lists */
	{"hostnames", "[NODES]", "expand a host list, by default the job's", .run = control_show_hostnames},
	{"hostlist", "[NODES]", "make a host list compact", .run = control_show_hostlist},
	{"hostlistsorted", "[NODES]", "the same, sorted and without repeats", .run = control_show_sorted},

	{.name = "assoc_mgr"},
	{.name = "slurmd"},
	{0},
};

/* A job has a partition, and a partition has nodes: hence the order. */
static const struct verb updated[] = {
	{"JobId", "JOBS KEY=VALUE...", "change jobs", .run_words = control_update_jobs},
	{"StepId", "JOB.STEP TimeLimit=TIME", "change a step's time limit", .run_words = control_update_jobs},

	{"ReservationName", "NAME KEY[+|-]=VALUE...", "change a reservation", .run_words = control_update_reservation},
	{"PartitionName", "NAME KEY=VALUE...", "change a partition, in the words of slurm.conf", .run_words = control_update_partition},
	{"NodeName", "NODES KEY=VALUE...", "set State, Reason, Features or Weight", .run_words = control_update_nodes},
	{"SlurmctldDebug", "LEVEL", "the same as setdebug", .run_words = control_update_debug},
	{0},
};

static const struct verb created[] = {
	{"ReservationName", "NAME KEY=VALUE...", "set nodes or licenses aside; 'reservation' alone has it named", .run_words = control_create_reservation, .may_lack_value = true},
	{"PartitionName", "NAME [KEY=VALUE]...", "make a partition", .run_words = control_create_partition},
	{0},
};

static const struct verb deleted[] = {
	{"ReservationName", "NAME", "remove a reservation that no job runs in", .run_words = control_delete_reservation},
	{"PartitionName", "NAME [Force=yes]", "remove a partition; with Force, fail its jobs", .run_words = control_delete_partition},
	{0},
};

const struct verb control_verbs[] = {
	{"show", .entities = shown},
	{"update", .keys = updated},
	{"create", .keys = created},
	{"delete", .keys = deleted},

	/* Jobs */
	{"hold", "JOBS", "keep jobs from starting", .run_words = control_hold},
	{"uhold", "JOBS", "the same, and their owners may release them", .run_words = control_hold_for_user},
	{"holdu", "JOBS", "the same", .run_words = control_hold_for_user},
	{"release", "JOBS", "let held jobs start", .run_words = control_release},
	{"requeue", "JOBS", "queue batch jobs again", .run_words = control_requeue},
	{"requeuehold", "JOBS", "the same, and hold them", .run_words = control_requeue_and_hold},
	{"suspend", "JOBS", "pause running jobs", .run_words = control_suspend},
	{"resume", "JOBS", "let suspended jobs go on", .run_words = control_resume},
	{"notify", "JOB TEXT...", "write a line to a job's output", .run_words = control_notify},
	{"checkpoint", "create|vacate|restart JOB[.STEP] [KEY=VALUE]...", "save it; save and end it; go on from that. Keys: ImageDir, MaxWait, StickToNodes", .run_words = control_checkpoint},
	{"write", "batch_script JOB [FILE|-]", "copy a job's script, by default to slurm-JOB.sh", .run_words = control_write},
	{"wait_job", "JOB", "wait until a started job's nodes are ready", .run = control_wait_job},
	{"top", "JOBS", "put jobs before their owner's others", .run_words = NULL},

	/* What is in the way */
	{"completing", "", "list the jobs that are ending, with their nodes", .run = control_completing},

	/* The daemons */
	{"ping", "", "say whether the controllers answer", .run = control_ping},
	{"reconfigure", "", "have the daemons read the configuration again", .run = control_reconfigure},
	{"setdebug", "LEVEL", "set how much the controller logs: 0 to 9, or a name", .run = control_set_debug},
	{"schedloglevel", "0|1", "turn the log of scheduling decisions off or on", .run = control_set_sched_log},
	{"shutdown", "[slurmctld]", "stop all daemons, or only the controllers", .run = control_shut_down, .needs_full_name = true},
	{"abort", "", "have the controller dump core", .run = control_abort, .needs_full_name = true},
	{"takeover", "", "put the backup controller in charge, and stop the primary", .run = control_take_over, .needs_full_name = true},
	{"backup", "DIRECTORY", "have the controller copy its state there", .run = control_back_up},
	{"version", "", "show the version", .run = control_version},

	{.name = "errnumstr"},
	{.name = "listpids"},
	{.name = "pidinfo"},
	{.name = "reboot"},
	{0},
};
/* clang-format on */
