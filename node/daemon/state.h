/* yhd's state, which the files of this folder share. */
#pragma once

#include "base/io/signals.h"
#include "base/io/socket.h"
#include "node/daemon/admit.h"
#include "node/daemon/slot.h"
#include "wire/addresses.h"
#include "wire/rpc/client.h"

/* The little that yhd keeps of the configuration. Times are in microseconds. */
struct node_settings {
	char *name;
	char *listen_address; /* or NULL for all */
	uint32_t port;
	char *controller_address, *munge_socket;
	uint32_t controller_port;
	uid_t controller_uid;
	char *spool, *pid_file, *log_file;
	char *task_prolog, *task_epilog; /* or NULL */
	char *temporary_directory, *cache_directory;
	uint64_t cache_size;
	int log_level;
	int64_t message_timeout, node_timeout, kill_wait, credential_lifetime;
	uint64_t file_limit; /* as it was before yhd raised its own */
};

struct node {
	struct node_settings settings;
	struct loop *loop;
	char *paths; /* as in Register */
	struct gate gate;
	struct ledger *ledger;
	bool stopping;

	/* registration.c */
	struct rpc_client *controller; /* while a registration is under way */
	struct loop_timer registration_timer;
	int64_t registration_pause, registered_at;
	struct error registration_failure;
	bool registration_refused;
	Yh__AddressBook *book; /* NULL until the first registration, as are the gate's keys */
	uint64_t book_version;
	struct addresses *addresses;

	/* steps.c */
	struct slot_context slot_context;
	struct list slots;
	struct slot *spare;
	struct loop_timer spare_timer;
	uint32_t next_slot;
	bool has_strays; /* without cgroups: processes of a supervisor that was killed */
	void (*steps_changed)(struct node *node);

	/* orders.c */
	struct list orders;

	/* door.c */
	struct acceptor *acceptor;
	struct list callers;
};

/* settings.c. `name` may be NULL, for the node whose host this is. */
int settings_load(struct node_settings *settings, const char *conf_path, const char *name,
		  struct error *error);
void settings_release(struct node_settings *settings);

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
void registration_release(struct node *node);

/* steps.c: the node's supervisors. */
int steps_recover(struct node *node, struct error *error);
/* Takes the stream of an opening with a credential. Call it from within its `readable`. */
void steps_accept(struct node *node, const Yh__Opening *opening, struct stream *stream);
/* Replaces the spare supervisor with one that has the current address book. */
void steps_renew_spare(struct node *node);
/* Revokes and ends what `scope` covers. */
void steps_revoke(struct node *node, const Yh__LedgerEntry *scope);
/* Passes a signal to the supervisors of what `scope` covers. */
void steps_signal(struct node *node, const Yh__LedgerEntry *scope, Yh__SignalOrder *signal);
/* Whether no process is left of what `scope` covers. */
bool steps_are_clear(const struct node *node, const Yh__LedgerEntry *scope);
/* Kills the spare supervisor, and with `all` every step. */
void steps_kill(struct node *node, bool all);
bool steps_are_ending(const struct node *node);
/* On SIGCHLD, where there are no cgroups. */
void steps_reap_strays(struct node *node);
void steps_release(struct node *node);
