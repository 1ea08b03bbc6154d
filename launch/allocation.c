/* yhalloc: holds an allocation while a command runs here. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "launch/exit_codes.h"
#include "launch/guise.h"
#include "launch/variables.h"

struct allocation {
	const struct launch_options *options;
	struct loop *loop;
	struct place place;
	struct lease *lease;
	uint32_t job; /* once granted */
	pid_t command;
	bool revoked, finishing;
	int exit_code;
};

static void stop(void *owner)
{
	struct allocation *allocation = owner;

	loop_stop(allocation->loop);
}

static void finish(struct allocation *allocation, int wait_status, bool cancelled)
{
	if (allocation->job && !allocation->revoked)
		log_info("Relinquishing job allocation %u", allocation->job);
	allocation->finishing = true;
	allocation->exit_code = exit_code_of(wait_status);
	lease_finish(allocation->lease, wait_status, cancelled, stop);
}

static void on_granted(void *owner, const Yh__Granted *granted)
{
	struct allocation *allocation = owner;
	const struct launch_options *options = allocation->options;
	struct strings variables = {0};

	allocation->job = granted->job->id;
	log_info("Granted job allocation %u", allocation->job);
	if (!options->arguments) {
		allocation->exit_code = EXIT_SUCCESS;
		stop(allocation);
		return;
	}
	variables_for_job(&variables, options, &allocation->place, granted->job);
	struct program program = {options->arguments, variables.items,
				  options->directory ? allocation->place.directory : NULL, NULL};
	struct error error;
	int result = guise_start(&program, &options->terms, granted->job->user,
				 &allocation->command, &error);

	strings_release(&variables);
	if (result < 0) {
		log_error("%s", error.text);
		allocation->command = 0;
		finish(allocation, lease_failure_status(allocation->lease), false);
	}
}

/* The command is the user's own, on the user's own host, so it runs on unless asked. */
static void on_lost(void *owner, const char *why)
{
	struct allocation *allocation = owner;

	allocation->revoked = true;
	if (allocation->command) {
		log_info("Job allocation %u has been revoked: %s", allocation->job, why);
		if (allocation->options->kill_signal)
			kill(allocation->command, allocation->options->kill_signal);
		return;
	}
	log_error("%s", why);
	finish(allocation, lease_failure_status(allocation->lease), false);
}

static void on_signal(void *owner, int number)
{
	struct allocation *allocation = owner;
	int wait_status;

	if (number == SIGCHLD) {
		if (allocation->command &&
		    waitpid(allocation->command, &wait_status, WNOHANG) > 0) {
			allocation->command = 0;
			finish(allocation, wait_status, false);
		}
	} else if (allocation->command) {
		/* The terminal has sent the other two to the command as well. */
		if (number == SIGTERM || number == SIGHUP)
			kill(allocation->command, number);
	} else if (allocation->finishing) {
		stop(allocation);
	} else {
		finish(allocation, W_EXITCODE(0, number), true);
	}
}

static int check_directory(const struct allocation *allocation, struct error *error)
{
	const char *directory = allocation->place.directory;
	AUTO_FREE char *inside = xasprintf("%s/.", directory);
	struct stat status;

	if (allocation->options->directory && stat(inside, &status) < 0)
		return FAIL_ERRNO(error, "cannot enter the working directory %s", directory);
	return 0;
}

int launch_allocation(const struct launch_options *options)
{
	static const struct lease_handlers handlers = {.granted = on_granted, .lost = on_lost};
	static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0};
	struct allocation allocation = {.options = options, .exit_code = EXIT_FAILURE};
	struct error error;

	if (place_find(&allocation.place, options, &error) < 0 ||
	    check_directory(&allocation, &error) < 0 || loop_create(&allocation.loop, &error) < 0) {
		log_error("%s", error.text);
		allocation.exit_code = exit_code_for_error(EXIT_FAILURE);
	} else {
		struct signals *signals =
			signals_create(allocation.loop, numbers, on_signal, &allocation);

		allocation.lease = lease_request(allocation.loop, options, &allocation.place, false,
						 &handlers, &allocation);
		loop_run(allocation.loop);
		lease_destroy(allocation.lease);
		signals_destroy(signals);
		loop_destroy(allocation.loop);
	}
	place_release(&allocation.place);
	return allocation.exit_code;
}
