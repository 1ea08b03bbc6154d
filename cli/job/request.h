/* The options that describe a job or a step, for every command that asks for one. */
#pragma once

#include "cli/contact.h"
#include "cli/options/parser.h"
#include "launch/launch.h"

struct job_request {
	struct launch_options launch;
	struct contact contact; /* a launch does not connect it, since it has its own loop */
	bool is_rehearsal;
};
#define JOB_REQUEST_INIT                                                           \
	{                                                                          \
		.launch.demand = YH__DEMAND__INIT, .launch.terms = YH__TERMS__INIT \
	}

void job_request_release(struct job_request *request);
#define AUTO_JOB_REQUEST __attribute__((cleanup(job_request_release)))

/* Adds a component after its last, which is released with it. */
struct job_request *job_request_extend(struct job_request *first);

/* Fills a struct launch_options. */
extern const struct option_group job_group;
/* Likewise, for a command that launches a step. */
extern const struct option_group tree_group;

/* Rows for a table of variables: those that each command has under its own prefix. */
/* clang-format off */
#define JOB_VARIABLES(prefix) \
	{prefix "ACCOUNT", "account", false}, \
	{prefix "CLUSTERS", "clusters", false}, \
	{prefix "CONSTRAINT", "constraint", false}, \
	{prefix "DEBUG", "verbose", true}, \
	{prefix "EXCLUSIVE", "exclusive", true}, \
	{prefix "GPU_BIND", "gpu-bind", false}, \
	{prefix "HINT", "hint", false}, \
	{prefix "MEM_BIND", "mem-bind", false}, \
	{prefix "NO_KILL", "no-kill", true}, \
	{prefix "OVERCOMMIT", "overcommit", true}, \
	{prefix "PARTITION", "partition", false}, \
	{prefix "QOS", "qos", false}, \
	{prefix "RESERVATION", "reservation", false}, \
	{prefix "SIGNAL", "signal", false}, \
	{prefix "TIMELIMIT", "time", false}, \
	{prefix "WCKEY", "wckey", false}

/* Under SLURM_ these describe the enclosing job, so yhrun takes them only for a new one. */
#define ALLOCATION_VARIABLES(prefix) \
	{prefix "CPUS_PER_GPU", "cpus-per-gpu", false}, \
	{prefix "GPUS", "gpus", false}, \
	{prefix "GPUS_PER_NODE", "gpus-per-node", false}, \
	{prefix "GPUS_PER_TASK", "gpus-per-task", false}, \
	{prefix "GRES", "gres", false}, \
	{prefix "MEM_PER_CPU", "mem-per-cpu", false}, \
	{prefix "MEM_PER_GPU", "mem-per-gpu", false}, \
	{prefix "MEM_PER_NODE", "mem", false}, \
	{prefix "THREADS_PER_CORE", "threads-per-core", false}
/* clang-format on */

/* Once the options are read: names the job after its program, and reads the configuration. */
int job_request_complete(struct job_request *request, char **arguments, struct error *error);
