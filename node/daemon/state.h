/* yhd's state, which the files of this folder share. */
#pragma once

#include "base/daemon.h"
#include "base/io/signals.h"
#include "base/io/socket.h"
#include "node/daemon/life/settings.h"
#include "node/daemon/limits/confine.h"
#include "node/daemon/steps/admit.h"
#include "node/daemon/steps/slot.h"
#include "node/daemon/usage/meter.h"
#include "node/hardware.h"
#include "node/node.h"
#include "wire/addresses.h"
#include "wire/rpc/client.h"

/* The little that yhd keeps of the configuration. Times are in microseconds. */
struct node_settings {
	char *name, *address, *conf_path;
	char *listen_address; /* or NULL for all */
	uint32_t port;
	char *controller_address, *backup_address, *munge_socket;
	uint32_t controller_port;
	uid_t controller_uid;
	char *spool, *pid_file, *log_file;
	char *task_prolog, *task_epilog; /* or NULL */
	char *temporary_directory, *cache_directory;
	uint64_t cache_size;
	struct conf_cgroup cgroup;
	uint32_t real_memory; /* MB, as configured */
	Yh__Inventory *inventory;
	Yh__Parcel__Setup__Plugin **plugins;
	size_t plugin_count;
	struct strings file_system; /* yhcfs's last arguments */
	struct life_settings life;
	int log_level;
	int64_t message_timeout, node_timeout, kill_wait, credential_lifetime;
	int64_t sampling_period; /* or 0 */
	uint64_t file_limit;	 /* as it was before yhd raised its own */
};

/* batch/scripts.c */
struct script_list {
	struct list all;
	int fd; /* -1 if the file must be written anew */
	unsigned appends;
};

/* batch/reports.c */
struct reports {
	struct rpc_client *client; /* or NULL */
	unsigned under_way;
	struct loop_timer idle, retry;
	bool is_failing;
};

struct node {
	const struct daemon_options *options;
	const struct node_choices *choices;
	struct node_settings settings;
	Yh__Hardware *hardware;
	struct loop *loop;
	char *spool; /* the working directory, in full, for supervisors */
	char *paths; /* as in Register */
	struct gate gate;
	struct ledger *ledger;
	struct meter *meter;
	struct hierarchies hierarchies;
	struct script_list scripts;
	struct reports reports;
	bool stopping;

	/* registration.c */
	struct rpc_client *controller; /* while a registration is under way */
	struct loop_timer registration_timer;
	int64_t registration_pause, registered_at;
	int64_t started; /* as in Register */
	struct error registration_failure;
	bool registration_refused;
	bool has_news;	       /* that the registration under way lacks */
	uint64_t judged_under; /* as in Registered.conf_digest */
	Yh__AddressBook *book; /* NULL until the first registration, as are the gate's keys */
	uint64_t book_version;
	struct addresses *addresses;

	/* steps/steps.c */
	struct slot_context slot_context;
	struct list slots;
	struct slot *spare;
	struct loop_timer spare_timer;
	uint32_t next_slot;
	struct berth vacant[4];
	size_t vacant_count;
	bool has_strays; /* without cgroups: processes of a supervisor that was killed */
	void (*steps_changed)(struct node *node);
	bool (*has_hook)(const struct node *node, pid_t child); /* which is then no stray */

	/* orders.c */
	struct list orders;
	int64_t reconfigured; /* as in the latest Order that it was reloaded for */
	uint64_t fetched_for; /* likewise, its files_digest */

	/* life/ */
	void (*condition_changed)(struct node *node);

	/* life/jobs.c */
	struct list jobs;
	int64_t next_record_sweep;

	/* life/stuck.c */
	struct list watches;

	/* life/health.c */
	char *boot_id;
	bool rebooted;		       /* and the controller is yet to hear of it */
	struct loop_timer spool_timer; /* runs while the spool is full */
	struct hook *health_check;

	/* reload.c */
	struct worker *reader; /* NULL until the first */

	/* images.c */
	struct acceptor *restorer; /* or NULL */

	/* helpers.c */
	struct list helpers;
	uint32_t helper_count;

	/* door.c */
	int listener; /* the acceptor's */
	struct acceptor *acceptor;
	struct list callers; /* who have yet to send their openings */
	uint32_t caller_count;
};

/* settings.c. `name` may be NULL, for the node whose host this is. */
int settings_load(struct node_settings *settings, const char *conf_path, const char *name,
		  struct error *error);
/* The same as yhd starts, with a configuration that is first fetched if `choices` say so. */
int settings_obtain(struct node_settings *settings, const char *conf_path,
		    const struct node_choices *choices, struct error *error);
void settings_release(struct node_settings *settings);
/* The controller. It borrows from the settings. */
struct rpc_target settings_target(const struct node_settings *settings);
/* The listener's sockets inherit this, so a member that is cut off from its parent finds out. */
void settings_keep_alive(const struct node_settings *settings, int listener);
/* Fails if `fresh` changes what only a restart can. */
int settings_check_succession(const struct node_settings *old, const struct node_settings *fresh,
			      struct error *error);
/* Puts `fresh` into force, and leaves in it what is to be released. */
void settings_exchange(struct node_settings *settings, struct node_settings *fresh);

/* reload.c. `failure` is NULL if the new configuration is in force. */
typedef void reload_done(void *owner, const char *failure);
/* `done` may be NULL. The result is valid until that would be called. */
struct reload *reload_start(struct node *node, reload_done *done, void *owner);
/* It goes on, but tells nobody. Accepts NULL. */
void reload_disown(struct reload *reload);
void reload_release(struct node *node);

/* door.c: takes the connections to the node's port, and sends each where it belongs. */
void door_open(struct node *node, int listener);
void door_close(struct node *node);

/* orders.c: the node as a member of the controller's trees. */
void orders_accept(struct node *node, const Yh__Opening *opening, struct stream *stream);
/* Answers the orders that were waiting for steps to end. */
void orders_review(struct node *node);
void orders_release(struct node *node);

/* registration.c. Registers, unless that is under way or has only just been done. */
void registration_request(struct node *node);
/* The same for news of the node's condition, which is sent at once. */
void registration_report(struct node *node);
/* And has not been failing. */
bool registration_is_under_way(const struct node *node);
void registration_release(struct node *node);

/* limits/allowance.c. The caller releases it. */
struct confinement allowance_find(const struct node *node, const Yh__Credential *credential);

/* limits/enclosure.c: jobs' cgroups, and their limits. */
/* Whether a step's job has a group here already. */
bool enclosure_find(const struct node *node, const Yh__LedgerEntry *step, uint32_t *group);
/* Sets the limits of a slot that has just got its step. */
int enclosure_confine(struct node *node, struct slot *slot, const Yh__Credential *credential,
		      struct error *error);
/* For a slot that has been recovered. */
void enclosure_watch(const struct node *node, struct slot *slot);
/* A slot has changed. */
void enclosure_review(const struct node *node, const struct slot *slot);
void enclosure_end_job(struct node *node, const Yh__LedgerEntry *job);
/* Whether the kernel has killed for memory in any of the job's steps that are clear. */
bool enclosure_ran_out(const Yh__LedgerEntry *job);
/* Goes through what the spool has on jobs, and ends all, or those of a controller with other keys.
 */
int enclosure_survey(struct node *node, bool ends_all, struct error *error);

/* steps/steps.c: the node's supervisors. */
int steps_recover(struct node *node, struct error *error);
/* Takes the stream of an opening with a credential. Call it from within its `readable`. */
void steps_accept(struct node *node, const Yh__Opening *opening, struct stream *stream);
/* Replaces the spare supervisor with one that has the current address book. */
void steps_renew_spare(struct node *node);
/* On SIGCHLD, where there are no cgroups. */
void steps_reap_strays(struct node *node);
void steps_release(struct node *node);

/* steps/ending.c */
/* Revokes and ends what `scope` covers. */
void steps_revoke(struct node *node, const Yh__LedgerEntry *scope);
/* Passes a signal to the supervisors of what `scope` covers. */
void steps_signal(struct node *node, const Yh__LedgerEntry *scope, Yh__SignalOrder *signal);
/* Whether no process is left of what `scope` covers. */
bool steps_are_clear(const struct node *node, const Yh__LedgerEntry *scope);
/* Kills the spare supervisor, and with `all` every step. */
void steps_kill(struct node *node, bool all);
bool steps_are_ending(const struct node *node);
