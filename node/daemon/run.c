/* yhd from start to stop. */
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/hook.h"
#include "base/log.h"
#include "fanout/verbs/device.h"
#include "node/cgroup.h"
#include "node/daemon/batch/reports.h"
#include "node/daemon/batch/scripts.h"
#include "node/daemon/images.h"
#include "node/daemon/life/health.h"
#include "node/daemon/life/jobs.h"
#include "node/daemon/life/predecessor.h"
#include "node/daemon/life/stuck.h"
#include "node/node.h"
#include "node/reaper.h"
#include "wire/message.h"

/* How long a stopping daemon waits for what it has killed. */
#define STOP_TIMEOUT (5 * SECOND)

/* All that a supervisor, which starts as root, gets of our environment. */
static const char *const passed_variables[] = {"YH_IO=", "ASAN_OPTIONS=", "UBSAN_OPTIONS="};

struct run {
	struct node node;
	struct daemon daemon;
	struct signals *signals;
	struct loop_timer stop_timer;
	char *program, *cgroup;
	char *environment[ARRAY_SIZE(passed_variables) + 1];
};

static void on_steps_changed(struct node *node)
{
	stuck_review(node);
	orders_review(node);
	reports_review(node);
	if (node->stopping && !steps_are_ending(node))
		loop_stop(node->loop);
}

static bool has_hook(const struct node *node, pid_t child)
{
	return jobs_have_hook(node, child) || helpers_have_process(node, child) ||
	       stuck_has_hook(node, child) || hook_is_process(node->health_check, child);
}

static void on_stop_timeout(void *owner)
{
	loop_stop(owner);
}

static void on_signal(void *owner, int number)
{
	struct run *run = owner;
	struct node *node = &run->node;

	if (number == SIGCHLD) {
		steps_reap_strays(node);
	} else if (number == SIGHUP) {
		reload_start(node, NULL, NULL);
	} else if (number == SIGUSR2) {
		log_reopen();
	} else {
		log_info("stopping, and %s",
			 number == SIGQUIT ? "killing every step" : "leaving the steps running");
		node->stopping = true;
		door_close(node);
		steps_kill(node, number == SIGQUIT);
		if (number == SIGQUIT)
			jobs_kill_hooks(node);
		loop_timer_start(node->loop, &run->stop_timer, STOP_TIMEOUT, on_stop_timeout,
				 node->loop);
	}
	on_steps_changed(node);
}

/* Tasks descend from us, and must not inherit the whims of whoever started us. */
static void shed_inheritance(void)
{
	close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	signals_block(SIGPIPE);
	umask(022);
}

static int find_supervisor(struct run *run, struct error *error)
{
	size_t count = 0;

	run->program = file_beside_program("yhstepd");
	if (access(run->program, X_OK) < 0)
		return FAIL_ERRNO(error, "cannot use the supervisor %s", run->program);
	for (size_t i = 0; i < ARRAY_SIZE(passed_variables); i++) {
		char **variable = environ;

		while (*variable &&
		       strncmp(*variable, passed_variables[i], strlen(passed_variables[i])) != 0)
			variable++;
		if (*variable)
			run->environment[count++] = *variable;
	}
	return 0;
}

static int enter_spool(struct node *node, struct error *error)
{
	const char *spool = node->settings.spool;
	int result = file_make_directories(spool, 0755, error);
	struct stat status;

	if (result < 0)
		return result;
	if (chdir(spool) < 0 || stat(".", &status) < 0 || !(node->spool = getcwd(NULL, 0)))
		return FAIL_ERRNO(error, "cannot enter SlurmdSpoolDir %s", spool);
	if (status.st_mode & S_IWOTH)
		return FAIL(error, EPERM, "SlurmdSpoolDir %s is writable by everyone", spool);
	return ledger_open("ledger", &node->ledger, error);
}

/* No fallback is silent: each is logged here, and shown by yhcontrol show node. */
static void choose_paths(struct run *run)
{
	struct node *node = &run->node;
	struct error cause;

	if (loop_fallback_reason(node->loop))
		log_warning("using epoll: %s", loop_fallback_reason(node->loop));
	if (cgroup_prepare_node(node->choices->cgroup, node->settings.name, ".", &run->cgroup,
				&cause) < 0) {
		log_warning("tracking processes as a subreaper, without cgroups: %s", cause.text);
		reaper_become();
	}
	hierarchies_find(&node->hierarchies, node->choices->cgroup, node->settings.name,
			 run->cgroup);
	const struct hierarchy *memory = &node->hierarchies.of[CONTROLLER_MEMORY];

	if (!memory->path)
		log_warning("jobs' memory is not limited: no memory cgroup is ours to manage");
	int verbs = verbs_find_device(&cause);

	if (verbs < 0 && verbs != -ENODEV) /* having no device is no fault */
		log_warning("using TCP alone: %s", cause.text);
	node->meter = meter_create(node, run->cgroup);
	node->paths = xasprintf("io=%s,cgroup=%s,limits=%s,verbs=%s,usage=%s",
				loop_backend_name(node->loop), run->cgroup ? "v2" : "none",
				hierarchy_name(memory), verbs == 0 ? "yes" : "no",
				meter_source(node->meter));
	node->slot_context = (struct slot_context){
		.loop = node->loop,
		.program = run->program,
		.environment = run->environment,
		.cgroup = run->cgroup,
		.controllers = memory->path && !memory->is_v1 ? "+memory" : NULL,
	};
}

static int serve(struct run *run, struct error *error)
{
	struct node *node = &run->node;
	AUTO_CLOSE int listener =
		socket_listen(node->settings.listen_address, node->settings.port, error);
	int result = listener < 0 ? listener : enter_spool(node, error);

	if (result < 0 || (result = loop_create(&node->loop, error)) < 0)
		return result;
	choose_paths(run);
	const int numbers[] = {SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGUSR2, run->cgroup ? 0 : SIGCHLD,
			       0};

	run->signals = signals_create(node->loop, numbers, on_signal, run);
	node->gate.node = node->settings.name;
	node->gate.ledger = node->ledger;
	node->steps_changed = on_steps_changed;
	node->has_hook = has_hook;
	node->condition_changed = registration_report;
	health_start(node);
	result = steps_recover(node, error)
			     ?: scripts_recover(node, error)
			     ?: jobs_recover(node, error);
	if (result < 0)
		return result;
	images_open(node);
	door_open(node, take_fd(&listener));
	registration_request(node);
	log_info("yhd %s is node %s, on port %u, with %s", YH_VERSION, node->settings.name,
		 node->settings.port, node->paths);
	daemon_ready(&run->daemon);
	malloc_trim(0); /* the node table is gone, and may have been large */
	loop_run(node->loop);
	return 0;
}

static void release(struct run *run)
{
	struct node *node = &run->node;

	if (node->loop) {
		door_close(node);
		orders_release(node);
		images_close(node);
		helpers_release(node);
		reports_abandon(node);
		scripts_release(node);
		jobs_release(node);
		stuck_release(node);
		health_release(node);
		reload_release(node);
		registration_release(node);
		steps_release(node);
		meter_destroy(node->meter);
		loop_timer_stop(node->loop, &run->stop_timer);
		signals_destroy(run->signals);
		loop_destroy(node->loop);
	}
	if (run->cgroup)
		rmdir(run->cgroup); /* which fails if steps are still running in it */
	hierarchies_release(&node->hierarchies);
	ledger_destroy(node->ledger);
	daemon_finish(&run->daemon);
	settings_release(&node->settings);
	message_free(node->hardware);
	free(node->paths);
	free(run->cgroup);
	free(node->spool);
	free(run->program);
}

int node_run(const struct daemon_options *options, const struct node_choices *choices,
	     struct error *error)
{
	struct run run = {.node = {.options = options, .choices = choices, .scripts.fd = -1},
			  .daemon = DAEMON_INIT};
	struct node_settings *settings = &run.node.settings;

	shed_inheritance();
	int result = settings_obtain(settings, options->conf_path, choices, error);

	if (result == 0)
		result = find_supervisor(&run, error);
	if (result == 0)
		result = hardware_read(&run.node.hardware, error);
	if (result == 0)
		result = predecessor_stop(settings->pid_file, error)
				 ?: daemon_start(&run.daemon, options->foreground,
						 settings->pid_file, error);
	if (result == 0)
		result = log_open(options->log_file ? options->log_file : settings->log_file,
				  options->foreground, error);
	if (result == 0) {
		log_set_level(settings->log_level + options->verbosity);
		result = serve(&run, error);
	}
	release(&run);
	return result;
}
