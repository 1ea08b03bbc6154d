/* Starts the controller's parts in order, runs its loop, and takes them down again. */
#include "ctl/term.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "ctl/daemon/accounts.h"
#include "ctl/daemon/acct/archivist.h"
#include "ctl/daemon/acct/ledger.h"
#include "ctl/daemon/acct/upkeep.h"
#include "ctl/daemon/checkpoint/checkpoints.h"
#include "ctl/daemon/committer.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/directory.h"
#include "ctl/daemon/events.h"
#include "ctl/daemon/filter/filter.h"
#include "ctl/daemon/hooks.h"
#include "ctl/daemon/meters/exporter.h"
#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/reload.h"
#include "ctl/daemon/requests/dispatch.h"
#include "ctl/daemon/runner.h"
#include "ctl/daemon/settings.h"
#include "ctl/daemon/tenure.h"

static int restore_record(void *core, int64_t key, struct bytes record, struct error *error)
{
	return core_restore(core, key, record, error);
}

static int discard_record(void *core, int64_t key, struct bytes record, struct error *error)
{
	return core_discard(core, key, record, error);
}

/* DNS may be slow, so it comes before the core is made and its leases begin to run. */
static void create_core(struct controller *controller)
{
	AUTO_STRINGS struct strings warnings = {0};

	controller->directory = directory_create(controller->conf, NULL, &warnings);
	settings_log_warnings(&warnings);
	controller->core = core_create(controller->conf, instant_now());
	controller->core->outbox.is_open = true;
	settings_bar_unlocated(controller);
	settings_set_sched_level(controller);
}

static int load_state(struct controller *controller, const struct term *term, struct error *error)
{
	int result = store_open(controller->conf->state_directory, term->entry, &controller->store,
				error);

	if (result < 0)
		return result;
	issuer_init(&controller->issuer, store_secret(controller->store));
	create_core(controller);
	result = store_read(controller->store, INT64_MIN,
			    term->forgets ? discard_record : restore_record, controller->core,
			    error);
	if (result == 0)
		core_finish_restoring(controller->core);
	return result;
}

static void on_signal(void *owner, int number)
{
	struct controller *controller = owner;

	if (number == SIGHUP) {
		reloader_request(controller->reloader, NULL);
		return;
	}
	if (number == SIGUSR2) {
		settings_reopen_logs(controller);
		return;
	}
	log_info("stopping: %s", strsignal(number));
	controller->is_stopping = true;
	loop_stop(controller->loop);
}

static void log_start(const struct controller *controller)
{
	const char *fallback = loop_fallback_reason(controller->loop);
	struct error error;

	if (controller->conf->extensions.filters_jobs &&
	    filter_refresh(controller->filter, controller->conf, &error) < 0)
		log_error("%s; no job is accepted until that is mended", error.text);
	if (fallback)
		log_warning("using epoll, not io_uring: %s", fallback);
	log_info("version " YH_VERSION " is listening on port %u as %s: epoch %" PRIu64
		 ", %u nodes, %zu jobs, %s",
		 controller->conf->controller_port, controller->user,
		 store_epoch(controller->store), controller->conf->node_count,
		 controller->core->job_index.count, loop_backend_name(controller->loop));
}

static int serve(struct controller *controller, const struct term *term, struct error *error)
{
	static const int caught[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR2, 0};
	const struct conf *conf = controller->conf;
	AUTO_FREE char *munge_socket = xstrdup(conf->munge_socket); /* it outlives `conf` */
	const struct rpc_server_options options = {
		.listener = fcntl(term->listener, F_DUPFD_CLOEXEC, 0),
		.munge_socket = munge_socket,
		.timeout = conf->message_timeout * SECOND,
		.keep_alive = conf->controller_timeout,
	};
	struct signals *signals = signals_create(controller->loop, caught, on_signal, controller);

	controller->accounts = accounts_create(controller->loop);
	accounts_reset(controller->accounts, settings_restrict_groups(conf));
	controller->courier = courier_create(controller);
	controller->runner = runner_create(controller->loop);
	controller->committer = committer_create(controller);
	controller->upkeep = upkeep_create(controller);
	controller->reloader = reloader_create(controller);
	controller->filter = filter_create();
	controller->tenure = tenure_create(controller);
	controller->server =
		rpc_server_create(controller->loop, &options, &dispatch_handlers, controller);

	struct exporter *exporter = exporter_create(controller);

	events_start(controller);
	loop_observe_turns(controller->loop, meters_note_turn, controller->meters);
	log_start(controller);
	daemon_ready(term->daemon);
	controller_core(controller);
	loop_run(controller->loop);

	rpc_server_destroy(controller->server);
	exporter_destroy(exporter);
	filter_destroy(controller->filter);
	reloader_destroy(controller->reloader);
	accounts_destroy(controller->accounts);
	upkeep_halt(controller->upkeep);
	archivist_halt(controller->archivist);
	ledger_destroy(controller->ledger);
	upkeep_destroy(controller->upkeep);
	int result = committer_finish(controller->committer, error);

	if (result != -ESTALE && !tenure_holds(controller->tenure, 0))
		result = store_check_tenure(controller->store, error);
	if (result == 0)
		store_consolidate(controller->store);
	tenure_destroy(TAKE(controller->tenure));
	hooks_abandon(controller);
	runner_destroy(controller->runner);
	courier_destroy(controller->courier);
	checkpoints_destroy(controller->checkpoints);
	signals_destroy(signals);
	return result;
}

int term_serve(struct controller *controller, const struct term *term, struct error *error)
{
	controller->started = clock_wall();
	meters_reset(controller->meters, controller->started);
	int result = load_state(controller, term, error)
			     ?: loop_create(&controller->loop, error)
			     ?: ledger_open(controller, &controller->ledger, error);

	if (result == 0 && (result = store_settle(controller->store, error)) < 0)
		ledger_destroy(controller->ledger);
	if (result == 0)
		result = serve(controller, term, error);
	loop_destroy(TAKE(controller->loop));
	core_destroy(TAKE(controller->core));
	directory_destroy(TAKE(controller->directory));
	store_destroy(TAKE(controller->store));
	explicit_bzero(&controller->issuer, sizeof(controller->issuer));
	free(TAKE(controller->store_trouble));
	return result;
}
