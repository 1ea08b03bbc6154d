/* What the parts of the daemon share. */
#pragma once

#include "base/daemon.h"
#include "base/io/loop.h"
#include "base/text/strings.h"
#include "ctl/core/core.h"
#include "ctl/daemon/admin/sched_log.h"
#include "wire/credential.h"

/* The users whom the configuration trusts, besides root. */
struct trust {
	uid_t controller, node;
};

struct controller {
	const struct daemon_options *options;
	bool is_backup;
	bool is_stopping;	 /* for good, even if it has been replaced meanwhile */
	struct conf *conf;	 /* a reload replaces it, and the directory */
	struct strings warnings; /* that came with it */
	struct trust trust;
	char *user;	    /* the name of trust.controller */
	uint32_t log_level; /* which yhcontrol may have set */
	struct sched_log sched_log;
	struct loop *loop;
	struct core *core;
	struct store *store;
	struct issuer issuer;
	struct directory *directory;
	struct accounts *accounts;
	struct courier *courier;
	struct launcher *launcher;
	struct checkpoints *checkpoints;
	struct runner *runner;
	struct committer *committer;
	struct ledger *ledger;
	struct archivist *archivist;
	struct upkeep *upkeep;
	struct tenure *tenure; /* NULL without a second controller */
	struct reloader *reloader;
	struct filter *filter;
	struct meters *meters;
	int64_t started; /* on the wall's clock */
	struct rpc_server *server;
	struct list hooks; /* that are running */
	bool is_backing_up;
	bool is_timing;	      /* the fan-out */
	struct list listings; /* of jobs, that are being sent or followed */
	struct index waiters; /* by the id of the job or array that each waits for */

	struct list held;    /* replies that wait for whatever has changed so far to be committed */
	char *store_trouble; /* why commits are failing, or NULL */
	struct loop_chore turn;
	loop_callback *end_turn; /* takes the core's effects */
};

static inline struct instant instant_now(void)
{
	return (struct instant){.steady = clock_monotonic(), .wall = clock_wall()};
}

/* Fails while commits do. */
static inline int controller_check_store(const struct controller *controller, struct error *error)
{
	if (controller->store_trouble)
		return FAIL(error, EIO, "The controller cannot save its state: %s",
			    controller->store_trouble);
	return 0;
}

/* The way to the core for an event: it gets the time, and its effects are taken after this turn. */
static inline struct core *controller_core(struct controller *controller)
{
	core_set_time(controller->core, instant_now());
	loop_defer(controller->loop, &controller->turn, controller->end_turn, controller);
	return controller->core;
}
