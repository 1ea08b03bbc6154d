/* Starts the controller's parts in order, runs its loop, and takes them down again. */
#include "ctl/controller.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "ctl/daemon/accounts.h"
#include "ctl/daemon/acct/archivist.h"
#include "ctl/daemon/acct/ledger.h"
#include "ctl/daemon/acct/upkeep.h"
#include "ctl/daemon/committer.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/directory.h"
#include "ctl/daemon/events.h"
#include "ctl/daemon/hooks.h"
#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/postman.h"
#include "ctl/daemon/privilege.h"
#include "ctl/daemon/reload.h"
#include "ctl/daemon/requests/dispatch.h"
#include "ctl/daemon/settings.h"
#include "ctl/store/store.h"

enum { LISTEN_ATTEMPTS = 50 };
#define LISTEN_PAUSE (10 * MILLISECOND)

/* Warnings come before the configuration has said where the log is, so they are kept till then. */
static void keep_warning(void *warnings, enum conf_severity severity, const char *message)
{
	if (severity == CONF_WARNING)
		strings_add(warnings, xstrdup(message));
}

static void log_warnings(const struct strings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		log_warning("%s", warnings->items[i]);
}

/* The socket of a controller that was just killed outlives it by some milliseconds. */
static int listen_for_callers(const struct conf *conf, struct error *error)
{
	const char *host = conf->controller_binds_address ? conf->controller_address : NULL;

	for (int attempt = 1;; attempt++) {
		int listener = socket_listen(host, conf->controller_port, error);

		if (listener != -EADDRINUSE || attempt == LISTEN_ATTEMPTS)
			return listener;
		usleep(LISTEN_PAUSE);
	}
}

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
	log_warnings(&warnings);
	controller->core = core_create(controller->conf, instant_now());
	controller->core->outbox.is_open = true;
	settings_bar_unlocated(controller);
	settings_set_sched_level(controller);
}

static int load_state(struct controller *controller, bool forget, struct error *error)
{
	int result = store_open(controller->conf->state_directory, &controller->store, error);

	if (result < 0)
		return result;
	issuer_init(&controller->issuer, store_secret(controller->store));
	create_core(controller);
	result = store_read(controller->store, INT64_MIN, forget ? discard_record : restore_record,
			    controller->core, error);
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
	log_info("stopping: %s", strsignal(number));
	loop_stop(controller->loop);
}

static void log_start(const struct controller *controller)
{
	const char *fallback = loop_fallback_reason(controller->loop);

	if (fallback)
		log_warning("using epoll, not io_uring: %s", fallback);
	log_info("version " YH_VERSION " is listening on port %u as %s: epoch %" PRIu64
		 ", %u nodes, %zu jobs, %s",
		 controller->conf->controller_port, controller->user,
		 store_epoch(controller->store), controller->conf->node_count,
		 controller->core->job_index.count, loop_backend_name(controller->loop));
}

static int serve(struct controller *controller, struct daemon *daemon, int listener,
		 struct error *error)
{
	static const int caught[] = {SIGTERM, SIGINT, SIGHUP, 0};
	const struct conf *conf = controller->conf;
	AUTO_FREE char *munge_socket = xstrdup(conf->munge_socket); /* it outlives `conf` */
	const struct rpc_server_options options = {
		.listener = listener,
		.munge_socket = munge_socket,
		.timeout = conf->message_timeout * SECOND,
		.keep_alive = conf->controller_timeout,
	};
	struct signals *signals = signals_create(controller->loop, caught, on_signal, controller);

	controller->accounts = accounts_create(controller->loop);
	accounts_reset(controller->accounts, settings_restrict_groups(conf));
	controller->courier = courier_create(controller);
	controller->postman = postman_create(controller);
	controller->committer = committer_create(controller);
	controller->upkeep = upkeep_create(controller);
	controller->reloader = reloader_create(controller);
	controller->server =
		rpc_server_create(controller->loop, &options, &dispatch_handlers, controller);

	events_start(controller);
	loop_observe_turns(controller->loop, meters_note_turn, controller->meters);
	log_start(controller);
	daemon_ready(daemon);
	controller_core(controller);
	loop_run(controller->loop);

	rpc_server_destroy(controller->server);
	reloader_destroy(controller->reloader);
	accounts_destroy(controller->accounts);
	upkeep_halt(controller->upkeep);
	archivist_halt(controller->archivist);
	ledger_destroy(controller->ledger);
	upkeep_destroy(controller->upkeep);
	int result = committer_finish(controller->committer, error);

	hooks_abandon(controller);
	postman_destroy(controller->postman);
	courier_destroy(controller->courier);
	signals_destroy(signals);
	return result;
}

/* What needs root comes first: the pid file, the log and the port. */
static int start(struct controller *controller, struct daemon *daemon, bool forget,
		 struct error *error)
{
	const struct daemon_options *options = controller->options;
	const struct conf_listener hearer = {.hear = keep_warning, .owner = &controller->warnings};
	int result = conf_load(options->conf_path, CONF_WITH_TOPOLOGY, &hearer, &controller->conf,
			       error);
	const struct conf *conf = controller->conf;

	if (result >= 0)
		result = privilege_find(conf, &controller->trust, error);
	if (result >= 0)
		result =
			daemon_start(daemon, options->foreground, conf->controller_pid_file, error);
	if (result >= 0)
		result = settings_open_log(controller, error);
	if (result < 0)
		return result;
	settings_open_sched_log(controller, &controller->warnings);
	log_warnings(&controller->warnings);
	AUTO_CLOSE int listener = listen_for_callers(conf, error);

	if (listener < 0)
		return listener;
	controller->user = privilege_name(controller->trust.controller);
	result = privilege_drop(conf->state_directory, controller->trust.controller, error);
	if (result >= 0)
		result = load_state(controller, forget, error);
	if (result >= 0)
		result = loop_create(&controller->loop, error);
	if (result >= 0)
		result = ledger_open(controller, &controller->ledger, error);
	return result < 0 ? result : serve(controller, daemon, take_fd(&listener), error);
}

int controller_run(const struct daemon_options *options, bool forget, struct error *error)
{
	AUTO_FREE struct meters *meters = NEW(struct meters);
	struct controller controller = {
		.options = options, .meters = meters, .started = clock_wall()};
	struct daemon daemon = DAEMON_INIT;

	meters_reset(meters, controller.started);
	seal_init();
	signal(SIGCHLD, SIG_DFL); /* ignored, it would lose how the site's programs end */
	signals_block(SIGPIPE);
	signals_block(SIGXFSZ); /* so that a limit on file size is a failed commit */
	int result = start(&controller, &daemon, forget, error);

	loop_destroy(controller.loop);
	core_destroy(controller.core);
	directory_destroy(controller.directory);
	store_destroy(controller.store);
	conf_destroy(controller.conf);
	strings_release(&controller.warnings);
	explicit_bzero(&controller.issuer, sizeof(controller.issuer));
	free(controller.store_trouble);
	free(controller.user);
	sched_log_open(&controller.sched_log, NULL, NULL);
	daemon_finish(&daemon);
	return result;
}
