/*
 * slurm.conf and topology.conf, parsed whole before anything uses them. Loading asks neither DNS
 * nor NSS. Strings belong to the struct conf and may be shared: do not free or alter them.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/set/bitmap.h"
#include "base/set/rangeset.h"
#include "conf/accounting.h"
#include "conf/cgroup.h"
#include "conf/cluster/generics.h"
#include "conf/extensions.h"
#include "conf/scheduling.h"
#include "conf/syntax/listener.h"

/* What a step offers its tasks, unless --mpi says otherwise. */
enum conf_mpi { CONF_MPI_ANY, CONF_MPI_PMI, CONF_MPI_PMIX };

enum conf_transport { CONF_TRANSPORT_AUTO, CONF_TRANSPORT_TCP, CONF_TRANSPORT_VERBS };
enum conf_codec { CONF_CODEC_NONE, CONF_CODEC_LZ4, CONF_CODEC_ZSTD };

/* What jobs are given CPUs by. */
enum conf_unit { CONF_UNIT_CPU, CONF_UNIT_CORE, CONF_UNIT_SOCKET };

/* EnforcePartLimits: whose limits a job must be within to be accepted. */
enum conf_limits { LIMITS_OF_ANY, LIMITS_OF_ALL, LIMITS_DEFERRED };

/* From a pair of keys such as DefMemPerCPU and DefMemPerNode. */
struct conf_memory {
	uint32_t amount; /* MB, or 0 if neither is set */
	bool per_cpu;
};

enum { CONF_MAX_NODES = 1 << 20, CONF_MAX_PARTITIONS = 4096, CONF_MAX_NODE_SETS = 1024 };
enum { CONF_MAX_SWITCHES = 1 << 16, CONF_MAX_SWITCH_LEVELS = 16 };
#define CONF_UNLIMITED UINT32_MAX
#define CONF_AS_THE_CLUSTER (UINT32_MAX - 1)

struct conf_switch {
	char *name;
	uint32_t level; /* 0 if it has nodes, or else one more than its highest child's */
	uint32_t link_speed;
	struct rangeset nodes;		  /* all beneath it, by index in conf.nodes */
	struct rangeset children;	  /* by index in conf.switches */
	const struct conf_switch *parent; /* the first that lists it, or NULL */
};

struct conf_node {
	char *name, *hostname, *address; /* each defaults to the one before */
	uint32_t port;
	uint32_t cpus, sockets, cores_per_socket, threads_per_core;
	uint32_t memory;		 /* MB */
	const struct generics *generics; /* Gres */
	uint32_t temporary_disk;	 /* MB */
	uint32_t weight;
	bool down;	  /* State=DOWN, DRAIN, FAIL or FUTURE: it takes no jobs */
	bool stays_awake; /* by SuspendExcNodes or SuspendExcParts */
	char *reason;
	char *features;			       /* comma-separated, or NULL */
	const struct conf_switch *leaf_switch; /* the first that lists it, or NULL */
};

enum partition_state { PARTITION_UP, PARTITION_DOWN, PARTITION_DRAIN, PARTITION_INACTIVE };

/* Each is comma-separated, or NULL. Where some are allowed, those denied are not looked at. */
struct conf_admission {
	char *allowed, *denied;
};

struct conf_partition {
	char *name;
	struct bitmap *nodes; /* by index in conf.nodes */
	enum partition_state state;
	bool is_default, hidden, root_only, disable_root_jobs;
	bool exclusive;			 /* OverSubscribe=EXCLUSIVE */
	bool forces_sharing;		 /* FORCE, and not YES */
	uint32_t sharing;		 /* with those: the most jobs on a CPU. Otherwise 0 */
	uint32_t max_time, default_time; /* seconds; default_time is 0 if unset */
	uint32_t over_time_limit;	 /* as in conf_jobs, or CONF_AS_THE_CLUSTER */
	uint32_t min_nodes, max_nodes;
	struct conf_memory default_memory, max_memory; /* its own, or else the cluster's */
	char *allow_groups;			       /* comma-separated, or NULL for all */
	struct conf_admission accounts, qos;
	char *own_qos;		/* whose limits hold for all its jobs; or NULL */
	char *alloc_nodes;	/* a host list, or NULL for all */
	char *alternate;	/* or NULL */
	uint32_t priority_tier; /* jobs of a higher one go first */
	uint32_t job_factor;	/* PriorityJobFactor, or CONF_UNLIMITED for the same as its tier */
	enum preempt_mode preempt_mode;
	uint32_t grace_time; /* seconds */
};

static inline uint32_t partition_job_factor(const struct conf_partition *partition)
{
	return partition->job_factor == CONF_UNLIMITED ? partition->priority_tier
						       : partition->job_factor;
}

/* BcastParameters and BcastExclude. The texts may be NULL. */
struct conf_broadcast {
	char *destination_directory, *excluded_directories;
	enum conf_codec codec;
	bool sends_libraries;
	char *cache_directory; /* see conf_node_path */
	uint32_t cache_size;   /* MB for each user on a node */
};

/* TaskPlugin and TaskPluginParam: how steps are bound if they do not say. */
struct conf_binding {
	bool unconfined, automatic, verbose;
	const char *kind;      /* a word of --cpu-bind, or NULL */
	bool kind_is_fallback; /* for steps that automatic binding does not fit */
};

enum { RETURN_NEVER, RETURN_IF_SILENT, RETURN_ALWAYS };
enum { TRUST_CPUS = 1, TRUST_STORAGE = 2 };
enum {
	HEALTH_IDLE = 1,
	HEALTH_DRAINED_IDLE = 2,
	HEALTH_MIXED = 4,
	HEALTH_ALLOCATED = 8,
	HEALTH_COMPLETING = 16,
	HEALTH_ANY = 31,
};

/* The site's programs, each of which may be NULL, and what becomes of ailing nodes. */
struct conf_life {
	char *prolog, *epilog, *health_program, *unkillable_program;
	char *controller_prolog, *controller_epilog;
	uint32_t hook_timeout, health_interval, unkillable_timeout; /* seconds */
	uint32_t health_states;
	uint32_t return_to_service;
	uint32_t trust; /* in what nodes are said to have, whatever they find */
};

/* Power saving. It is on if the first two are both given. The texts may be NULL. */
struct conf_power {
	char *suspend_program, *resume_program, *failure_program;
	uint32_t idle_time;			  /* SuspendTime: seconds, or CONF_UNLIMITED */
	uint32_t suspend_timeout, resume_timeout; /* seconds */
	uint32_t suspend_rate, resume_rate;	  /* nodes a minute, or 0 for any number */
	char *excluded_nodes, *excluded_partitions;
};

/* What becomes of jobs that overrun, idle or are interrupted, and how their users hear of it. */
struct conf_jobs {
	uint32_t over_time_limit; /* minutes, or CONF_UNLIMITED: for partitions that do not say */
	uint32_t inactive_limit;  /* seconds, or 0 for none */
	uint32_t requeue;	  /* for batch jobs that do not say */
	char *mail_program;
	char *mail_domain; /* or NULL */
};

/* A file as it was read: without comments, and with the lines of those that it includes. */
struct conf_transcript {
	const char *name;
	char *text;
};

enum { CONF_MAX_TRANSCRIPTS = 4 };

/* Where yhd --conf-server keeps its copies, unless it is told otherwise. */
#define CONF_CACHE "/run/yhrm/conf"

struct conf {
	char *path;  /* absolute */
	uid_t owner; /* of the file */
	char *cluster_name;

	char *controller_host, *controller_address;
	char *backup_host, *backup_address; /* or NULL */
	uint32_t controller_port;
	uint32_t node_port;	      /* SlurmdPort: for nodes with no Port of their own */
	char *controller_user;	      /* SlurmUser, or NULL */
	char *node_user;	      /* SlurmdUser: "root" by default */
	char *munge_socket;	      /* AuthInfo's socket, or NULL for munge's own default */
	uint32_t credential_lifetime; /* AuthInfo's cred_expire, in seconds: 120 */
	bool controller_binds_address, node_binds_address; /* NoCtldInAddrAny, NoInAddrAny */

	char *state_directory;
	char *checkpoint_directory;			       /* JobCheckpointDir, or NULL */
	char *controller_pid_file, *controller_log_file;       /* see conf_controller_path */
	char *spool_directory, *node_pid_file, *node_log_file; /* see conf_node_path */
	char *temporary_directory;			       /* TmpFS, likewise */
	uint32_t controller_log_level, node_log_level;
	char *scheduler_log_file; /* or NULL */
	uint32_t scheduler_log_level;

	/* Seconds. A node_timeout of 0 means that silent nodes are never set DOWN. */
	uint32_t message_timeout, controller_timeout, node_timeout, kill_wait, min_job_age;
	uint32_t sampling_period; /* JobAcctGatherFrequency, or 0 */
	uint32_t tree_width, max_tasks_per_node, first_job_id, max_job_count, max_array_size;
	bool whole_nodes;	/* SelectType=select/linear */
	bool consumable_memory; /* jobs on a node may not ask for more than it has between them */
	bool disable_root_jobs; /* for partitions that do not say */
	struct conf_memory default_memory, max_memory; /* likewise */
	enum conf_unit allocation_unit;
	enum conf_limits partition_limits;
	char *generic_names; /* GresTypes, or NULL */
	char *licenses;	     /* see licenses.h; or NULL */

	enum conf_transport transport;
	struct conf_broadcast broadcast;
	struct conf_life life;
	struct conf_power power;
	struct conf_jobs jobs;
	struct conf_accounting accounting;
	struct conf_scheduling scheduling;
	struct conf_extensions extensions;
	struct conf_cgroup cgroup; /* not for commands */
	/* The controller's, of the files that nodes need. A NULL name ends them early. */
	struct conf_transcript transcripts[CONF_MAX_TRANSCRIPTS];
	uint64_t transcript_digest;

	/* Defaults for steps. The texts may be NULL. */
	char *run_prolog, *run_epilog, *task_prolog, *task_epilog, *allocation_command;
	uint32_t propagated_limits, withheld_limits; /* a bit for each RLIMIT_ number */
	enum conf_mpi mpi_default;
	struct conf_binding binding;
	uint32_t wait_time, kill_on_bad_exit, propagates_priority;

	struct conf_node *nodes; /* in the order of host lists: by prefix, then by number */
	uint32_t node_count;
	struct conf_partition *partitions;
	uint32_t partition_count;
	struct conf_switch *switches; /* in the order of topology.conf */
	uint32_t switch_count, switch_levels;
	bool trees_follow_switches;

	struct conf_private *inner;
};

static inline bool conf_saves_power(const struct conf *conf)
{
	return conf->power.suspend_program && conf->power.resume_program;
}

enum conf_scope {
	CONF_COMMAND, /* skips nodes, partitions and all that a command has no use for */
	CONF_WHOLE,
	CONF_WITH_TOPOLOGY, /* the controller's: topology.conf too */
};

/*
 * Loads `path`, or if that is NULL $SLURM_CONF, or else /etc/slurm/slurm.conf, or where that is
 * missing the copy in CONF_CACHE. It reads on after an error, so that `listener` (which may be
 * NULL) hears of all; `error` gets the first.
 */
int conf_load(const char *path, enum conf_scope scope, const struct conf_listener *listener,
	      struct conf **conf, struct error *error);
/* The same, as if `more` were the file's last lines. With a NULL `path` there is no file. */
int conf_load_amended(const char *path, const char *more, const struct conf_listener *listener,
		      struct conf **conf, struct error *error);
/* The absolute path of the file that conf_load would read, for the caller to free. */
char *conf_choose_path(const char *path);
/* Of the file `name` beside slurm.conf, or `name` if that is absolute, for the caller to free. */
char *conf_path_beside(const struct conf *conf, const char *name);
/* Reads plugstack.conf, for a command that has a use for it. */
int conf_load_plugins(struct conf *conf, struct error *error);
void conf_destroy(struct conf *conf);
DEFINE_AUTO(conf)

/* Fails if `next` changes what only a restart can. It reports each such key as conf_load would. */
int conf_check_succession(const struct conf *old, const struct conf *next,
			  const struct conf_listener *listener, struct error *error);

/* Each returns an index, or -ENOENT. A NULL partition name stands for the default partition. */
int conf_find_node(const struct conf *conf, const char *name);
int conf_find_partition(const struct conf *conf, const char *name);

/* Between host list expressions and sets of nodes. An unknown name is an error that gives it. */
int conf_parse_nodes(const struct conf *conf, const char *expression, struct bitmap **nodes,
		     struct error *error);
char *conf_format_nodes(const struct conf *conf, const struct bitmap *nodes);

/* A value of SlurmctldDebug: a number or a name. */
int conf_parse_log_level(const char *text, uint32_t *level, struct error *error);

/* The highest switch over a node that is not above `level`. NULL if no switch lists the node. */
const struct conf_switch *conf_switch_above(const struct conf_node *node, uint32_t level);

/* `pattern` with %n and %h replaced by a node's name and host name; NULL for NULL. */
char *conf_node_path(const struct conf_node *node, const char *pattern);
/* The same, with a controller's name for both. */
char *conf_controller_path(const struct conf *conf, bool of_backup, const char *pattern);

/*
 * Whom the daemons run as. These may ask NSS. Without SlurmUser the controller's user is the
 * file's owner: callers must know beforehand whom to trust, and they trust that user already.
 */
int conf_find_uid(const char *key, const char *user, uid_t *uid, struct error *error);
int conf_controller_uid(const struct conf *conf, uid_t *uid, struct error *error);
int conf_node_uid(const struct conf *conf, uid_t *uid, struct error *error);
