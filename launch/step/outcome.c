/* Reads a step's gathers, and tells the user what went wrong where. */
#include "launch/step/outcome.h"

#include <string.h>
#include <sys/wait.h>

#include "launch/lease.h"
#include "wire/message.h"
#include "wire/proto/step.pb-c.h"

#define FAILURE_STATUS W_EXITCODE(EXIT_FAILURE, 0)

/* For each fact of a gather, the members that the user has been told of. */
struct told {
	struct rangeset *sets;
	size_t count, capacity;
};

struct outcome {
	const struct tree *tree;
	const struct layout *layout;
	struct sink *sink;
	struct told exits, troubles;
	struct rangeset deserters; /* of a fence */
	struct rangeset losses_told;
	bool deserters_told, own_fault, no_kill;
};

static const struct tree_gather *gather_of(const struct outcome *outcome, uint32_t id)
{
	static const struct tree_gather nothing;
	const struct tree_gather *gather = tree_gather(outcome->tree, id);

	return gather ? gather : &nothing;
}

static const struct tree_gather *exits_of(const struct outcome *outcome)
{
	return gather_of(outcome, YH__STEP_GATHER__GATHER_EXITED);
}

static const struct tree_gather *troubles_of(const struct outcome *outcome)
{
	return gather_of(outcome, YH__STEP_GATHER__GATHER_TROUBLE);
}

bool outcome_has_failure(const struct outcome *outcome)
{
	const struct tree_gather *exits = exits_of(outcome);

	for (size_t i = 0; i < exits->fact_count; i++) {
		AUTO_MESSAGE Yh__Outcome *end =
			message_unpack(&yh__outcome__descriptor, exits->facts[i].key);

		if (end && end->wait_status)
			return true;
	}
	return false;
}

/* A node that dies once it has said everything does the step no harm. */
static void lost_for_cause(const struct outcome *outcome, size_t cause, struct rangeset *nodes)
{
	rangeset_add_set(nodes, &gather_of(outcome, TREE_LOST)->facts[cause].members);
	rangeset_subtract(nodes, &exits_of(outcome)->finished);
}

static void find_losses(const struct outcome *outcome, struct rangeset *nodes)
{
	for (size_t i = 0; i < gather_of(outcome, TREE_LOST)->fact_count; i++)
		lost_for_cause(outcome, i, nodes);
}

bool outcome_has_losses(const struct outcome *outcome)
{
	AUTO_RANGESET struct rangeset nodes = {0};

	find_losses(outcome, &nodes);
	return nodes.count;
}

void outcome_exited(const struct outcome *outcome, struct rangeset *tasks)
{
	const struct tree_gather *exits = exits_of(outcome);
	AUTO_RANGESET struct rangeset lost = {0};

	for (size_t i = 0; i < exits->fact_count; i++)
		rangeset_add_set(tasks, &exits->facts[i].members);
	find_losses(outcome, &lost);
	layout_ranks_on(outcome->layout, &lost, tasks);
}

static int worse(int a, int b)
{
	return exit_code_of(b) > exit_code_of(a) ? b : a;
}

/* Returns whether any task has ended the step, and worsens *wait_status by all troubles. */
static bool find_aborts(const struct outcome *outcome, int *wait_status)
{
	const struct tree_gather *troubles = troubles_of(outcome);
	bool found = false;

	for (size_t i = 0; i < troubles->fact_count; i++) {
		AUTO_MESSAGE Yh__Trouble *trouble =
			message_unpack(&yh__trouble__descriptor, troubles->facts[i].key);

		if (trouble && trouble->fails)
			*wait_status = worse(*wait_status, FAILURE_STATUS);
		if (trouble && trouble->has_wait_status) {
			*wait_status = worse(*wait_status, (int)trouble->wait_status);
			found = true;
		}
	}
	return found;
}

bool outcome_is_fatal(const struct outcome *outcome)
{
	return outcome->own_fault || outcome->deserters.count || find_aborts(outcome, &(int){0}) ||
	       (!outcome->no_kill && outcome_has_losses(outcome));
}

void outcome_blame_fence(struct outcome *outcome, const struct rangeset *tasks)
{
	rangeset_add_set(&outcome->deserters, tasks);
}

void outcome_blame_self(struct outcome *outcome)
{
	outcome->own_fault = true;
}

int outcome_wait_status(const struct outcome *outcome)
{
	const struct tree_gather *exits = exits_of(outcome);
	bool fatal = outcome_is_fatal(outcome);
	bool whole = exits->complete && !outcome_has_losses(outcome) && !outcome->deserters.count &&
		     !outcome->own_fault;
	int status = whole ? 0 : FAILURE_STATUS;

	find_aborts(outcome, &status);
	for (size_t i = 0; i < exits->fact_count; i++) {
		AUTO_MESSAGE Yh__Outcome *end =
			message_unpack(&yh__outcome__descriptor, exits->facts[i].key);

		if (end && !(fatal && end->ended_by_step))
			status = worse(status, (int)end->wait_status);
	}
	return status;
}

/* "tasks 0-3" */
static char *name_tasks(const struct rangeset *tasks)
{
	AUTO_FREE char *ranks = rangeset_format(tasks);

	return xasprintf("task%s %s", rangeset_size(tasks) == 1 ? "" : "s", ranks);
}

static void tell(const struct outcome *outcome, const char *label, const struct rangeset *tasks,
		 const char *text)
{
	AUTO_RANGESET struct rangeset nodes = {0};

	layout_nodes_of(outcome->layout, tasks, &nodes);
	AUTO_FREE char *where = tree_format_nodes(outcome->tree, &nodes);
	AUTO_FREE char *who = name_tasks(tasks);

	sink_say(outcome->sink, label, "%s: %s: %s", where, who, text);
}

/* Says what a fact means and how grave it is, or returns false if it is not worth a line. */
typedef bool describer(const struct outcome *outcome, struct bytes key, const char **label,
		       struct error *text);

static bool describe_exit(const struct outcome *outcome, struct bytes key, const char **label,
			  struct error *text)
{
	AUTO_MESSAGE Yh__Outcome *end = message_unpack(&yh__outcome__descriptor, key);
	int status = end ? (int)end->wait_status : 0;

	if (!status || (end->ended_by_step && outcome_is_fatal(outcome)))
		return false;
	*label = "error: ";
	if (end->not_started)
		error_set(text, "%s", end->not_started);
	else if (WIFSIGNALED(status))
		error_set(text, "%s%s", strsignal(WTERMSIG(status)),
			  WCOREDUMP(status) ? " (core dumped)" : "");
	else
		error_set(text, "Exited with exit code %d", WEXITSTATUS(status));
	return true;
}

static bool describe_trouble(const struct outcome *outcome UNUSED, struct bytes key,
			     const char **label, struct error *text)
{
	AUTO_MESSAGE Yh__Trouble *trouble = message_unpack(&yh__trouble__descriptor, key);

	if (!trouble)
		return false;
	*label = trouble->has_wait_status || trouble->fails ? "error: " : "warning: ";
	error_set(text, "%s", trouble->text);
	return true;
}

/* Returns whether a gather has anything untold, and with `telling` tells it. */
static bool review(struct outcome *outcome, const struct tree_gather *gather, struct told *told,
		   describer *describe, bool telling)
{
	bool found = false;

	RESERVE(told->sets, told->capacity, gather->fact_count);
	while (told->count < gather->fact_count)
		told->sets[told->count++] = (struct rangeset){0};
	for (size_t i = 0; i < gather->fact_count; i++) {
		AUTO_RANGESET struct rangeset fresh = {0};
		const char *label;
		struct error text;

		if (!describe(outcome, gather->facts[i].key, &label, &text))
			continue;
		rangeset_add_set(&fresh, &gather->facts[i].members);
		rangeset_subtract(&fresh, &told->sets[i]);
		found |= fresh.count > 0;
		if (fresh.count && telling) {
			tell(outcome, label, &fresh, text.text);
			rangeset_add_set(&told->sets[i], &fresh);
		}
	}
	return found;
}

bool outcome_has_news(struct outcome *outcome)
{
	return review(outcome, exits_of(outcome), &outcome->exits, describe_exit, false) ||
	       review(outcome, troubles_of(outcome), &outcome->troubles, describe_trouble, false);
}

void outcome_tell_news(struct outcome *outcome)
{
	review(outcome, exits_of(outcome), &outcome->exits, describe_exit, true);
	review(outcome, troubles_of(outcome), &outcome->troubles, describe_trouble, true);
	if (outcome->deserters.count && !outcome->deserters_told)
		tell(outcome, "error: ", &outcome->deserters,
		     "exited while the others wait in a PMI fence, so the step cannot go on");
	outcome->deserters_told = outcome->deserters.count;
}

void outcome_tell_losses(struct outcome *outcome, const char *step, bool is_over)
{
	const struct tree_gather *lost = gather_of(outcome, TREE_LOST);
	AUTO_RANGESET struct rangeset named = {0};
	AUTO_BUFFER struct buffer causes = {0};

	for (size_t i = 0; i < lost->fact_count; i++) {
		AUTO_RANGESET struct rangeset nodes = {0};

		lost_for_cause(outcome, i, &nodes);
		rangeset_subtract(&nodes, &named);
		rangeset_subtract(&nodes, &outcome->losses_told);
		if (!nodes.count)
			continue;
		AUTO_FREE char *names = tree_format_nodes(outcome->tree, &nodes);

		buffer_printf(&causes, "%s%s: %s", named.count ? "; " : "", names,
			      (const char *)lost->facts[i].key.data);
		rangeset_add_set(&named, &nodes);
	}
	if (rangeset_add_set(&outcome->losses_told, &named))
		sink_say(outcome->sink, "error: ", "step %s %s %s", step,
			 is_over ? "failed on" : "goes on without", buffer_text(&causes));
}

static struct range all_ranks(const struct outcome *outcome)
{
	return (struct range){0, runs_sum(&layout_plan(outcome->layout)->tasks)};
}

void outcome_tell_stragglers(const struct outcome *outcome, const struct tree_gather *fence,
			     int64_t waited)
{
	AUTO_RANGESET struct rangeset missing = {0};
	struct error text;

	rangeset_add_range(&missing, all_ranks(outcome));
	for (size_t i = 0; i < fence->fact_count; i++)
		rangeset_subtract(&missing, &fence->facts[i].members);
	error_set(&text, "not yet in the PMI fence, where the others have waited for %lld s",
		  (long long)(waited / SECOND));
	if (missing.count)
		tell(outcome, "warning: ", &missing, text.text);
}

static void tell_state(struct sink *sink, const struct rangeset *tasks, struct rangeset *shown,
		       const char *state)
{
	AUTO_RANGESET struct rangeset fresh = {0};

	rangeset_add_set(&fresh, tasks);
	rangeset_subtract(&fresh, shown);
	if (!rangeset_add_set(shown, &fresh))
		return;
	AUTO_FREE char *who = name_tasks(&fresh);
	AUTO_FREE char *text = xasprintf("%s: %s", who, state);

	sink_answer(sink, text);
}

void outcome_tell_states(const struct outcome *outcome)
{
	static const char *const states[] = {"failed to start", "exited abnormally", "exited",
					     "running", "unknown"};
	enum { FAILED, ABNORMAL, EXITED, RUNNING, UNKNOWN };
	const struct tree_gather *exits = exits_of(outcome);
	const struct rangeset *started =
		&gather_of(outcome, YH__STEP_GATHER__GATHER_STARTED)->finished;
	struct rangeset tasks[ARRAY_SIZE(states)] = {0};
	AUTO_RANGESET struct rangeset shown = {0};

	for (size_t i = 0; i < exits->fact_count; i++) {
		AUTO_MESSAGE Yh__Outcome *end =
			message_unpack(&yh__outcome__descriptor, exits->facts[i].key);

		if (end)
			rangeset_add_set(&tasks[end->not_started   ? FAILED
						: end->wait_status ? ABNORMAL
								   : EXITED],
					 &exits->facts[i].members);
	}
	layout_ranks_on(outcome->layout, started, &tasks[RUNNING]);
	rangeset_add_range(&tasks[UNKNOWN], all_ranks(outcome));
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		tell_state(outcome->sink, &tasks[i], &shown, states[i]);
		rangeset_release(&tasks[i]);
	}
}

struct outcome *outcome_create(const struct tree *tree, const struct layout *layout,
			       struct sink *sink, bool no_kill)
{
	struct outcome *outcome = NEW(struct outcome);

	outcome->tree = tree;
	outcome->layout = layout;
	outcome->sink = sink;
	outcome->no_kill = no_kill;
	return outcome;
}
