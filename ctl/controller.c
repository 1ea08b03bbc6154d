/* The life of yhctld: what it needs root for, and then its terms in charge and its waits between.
 */
#include "ctl/controller.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/io/signals.h"
#include "base/io/socket.h"
#include "base/log.h"
#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/privilege.h"
#include "ctl/daemon/settings.h"
#include "ctl/standby.h"
#include "ctl/term.h"

enum { LISTEN_ATTEMPTS = 50 };
#define LISTEN_PAUSE (10 * MILLISECOND)

/* Warnings come before the configuration has said where the log is, so they are kept till then. */
static void keep_warning(void *warnings, enum conf_severity severity, const char *message)
{
	if (severity == CONF_WARNING)
		strings_add(warnings, xstrdup(message));
}

/* The socket of a controller that was just killed outlives it by some milliseconds. */
static int listen_for_callers(const struct conf *conf, bool as_backup, struct error *error)
{
	const char *address = as_backup ? conf->backup_address : conf->controller_address;
	const char *host = conf->controller_binds_address ? address : NULL;

	for (int attempt = 1;; attempt++) {
		int listener = socket_listen(host, conf->controller_port, error);

		if (listener != -EADDRINUSE || attempt == LISTEN_ATTEMPTS)
			return listener;
		usleep(LISTEN_PAUSE);
	}
}

static bool is_this_host(const char *name)
{
	char own[HOST_NAME_MAX + 1] = "";
	size_t length = strcspn(name, ".");

	gethostname(own, sizeof(own) - 1);
	return strcspn(own, ".") == length && strncasecmp(own, name, length) == 0;
}

static int choose_role(struct controller *controller, const struct controller_choices *choices,
		       struct error *error)
{
	const struct conf *conf = controller->conf;

	if (choices->is_backup && !conf->backup_host)
		return FAIL(error, EINVAL, "%s names no backup: add a second SlurmctldHost",
			    conf->path);
	controller->is_backup =
		choices->is_backup || (conf->backup_host && is_this_host(conf->backup_host) &&
				       !is_this_host(conf->controller_host));
	if (controller->is_backup && choices->forgets)
		return FAIL(error, EINVAL, "only the primary can start without the stored jobs");
	return 0;
}

static int load_conf(const char *path, struct conf **conf, struct strings *warnings,
		     struct error *error)
{
	const struct conf_listener hearer = {.hear = keep_warning, .owner = warnings};

	strings_release(warnings);
	return conf_load(path, CONF_WITH_TOPOLOGY, &hearer, conf, error);
}

/* The other controller may have been reconfigured meanwhile. */
static void renew_conf(struct controller *controller)
{
	AUTO(conf) conf = NULL;
	struct error error;

	if (load_conf(controller->conf->path, &conf, &controller->warnings, &error) < 0 ||
	    conf_check_succession(controller->conf, conf, NULL, &error) < 0) {
		log_error("%s; the old configuration stays", error.text);
		return;
	}
	conf_destroy(controller->conf);
	controller->conf = TAKE(conf);
}

/* Returns the listener. */
static int prepare(struct controller *controller, const struct controller_choices *choices,
		   struct daemon *daemon, struct error *error)
{
	const struct daemon_options *options = controller->options;
	int result = load_conf(options->conf_path, &controller->conf, &controller->warnings, error)
			     ?: choose_role(controller, choices, error);
	const struct conf *conf = controller->conf;

	if (result < 0)
		return result;
	AUTO_FREE char *pid_file =
		conf_controller_path(conf, controller->is_backup, conf->controller_pid_file);

	result = privilege_find(conf, &controller->trust, error)
			 ?: daemon_start(daemon, options->foreground, pid_file, error)
			 ?: settings_open_log(controller, error);
	if (result < 0)
		return result;
	settings_open_sched_log(controller, &controller->warnings);
	settings_log_warnings(&controller->warnings);
	AUTO_CLOSE int listener = listen_for_callers(conf, controller->is_backup, error);

	if (listener < 0)
		return listener;
	controller->user = privilege_name(controller->trust.controller);
	return privilege_drop(conf->state_directory, controller->trust.controller, error)
		       ?: take_fd(&listener);
}

/* Returns whether to take over, as `term` then says. */
static int wait_for_turn(struct controller *controller, struct term *term, struct error *error)
{
	daemon_ready(term->daemon);
	int end = standby_run(controller, term->listener, error);

	if (end < 0 || end == STANDBY_STOPS)
		return MIN(end, 0);
	term->entry = end == STANDBY_IS_ORDERED ? STORE_AS_ORDERED : STORE_AS_SUCCESSOR;
	term->forgets = false;
	renew_conf(controller);
	return true;
}

static int take_turns(struct controller *controller, struct term *term, struct error *error)
{
	int result = controller->is_backup ? wait_for_turn(controller, term, error) : true;

	while (result > 0) {
		result = term_serve(controller, term, error);
		if (result != -ESTALE || !controller->conf->backup_host)
			break;
		log_warning("%s", error->text);
		if (controller->is_stopping)
			return 0;
		renew_conf(controller);
		result = wait_for_turn(controller, term, error);
	}
	return result;
}

int controller_run(const struct daemon_options *options, const struct controller_choices *choices,
		   struct error *error)
{
	AUTO_FREE struct meters *meters = NEW(struct meters);
	struct controller controller = {.options = options, .meters = meters};
	struct daemon daemon = DAEMON_INIT;

	seal_init();
	signal(SIGCHLD, SIG_DFL); /* ignored, it would lose how the site's programs end */
	signals_block(SIGPIPE);
	signals_block(SIGXFSZ); /* so that a limit on file size is a failed commit */
	int result = prepare(&controller, choices, &daemon, error);

	if (result >= 0) {
		AUTO_CLOSE int listener = result;
		struct term term = {controller.conf->backup_host ? STORE_AS_SUCCESSOR : STORE_ALONE,
				    choices->forgets, listener, &daemon};

		result = take_turns(&controller, &term, error);
		/* The log will have it, but whoever has started us is still waiting to hear. */
		if (result < 0 && daemon.ready_pipe >= 0)
			dprintf(STDERR_FILENO, "yhctld: error: %s\n", error->text);
	}
	conf_destroy(controller.conf);
	strings_release(&controller.warnings);
	free(controller.user);
	sched_log_open(&controller.sched_log, NULL, NULL);
	daemon_finish(&daemon);
	return result;
}

int controller_make_state(const struct conf *conf, struct error *error)
{
	AUTO(store) store = NULL;
	struct trust trust;

	return privilege_find(conf, &trust, error)
		       ?: privilege_drop(conf->state_directory, trust.controller, error)
		       ?: store_open(conf->state_directory, STORE_ALONE, &store, error)
		       ?: store_settle(store, error);
}
