/* yhcancel: ends or signals jobs or steps, chosen by id, by filter, or by both. */
#include <signal.h>
#include <string.h>

#include "base/log.h"
#include "base/text/names.h"
#include "cli/command.h"
#include "cli/job/id.h"
#include "cli/lacking.h"
#include "cli/view/jobs.h"

/* Requests in flight. The controller commits them together, so many cost little more than one. */
enum { WINDOW = 256 };
#define DENIED "Access/permission denied"

struct target {
	struct job_id id;
	struct round *round;
};

struct round {
	struct contact contact;
	struct target *targets;
	size_t count, capacity, asked, answered;
	int signal;    /* SIGKILL cancels */
	bool sweeping; /* neither ids nor users were named, so it means "all that I may" */
	bool failed;
};

static int set_signal(void *field, const char *value, struct error *error)
{
	return names_parse_signal(value, field, error);
}

static const struct option_spec signal_options[] = {
	{"signal", 's', "SIGNAL", "send the tasks this signal instead; KILL cancels",
	 SETS(set_signal, struct round, signal)},
	{0},
};

static const struct option_group signal_group = {"Signalling", signal_options, OPTIONS_OBEYED};

static void round_release(struct round *round)
{
	contact_release(&round->contact);
	free(round->targets);
}

static void add_target(struct round *round, struct job_id id)
{
	RESERVE(round->targets, round->capacity, round->count + 1);
	round->targets[round->count++] = (struct target){id, round};
}

static int add_operand(struct round *round, const char *operand, struct error *error)
{
	AUTO_STRINGS struct strings words = {0};

	words_split(&words, operand);
	if (words.count == 0)
		return FAIL(error, EINVAL, "Invalid job id: %s", operand);
	for (size_t i = 0; i < words.count; i++) {
		struct job_id id;
		int result = job_id_parse_with_step(words.items[i], &id, error);

		if (result < 0)
			return result;
		add_target(round, id);
	}
	return 0;
}

static void keep_matching(struct round *round, const struct job_view *view)
{
	AUTO_RANGESET struct rangeset matching = {0};
	size_t kept = 0;

	for (size_t i = 0; i < view->count; i++)
		rangeset_add(&matching, view->rows[i].job->id);
	for (size_t i = 0; i < round->count; i++)
		if (rangeset_contains(&matching, round->targets[i].id.job))
			round->targets[kept++] = round->targets[i];
	round->count = kept;
}

static void add_jobs(struct round *round, const struct job_view *view, bool pending)
{
	for (size_t i = 0; i < view->count; i++)
		if ((view->rows[i].job->state == YH__JOB_STATE__JOB_PENDING) == pending)
			add_target(round, (struct job_id){.job = view->rows[i].job->id});
}

static int apply_filter(struct round *round, const struct job_filter *filter, struct error *error)
{
	AUTO_RANGESET struct rangeset ids = {0};
	AUTO_JOB_VIEW struct job_view view = {0};

	for (size_t i = 0; i < round->count; i++)
		rangeset_add(&ids, round->targets[i].id.job);

	int result = job_view_fetch(&view, &round->contact, &ids, filter, error);

	if (result < 0)
		error_prefix(error, "slurm_load_jobs error");
	else
		result = job_view_filter(&view, filter, error);
	if (result < 0)
		return result;
	if (round->count) {
		keep_matching(round, &view);
		return 0;
	}
	/* Those that wait go first, or they would start on the nodes that the others give up. */
	if (round->signal == SIGKILL)
		add_jobs(round, &view, true);
	add_jobs(round, &view, false);
	round->sweeping = filter->users.count == 0;
	return 0;
}

static void report(const struct target *target, const Yh__Failure *failure)
{
	struct round *round = target->round;
	const struct job_id *id = &target->id;
	AUTO_FREE char *name = id->has_step ? xasprintf("job step id %u.%u", id->job, id->step)
					    : xasprintf("job id %u", id->job);

	if (!failure) {
		log_verbose("%s %s", round->signal == SIGKILL ? "cancelled" : "signalled", name);
	} else if (round->sweeping && strncmp(failure->text, DENIED, strlen(DENIED)) == 0) {
		log_verbose("left %s alone: %s", name, failure->text);
	} else if (failure->code == ENOENT && round->count > 1) {
		/* Clients cancel all that they ever submitted, and take a failure badly. */
		log_warning("%s: %s", name, failure->text);
	} else {
		log_error("Kill job error on %s: %s", name, failure->text);
		round->failed = true;
	}
}

static void ask_next(struct round *round);

static void on_answer(void *owner, const Yh__Reply *reply)
{
	const struct target *target = owner;
	struct round *round = target->round;
	const Yh__Failure *failure =
		reply->body_case == YH__REPLY__BODY_FAILURE ? reply->failure : NULL;

	if (round->answered == round->count)
		return;
	report(target, failure);
	/* One line will do for a controller that does not answer. */
	round->answered =
		failure && failure->code == ETIMEDOUT ? round->count : round->answered + 1;
	if (round->answered == round->count)
		loop_stop(round->contact.loop);
	else if (round->asked < round->count)
		ask_next(round);
}

static void ask_next(struct round *round)
{
	struct target *target = &round->targets[round->asked++];
	Yh__Cancel cancel = YH__CANCEL__INIT;
	Yh__SignalTasks signal = YH__SIGNAL_TASKS__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	cancel.job = signal.job = target->id.job;
	cancel.has_step = signal.has_step = target->id.has_step;
	cancel.step = signal.step = target->id.step;
	signal.number = round->signal;
	if (round->signal == SIGKILL) {
		request.body_case = YH__REQUEST__BODY_CANCEL;
		request.cancel = &cancel;
	} else {
		request.body_case = YH__REQUEST__BODY_SIGNAL;
		request.signal = &signal;
	}
	rpc_client_ask(round->contact.client, &request, on_answer, target);
}

static int open_contact(struct round *round, struct error *error)
{
	int result = contact_configure(&round->contact, NULL, error);

	/* The answer to a signal waits for the nodes, which have a whole timeout of their own. */
	if (round->signal != SIGKILL)
		round->contact.target.timeout *= 3;
	return result < 0 ? result : contact_connect(&round->contact, error);
}

static int cancel(struct round *round, char **operands, const struct job_filter *filter,
		  struct error *error)
{
	int result = 0;

	if (!operands[0] && job_filter_is_empty(filter))
		return FAIL(error, EINVAL, "No job identification provided");
	for (; result == 0 && *operands; operands++)
		result = add_operand(round, *operands, error);
	if (result == 0)
		result = open_contact(round, error);
	if (result == 0 && !job_filter_is_empty(filter))
		result = apply_filter(round, filter, error);
	if (result < 0 || round->count == 0)
		return result;
	while (round->asked < MIN(round->count, WINDOW))
		ask_next(round);
	loop_run(round->contact.loop);
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	struct job_filter filter = {0};
	struct round round = {.signal = SIGKILL};
	const struct command command = {
		.operands = "[JOB[.STEP]]...",
		.description = "Cancel or signal jobs or steps. Filters narrow the ids, or else "
			       "choose among all jobs.\n",
		.groups = {{&job_filter_group, &filter},
			   {&signal_group, &round},
			   {&cancel_ignored, NULL},
			   {&cancel_refused, NULL}},
	};
	char **operands = command_start(&command, argv).operands;
	struct error error;
	int code =
		command_finish(cancel(&round, operands, &filter, &error), &error) ?: round.failed;

	round_release(&round);
	job_filter_release(&filter);
	return code;
}
