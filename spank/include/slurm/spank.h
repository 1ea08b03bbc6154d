/*
 * SPANK: plugins that add options to yhrun, yhbatch and yhalloc, and code to the start and end of
 * tasks. The names and numbers are Slurm's, so a plugin that was built for it loads as it is.
 */
#ifndef YHRM_SPANK_H
#define YHRM_SPANK_H

#ifdef __cplusplus
extern "C" {
#define SPANK_EXPORTED_ extern "C" __attribute__((visibility("default")))
#else
#define SPANK_EXPORTED_ __attribute__((visibility("default")))
#endif
#pragma GCC visibility push(default)

/* Once in each plugin. The name is part of the variables that carry its options. */
#define SPANK_PLUGIN(name, version)                         \
	SPANK_EXPORTED_ const char plugin_name[] = #name;   \
	SPANK_EXPORTED_ const char plugin_type[] = "spank"; \
	SPANK_EXPORTED_ const unsigned int spank_plugin_version = (version);

/* Valid only within the hook that was given it. */
typedef struct spank_handle *spank_t;

/*
 * The hooks, any of which a plugin may define. Each gets the arguments of its line in
 * plugstack.conf, and fails by returning a negative number or one of the errors below.
 */
typedef int spank_f(spank_t spank, int argc, char *argv[]);
extern spank_f slurm_spank_init;	    /* before options are read; on a node, as root */
extern spank_f slurm_spank_init_post_opt;   /* after them; from here on, as the user */
extern spank_f slurm_spank_local_user_init; /* in yhrun, once it has its step */
extern spank_f slurm_spank_user_init;	    /* on a node, before the first task */
extern spank_f slurm_spank_task_init;	    /* in each task's process, just before its exec */
extern spank_f slurm_spank_task_post_fork;  /* in the supervisor, for each task */
extern spank_f slurm_spank_task_exit;	    /* likewise */
extern spank_f slurm_spank_exit;	    /* last of all */

typedef enum spank_err {
	ESPANK_SUCCESS = 0,
	ESPANK_ERROR = 3000,
	ESPANK_BAD_ARG,
	ESPANK_NOT_TASK,
	ESPANK_ENV_EXISTS,
	ESPANK_ENV_NOEXIST,
	ESPANK_NOSPACE,
	ESPANK_NOT_REMOTE,
	ESPANK_NOEXIST,
	ESPANK_NOT_EXECD,
	ESPANK_NOT_AVAIL,
	ESPANK_NOT_LOCAL,
} spank_err_t;

#ifndef SLURM_SUCCESS
#define SLURM_SUCCESS 0
#define SLURM_ERROR (-1)
#endif

const char *spank_strerror(spank_err_t error);
/* Whether a hook of that name would be called. */
int spank_symbol_supported(const char *name);

typedef enum spank_context {
	S_CTX_ERROR,
	S_CTX_LOCAL,	 /* yhrun */
	S_CTX_REMOTE,	 /* a step's supervisor, or one of its tasks */
	S_CTX_ALLOCATOR, /* yhbatch and yhalloc */
	S_CTX_SLURMD,	 /* these two never occur */
	S_CTX_JOB_SCRIPT,
} spank_context_t;

spank_context_t spank_context(void);
int spank_remote(spank_t spank);

/* Each with the further arguments of spank_get_item. */
typedef enum spank_item {
	S_JOB_UID, /* uid_t * */
	S_JOB_GID, /* gid_t * */
	S_JOB_ID,  /* uint32_t *, as are the next five */
	S_JOB_STEPID,
	S_JOB_NNODES,
	S_JOB_NODEID,
	S_JOB_LOCAL_TASK_COUNT,
	S_JOB_TOTAL_TASK_COUNT,
	S_JOB_NCPUS,		  /* uint16_t *: on this node */
	S_JOB_ARGV,		  /* int *, char *** */
	S_JOB_ENV,		  /* char *** */
	S_TASK_ID,		  /* int *: on this node */
	S_TASK_GLOBAL_ID,	  /* uint32_t * */
	S_TASK_EXIT_STATUS,	  /* int *: as wait(2) gives it */
	S_TASK_PID,		  /* pid_t * */
	S_JOB_PID_TO_GLOBAL_ID,	  /* pid_t, uint32_t * */
	S_JOB_PID_TO_LOCAL_ID,	  /* pid_t, uint32_t * */
	S_JOB_LOCAL_TO_GLOBAL_ID, /* uint32_t, uint32_t * */
	S_JOB_GLOBAL_TO_LOCAL_ID, /* uint32_t, uint32_t * */
	S_JOB_SUPPLEMENTARY_GIDS, /* gid_t **, int * */
	S_SLURM_VERSION,	  /* char **, as are the next three */
	S_SLURM_VERSION_MAJOR,
	S_SLURM_VERSION_MINOR,
	S_SLURM_VERSION_MICRO,
	S_STEP_CPUS_PER_TASK, /* uint32_t * */
	S_JOB_ALLOC_CORES,    /* these four give ESPANK_NOT_AVAIL */
	S_JOB_ALLOC_MEM,
	S_STEP_ALLOC_CORES,
	S_STEP_ALLOC_MEM,
	S_SLURM_RESTART_COUNT, /* uint32_t *, as are the rest */
	S_JOB_ARRAY_ID,
	S_JOB_ARRAY_TASK_ID,
} spank_item_t;

spank_err_t spank_get_item(spank_t spank, spank_item_t item, ...);

/* Called where an option is given, and again on each node. Any result but 0 refuses the value. */
typedef int (*spank_opt_cb_f)(int val, const char *value, int remote);

struct spank_option {
	char *name;
	char *arginfo; /* how --help shows the value */
	char *usage;
	int has_arg; /* 0 for no value, 1 if it needs one, 2 if it may have one */
	int val;     /* for the callback */
	spank_opt_cb_f cb;
};

#define SPANK_OPTION_MAXLEN 75
#define SPANK_OPTIONS_TABLE_END  \
	{                        \
		0, 0, 0, 0, 0, 0 \
	}

/* A table for yhrun alone. For every command, register each option in slurm_spank_init. */
extern struct spank_option spank_options[];
spank_err_t spank_option_register(spank_t spank, struct spank_option *option);
/* ESPANK_ERROR if it was not given. */
spank_err_t spank_option_getopt(spank_t spank, struct spank_option *option, char **value);

/* The tasks' environment, on a node. In slurm_spank_init it can be set, but not yet read. */
spank_err_t spank_getenv(spank_t spank, const char *name, char *value, int size);
spank_err_t spank_setenv(spank_t spank, const char *name, const char *value, int overwrite);
spank_err_t spank_unsetenv(spank_t spank, const char *name);

/* In a command, until it submits: variables that prologs and epilogs get as SPANK_name. */
spank_err_t spank_job_control_getenv(spank_t spank, const char *name, char *value, int size);
spank_err_t spank_job_control_setenv(spank_t spank, const char *name, const char *value,
				     int overwrite);
spank_err_t spank_job_control_unsetenv(spank_t spank, const char *name);

/* These two reach the user from anywhere. */
void slurm_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void slurm_spank_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* These go to the stderr of the process that calls them, if it is so verbose. */
void slurm_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
void slurm_verbose(const char *format, ...) __attribute__((format(printf, 1, 2)));
void slurm_debug(const char *format, ...) __attribute__((format(printf, 1, 2)));
void slurm_debug2(const char *format, ...) __attribute__((format(printf, 1, 2)));
void slurm_debug3(const char *format, ...) __attribute__((format(printf, 1, 2)));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
