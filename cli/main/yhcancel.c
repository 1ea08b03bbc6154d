/* yhcancel: ends or signals jobs or steps, chosen by id, by filter, or by both. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/text/names.h"
#include "cli/command.h"
#include "cli/job/manage.h"
#include "cli/lacking.h"
#include "cli/view/job_filter.h"
#include "wire/message.h"

struct round {
	int signal; /* SIGKILL cancels */
	bool only_script, with_script, asks, is_central;
	struct job_filter filter;

	bool is_verbose, is_quiet, names_several, has_failed;
	struct strings confirmed;
};

static int set_signal(void *field, const char *value, struct error *error)
{
	return names_parse_signal(value, field, error);
}

#define FLAG(member) SETS(option_set_flag, struct round, member)

static const struct option_spec options[] = {
	{"signal", 's', "SIGNAL", "send the tasks this signal instead; KILL cancels",
	 SETS(set_signal, struct round, signal)},
	{"batch", 'b', NULL, "signal only the shell of a batch script", FLAG(only_script)},
	{"full", 'f', NULL, "signal the script and its children as well as the steps",
	 FLAG(with_script)},
	{"interactive", 'i', NULL, "ask about each job first", FLAG(asks)},
	{"ctld", 0, NULL, "go by way of the controller, as is always done", FLAG(is_central)},
	{0},
};

static const struct option_group group = {"Acting", options, OPTIONS_OBEYED};

static void round_release(struct round *round)
{
	job_filter_release(&round->filter);
	strings_release(&round->confirmed);
}

static void report(void *owner, const Yh__Managed__Outcome *outcome)
{
	struct round *round = owner;
	const char *kind = strchr(outcome->job, '.') ? "job step id" : "job id";
	bool is_gone_anyway = round->signal == SIGKILL && !strchr(outcome->job, '.');

	if (!outcome->code) {
		log_verbose("%s %s %s", round->signal == SIGKILL ? "cancelled" : "signalled", kind,
			    outcome->job);
	} else if (outcome->code == ENOENT && (round->names_several || is_gone_anyway)) {
		/* Clients cancel all that they ever submitted, and take a failure badly. */
		if (!round->is_quiet)
			log_warning("%s %s: %s", kind, outcome->job, outcome->text);
	} else {
		log_error("Kill job error on %s %s: %s", kind, outcome->job, outcome->text);
		round->has_failed = true;
	}
}

/* The end of input means no. */
static void ask_user(void *owner, const Yh__Managed__Outcome *outcome)
{
	struct round *round = owner;
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	if (outcome->code) {
		report(round, outcome);
		return;
	}
	do {
		printf("%s job_id=%s %s [y/n]? ", round->signal == SIGKILL ? "Cancel" : "Signal",
		       outcome->job, outcome->text);
		fflush(stdout);
		if (getline(&line, &size, stdin) < 0)
			return;
	} while (!*line || !strchr("yYnN", *line));
	if (strchr("yY", *line))
		strings_add(&round->confirmed, xstrdup(outcome->job));
}

static int present(struct round *round, char **jobs, bool is_rehearsal, struct error *error)
{
	AUTO_PETITION struct petition petition =
		petition_begin(round->signal == SIGKILL ? YH__MANAGE_JOBS__ACTION__CANCEL
							: YH__MANAGE_JOBS__ACTION__SIGNAL);
	Yh__JobFilter filter = job_filter_message(&round->filter);
	Yh__ManageJobs *body = &petition.body;
	int result = 0;

	for (; result == 0 && *jobs; jobs++)
		result = petition_add_jobs(&petition, *jobs, error);
	body->filter = job_filter_is_empty(&round->filter) ? NULL : &filter;
	if (result == 0 && !body->n_targets && !body->filter)
		return FAIL(
			error, EINVAL,
			"No job identification provided: name jobs, or choose them as with --me");
	MESSAGE_SET(body, signal, round->signal);
	MESSAGE_SET(body, with_script, round->with_script);
	MESSAGE_SET(body, only_script, round->only_script && !round->with_script);
	MESSAGE_SET(body, reports_done, round->is_verbose);
	MESSAGE_SET(body, is_rehearsal, is_rehearsal);
	round->names_several = petition.named > 1;
	if (result == 0)
		result = petition_send(&petition, is_rehearsal ? ask_user : report, round, error);
	return result < 0 || petition.matched ? result
					      : job_filter_check_users(&round->filter, NULL, error);
}

static int cancel(struct round *round, char **operands, struct error *error)
{
	int result = present(round, operands, round->asks, error);

	if (result < 0 || !round->confirmed.count)
		return result;
	return present(round, round->confirmed.items, false, error);
}

int main(int argc UNUSED, char **argv)
{
	struct round round = {.signal = SIGKILL};
	const struct command command = {
		.operands = "[JOB[_TASKS][.STEP]]...",
		.description = "Cancel or signal jobs or steps. Filters narrow the ids, or else "
			       "choose among all jobs.\n",
		.groups = {{&job_filter_group, &round.filter},
			   {&group, &round},
			   {&cancel_ignored, NULL},
			   {&cancel_refused, NULL}},
	};
	struct command_line line = command_start(&command, argv);
	struct error error;

	round.is_verbose = line.verbosity > 0;
	round.is_quiet = line.verbosity < 0;
	int code =
		command_finish(cancel(&round, line.operands, &error), &error) ?: round.has_failed;

	round_release(&round);
	return code;
}
