/* yhrun from start to exit: the lease, the launch, the user's signals, and the last output. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "base/program.h"
#include "launch/exit_codes.h"
#include "launch/step/root.h"
#include "launch/transport.h"
#include "spank/credential.h"

/* A second Ctrl-C within this ends the step. */
#define INTERRUPT_WINDOW SECOND
/* How long output may go on waiting for its reader, once the user has ended the step. */
#define ABANDON_PAUSE (3 * SECOND)

struct invocation {
	const struct launch_options *options;
	Yh__Transport transport;
	struct loop *loop;
	struct signals *signals;
	struct place place;
	struct lease *lease;
	struct request request;
	struct directory *directory;
	struct sink *sink;
	struct root *root;   /* from the grant on */
	int64_t interrupted; /* when the last Ctrl-C came, or 0 */
	struct loop_timer abandoning;
	bool cancelled; /* by its user, here */
	bool finishing, finished;
	int wait_status;
	int output_status; /* if the output could not be written */
};

static void stop_when_done(struct invocation *run)
{
	if (run->finished && !sink_is_busy(run->sink))
		loop_stop(run->loop);
}

static void on_finished(void *owner)
{
	struct invocation *run = owner;

	run->finished = true;
	stop_when_done(run);
}

static void finish(void *owner, int wait_status)
{
	struct invocation *run = owner;

	run->finishing = true;
	run->wait_status = wait_status;
	lease_finish(run->lease, wait_status, run->cancelled, on_finished);
}

/* yhrun's own prolog or epilog, which gets the step's command line. Its failure stops nothing. */
static void run_hook(const struct invocation *run, const char *hook)
{
	struct strings arguments = {0};
	struct error error;

	if (!hook)
		return;
	strings_add(&arguments, xstrdup(hook));
	for (char **argument = run->options->arguments; *argument; argument++)
		strings_add(&arguments, xstrdup(*argument));
	if (program_run(
		    &(struct program){arguments.items, run->request.variables.items, NULL, NULL},
		    NULL, &error) < 0)
		log_warning("%s", error.text);
	strings_release(&arguments);
}

static int tell_plugins(const struct invocation *run, struct error *error)
{
	struct plugins *plugins = run->options->plugins;

	if (!plugins)
		return 0;
	plugins_take_credential(plugins, lease_credential(run->lease));
	plugins->job.arguments = run->options->arguments;
	while (plugins->job.arguments[plugins->job.argument_count])
		plugins->job.argument_count++;
	int result = plugins_run(plugins, PLUGIN_LOCAL_USER_INIT, NULL, error);

	plugins->job.groups = NULL; /* the lease ends before the plugins do */
	plugins->job.group_count = 0;
	return result;
}

static void on_granted(void *owner, const Yh__Granted *granted)
{
	struct invocation *run = owner;
	struct error error;

	if (tell_plugins(run, &error) < 0 ||
	    request_prepare(&run->request, run->options, &run->place, granted, run->lease, &error) <
		    0) {
		sink_say(run->sink, "error: ", "%s", error.text);
		finish(run, lease_failure_status(run->lease));
		return;
	}
	run_hook(run, run->options->step.prolog);
	run->directory =
		directory_create(run->loop, lease_controller(run->lease), granted->step->children);
	run->root = root_create(&(struct root_context){
		.loop = run->loop,
		.options = run->options,
		.request = &run->request,
		.shipment = &run->request.shipment,
		.lease = run->lease,
		.granted = granted,
		.transport = run->transport,
		.directory = run->directory,
		.sink = run->sink,
		.concluded = finish,
		.owner = run,
	});
}

static void on_lost(void *owner, const char *why)
{
	struct invocation *run = owner;

	sink_say(run->sink, "error: ", "%s", why);
	if (run->root)
		root_expect_end(run->root);
	else
		finish(run, lease_failure_status(run->lease));
}

static void on_written(void *owner, size_t records)
{
	struct invocation *run = owner;

	if (run->root)
		root_consume(run->root, records);
	stop_when_done(run);
}

/* As for any command in a pipeline, a reader that has left ends it without a word. */
static void on_broken(void *owner, enum sink_stream stream, int error)
{
	struct invocation *run = owner;

	if (error != -EPIPE)
		sink_say(run->sink, "error: ", "cannot write the tasks' %s: %s",
			 stream == SINK_OUTPUT ? "output" : "error output", strerror(-error));
	run->output_status = error == -EPIPE ? W_EXITCODE(0, SIGPIPE) : W_EXITCODE(EXIT_FAILURE, 0);
	if (run->root)
		root_abandon(run->root);
}

static void on_abandoning(void *owner)
{
	struct invocation *run = owner;

	if (sink_is_busy(run->sink))
		sink_abandon(run->sink);
	else
		loop_timer_start(run->loop, &run->abandoning, ABANDON_PAUSE, on_abandoning, run);
}

static void cancel(struct invocation *run, int number)
{
	run->cancelled = true;
	root_end(run->root, number);
	if (!loop_timer_is_active(&run->abandoning))
		loop_timer_start(run->loop, &run->abandoning, ABANDON_PAUSE, on_abandoning, run);
}

static void interrupt(struct invocation *run)
{
	int64_t now = loop_now(run->loop);

	if (run->options->step.disable_status) {
		root_signal(run->root, SIGINT);
		return;
	}
	if (run->options->step.quit_on_interrupt ||
	    (run->interrupted && now - run->interrupted < INTERRUPT_WINDOW)) {
		AUTO_FREE char *text =
			xasprintf("sending Ctrl-C to job %s", root_step_name(run->root));

		sink_answer(run->sink, text);
		cancel(run, SIGINT);
		return;
	}
	run->interrupted = now;
	sink_answer(run->sink, "interrupt (one more within 1 sec to abort)");
	root_tell_states(run->root);
}

static void on_signal(void *owner, int number)
{
	struct invocation *run = owner;
	bool is_for_tasks = number == SIGUSR1 || number == SIGUSR2 || number == SIGALRM;

	if (number == SIGWINCH) {
		if (run->root && run->options->step.pty)
			root_resize(run->root);
	} else if (run->finishing && !is_for_tasks) {
		/* All that is left is waiting, for the controller or for the output's reader. */
		if (sink_is_busy(run->sink))
			run->output_status = W_EXITCODE(0, number);
		loop_stop(run->loop);
	} else if (!run->root && !run->finishing) {
		run->cancelled = true;
		finish(run, W_EXITCODE(0, number));
	} else if (run->root && is_for_tasks) {
		root_signal(run->root, number);
	} else if (run->root && number == SIGINT) {
		interrupt(run);
	} else if (run->root) {
		sink_say(run->sink, "", "forcing job termination");
		cancel(run, SIGKILL);
	}
}

static struct signals *watch_signals(struct invocation *run)
{
	struct sigaction hangup;

	sigaction(SIGHUP, NULL, &hangup); /* nohup means it */
	const int numbers[] = {
		SIGINT,	 SIGQUIT, SIGTERM,  SIGUSR1,
		SIGUSR2, SIGALRM, SIGWINCH, hangup.sa_handler == SIG_IGN ? 0 : SIGHUP,
		0,
	};

	signals_block(SIGPIPE);
	return signals_create(run->loop, numbers, on_signal, run);
}

/* Or one of our sockets would get the number, and with it the tasks' output. */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	}
}

/*
 * Nothing here is ever taken apart: the process's exit does that, and closes the tree. Doing it by
 * hand would only keep the user waiting.
 */
int launch_step(const struct launch_options *options)
{
	static const struct lease_handlers lease_handlers = {.granted = on_granted,
							     .lost = on_lost};
	static const struct sink_handlers sink_handlers = {.written = on_written,
							   .broken = on_broken};
	static struct invocation run;
	struct error error;

	run.options = options;
	fill_standard_descriptors();
	if (transport_choose(options->conf, &run.transport, &error) < 0 ||
	    place_find(&run.place, options, &error) < 0 ||
	    shipment_find(&run.request.shipment, options, &run.place, &error) < 0 ||
	    loop_create(&run.loop, &error) < 0) {
		log_error("%s", error.text);
		return exit_code_for_error(EXIT_FAILURE);
	}
	run.signals = watch_signals(&run);
	run.sink = sink_create(run.loop, &sink_handlers, &run);
	run.lease = lease_request(run.loop, options, &run.place, true, &lease_handlers, &run);
	loop_run(run.loop);
	if (run.root)
		run_hook(&run, options->step.epilog);
	return exit_code_of(run.output_status ? run.output_status : run.wait_status);
}
