/* What yhrun, yhalloc, yhattach and yhbcast do once their options are read. */
#pragma once

#include "base/set/layout.h"
#include "conf/conf.h"
#include "launch/bcast/options.h"
#include "launch/binding.h"
#include "launch/multi_program.h"
#include "wire/rpc/client.h"

/* What only a step has. Zeroed, each field is the default. The configuration's are merged in. */
struct step_options {
	uint32_t job; /* the job to run in, or 0 for a new one */
	bool timing;
	bool keeps_sizes, shows_own_name; /* in its variables: the caller's; not its job's */

	/* As the user wrote them: "all", "none", a task or a file pattern. NULL for the default. */
	const char *input, *output, *error;
	bool append, label, unbuffered, pty;

	enum distribution distribution; /* with the demand's plane_size or placement */
	struct multi_program *programs; /* in place of the arguments */
	const char *export;		/* as --export has it */
	uint32_t limits;		/* to propagate: a bit for each RLIMIT_ number */
	bool limits_were_chosen, sets_niceness;
	int niceness;
	const char *prolog, *epilog, *task_prolog, *task_epilog;
	bool without_pmi, without_pmix;
	const char *restart_directory; /* of the tasks' images, or NULL */
	const char *resumed_step;      /* "7.0": the same, among the images of the job's script */
	uint32_t id_fd;		       /* which is to get a line with the step's id; or 0 */
	struct bcast_options bcast; /* with a destination, which may be "", the program is sent */

	uint32_t wait; /* seconds from the first task's exit to the others' end, or 0 */
	bool kill_on_bad_exit;
	bool quit_on_interrupt; /* the first Ctrl-C counts as the second */
	bool disable_status;	/* likewise, but the step goes on if its tasks do */
};

struct launch_options {
	const struct conf *conf;
	struct rpc_target controller;
	Yh__Demand demand;
	Yh__Terms terms;
	const char *partition; /* or NULL */
	const char *directory; /* or NULL for the current one */
	char **arguments;      /* ends with NULL; NULL for an allocation with no command */
	uint32_t immediate;    /* seconds to wait for resources, or 0 for as long as it takes */
	int kill_signal;       /* for yhalloc's command, when the job is revoked; or 0 */
	int64_t began;	       /* when the command did, by clock_monotonic */
	struct step_options step;
	struct binding_options binding;
	struct plugins *plugins; /* or NULL */

	/* A heterogeneous job or step is a chain of these, whose first speaks for the whole. */
	const struct launch_options *next;
	uint32_t group;	    /* the component of its job that a step runs in */
	bool names_group;   /* with --het-group */
	char **environment; /* as that component's tasks inherit it; or NULL for the command's */
};

/* --get-user-env. Alone it means the login shell's, as with L; S is a plain shell's. */
enum user_environment { USER_ENV_NONE, USER_ENV_SHORT, USER_ENV_LOGIN };

/* Besides these a batch job takes its files, variables and limits from the step's options. */
struct batch_options {
	struct bytes script;
	const char *array;	 /* or NULL */
	const char *export_file; /* a path or a descriptor, with the variables in place of ours */
	enum user_environment get_user_env;
	bool truncates; /* --open-mode=truncate was given, so even a requeued run does */
};

struct attach_options {
	const struct conf *conf;
	struct rpc_target controller;
	uint32_t job, step;
	bool label;
	int output_task, error_task; /* show only this task's; -1 for all */
};

struct broadcast_options {
	const struct conf *conf;
	struct rpc_target controller;
	uint32_t job, step;
	bool has_step;
	uint32_t timeout; /* seconds */
	bool shows_progress;
	struct bcast_options files;
};

/* Each tells the user of any trouble, and returns the code with which to exit at once. */
int launch_step(const struct launch_options *options);
int launch_allocation(const struct launch_options *options);
int launch_attach(const struct attach_options *options);
int launch_broadcast(const struct broadcast_options *options);

/* Submits nothing. The forecast is for message_free. */
int launch_rehearse(const struct launch_options *options, struct rpc_client *controller,
		    Yh__Forecast **forecast, struct error *error);
/* arguments[0] names the script. It returns once the job is on the controller's disk. */
int launch_batch(const struct launch_options *options, const struct batch_options *batch,
		 struct rpc_client *controller, uint32_t *id, struct error *error);
