/* A controller's core with a clock, a disk and node daemons that the test plays. */
#pragma once

#include "ctl/core/core.h"
#include "tests/unit/unit.h"

#define PENDING YH__JOB_STATE__JOB_PENDING
#define RUNNING YH__JOB_STATE__JOB_RUNNING
#define COMPLETED YH__JOB_STATE__JOB_COMPLETED
#define FAILED YH__JOB_STATE__JOB_FAILED
#define CANCELLED YH__JOB_STATE__JOB_CANCELLED
#define TIMEOUT YH__JOB_STATE__JOB_TIMEOUT
#define NODE_FAIL YH__JOB_STATE__JOB_NODE_FAIL

#define FOUR_NODES \
	"NodeName=cn[0-3] CPUs=4 RealMemory=1000\nPartitionName=work Nodes=ALL Default=YES\n"

/* When a cluster boots, by the wall clock. */
#define CLUSTER_EPOCH (1700000000 * SECOND)

enum { TEXT_SIZE = 512 };

/* A command that has asked for a job or a step, and the last that it was told. */
struct asker {
	struct holder holder;
	struct list_item item;
	uint8_t token[RPC_TOKEN_SIZE];
	bool for_step;
	int result;
	struct error error;

	unsigned notices;
	enum notice_kind kind;
	Yh__JobState state;
	uint32_t job, step;
	bool uses_aes;
	char why[TEXT_SIZE];
	/* "cn[0-1] tasks 2(x2) cpus 4(x2)": of the step, if there is one. */
	char grant[TEXT_SIZE];
};

enum behaviour {
	OBEYS,
	DEAD, /* orders to it are lost */
	SLOW, /* it keeps orders until it does one of the other two */
};

struct cluster {
	struct conf *conf;
	struct core *core;
	struct instant now;
	enum behaviour *nodes;
	struct list askers, deliveries, disk;
	uint8_t token[RPC_TOKEN_SIZE]; /* an administrator's latest */
	uint32_t asked, commits, pings, releases;
	uint32_t uid;	/* who asks from now on: alice, of the group "users", unless it is 0 */
	bool lacks_aes; /* the same */
	void (*overhear)(const struct order *order); /* or NULL */
	struct error outcome;			     /* of the last cluster_reconfigure */
};

/* The nodes are UNKNOWN until it first settles. */
struct cluster *cluster_boot(const char *conf);
/* Every node has registered. */
struct cluster *cluster_create(const char *conf);
void cluster_destroy(struct cluster *cluster);
DEFINE_AUTO(cluster)

/* Takes effects and plays the nodes until nothing more happens at this instant. */
void cluster_settle(struct cluster *cluster);
void cluster_wait(struct cluster *cluster, int64_t time);
/* As after SIGKILL: what was not committed is lost. `conf` may be NULL, for the same. */
void cluster_restart(struct cluster *cluster, const char *conf, bool forget);
/* As yhcontrol reconfigure. Returns the ids of the jobs that it ended, or its refusal. */
const char *cluster_reconfigure(struct cluster *cluster, const char *conf);

/*
 * These settle. `options` are as "N=2-4 n=8 c=2 per=2 mem=10 t=60 w=cn1 x=cn2 p=big X O step
 * gres=gpu:2 type=a100 batch array=0-3 d=afterok:1 nice=5 H begin=60 deadline=90 C=a&b L=x:2
 * A=physics q=high r=night contiguous share further=small". Other counts go by their names in
 * Demand.
 */
struct asker *ask_job(struct cluster *cluster, const char *options);
struct asker *ask_step(struct cluster *cluster, uint32_t job, const char *options);
void hang_up(struct cluster *cluster, struct asker *asker);
/* Sends the request again on a new connection, which it returns. */
struct asker *ask_again(struct cluster *cluster, const struct asker *asker, bool resumed);
int finish(struct cluster *cluster, const struct asker *asker, uint32_t wait_status);
int cancel(struct cluster *cluster, const struct asker *asker);
void set_node(struct cluster *cluster, uint32_t node, enum behaviour behaviour);
void register_node(struct cluster *cluster, uint32_t node, bool has_aes);

/* For an administrator's next request. */
const uint8_t *new_token(struct cluster *cluster);

const struct job *job_of(const struct cluster *cluster, const struct asker *asker);

/* In seconds since CLUSTER_EPOCH; or -1. */
int64_t planned_start_of(const struct cluster *cluster, const struct asker *asker);
/* Creates, updates or with NULL deletes one. Its times are as above. Returns any refusal, or "". */
const char *reserve(struct cluster *cluster, const char *name, const char *settings);

#define assert_state(cluster, asker, name) \
	assert_int_equal(job_of(cluster, asker)->state, YH__JOB_STATE__JOB_##name)

/* They take what ask_job or ask_step returned. */
#define assert_refused(asker, text) assert_string_equal(refusal_of(asker), text)
#define assert_granted(asker, text) assert_string_equal(grant_of(asker), text)
#define assert_waits(cluster, asker, text) assert_string_equal(reason_of(cluster, asker), text)
#define assert_ended(asker, end_state, text)                   \
	do {                                                   \
		assert_int_equal((asker)->kind, NOTICE_ENDED); \
		assert_int_equal((asker)->state, end_state);   \
		assert_string_equal((asker)->why, text);       \
	} while (0)

const char *refusal_of(const struct asker *asker);
const char *grant_of(const struct asker *asker);
const char *reason_of(const struct cluster *cluster, const struct asker *asker);
