/* Joins the tasks, their I/O and their PMI to each other, and tells the tree how they fare. */
#include "node/supervisor/crew.h"

#include <string.h>
#include <sys/wait.h>

#include "node/supervisor/mpi/pmix.h"
#include "node/supervisor/mpi/wireup.h"
#include "node/supervisor/stdio/watchers.h"

/* Between looks at whether the whole subtree has started. */
#define RELAX_PAUSE (500 * MILLISECOND)

static int connect_task(void *owner, uint32_t task, struct task_fds *fds, struct error *error)
{
	struct crew *crew = owner;
	int result = plumbing_connect(&crew->plumbing, task, fds, error);

	if (result < 0 || crew->step->launch->without_pmi)
		return result;
	fds->pmi = wireup_connect(crew->wireup, task);
	return fds->pmi < 0
		       ? FAIL(error, -fds->pmi, "cannot make a socket: %s", strerror(-fds->pmi))
		       : 0;
}

/* A launch must fail promptly, but a long job should outlast a node's passing stall. */
static void relax(void *owner)
{
	struct crew *crew = owner;
	struct step *step = crew->step;

	if (tree_gather(step->tree, YH__STEP_GATHER__GATHER_STARTED)->complete)
		tree_set_patience(step->tree, crew->context->setup->long_patience);
	else
		loop_timer_start(step->loop, &crew->relaxing, RELAX_PAUSE, relax, crew);
}

static void on_tasks_started(void *owner)
{
	struct crew *crew = owner;
	struct step *step = crew->step;

	if (!step->tree)
		return;
	step_report_delay(step, step->node, YH__DELAY__PART__SPAWN,
			  loop_now(step->loop) - crew->began);
	tree_finish(step->tree, YH__STEP_GATHER__GATHER_STARTED, step_start_pace(step));
	if (!crew->ending)
		loop_timer_start(step->loop, &crew->relaxing, RELAX_PAUSE, relax, crew);
}

static void on_tasks_settled(void *owner)
{
	struct crew *crew = owner;

	crew->settled = true;
	crew->context->changed(crew->context->owner);
}

static void on_task_exited(void *owner, uint32_t task, const Yh__Outcome *outcome)
{
	struct crew *crew = owner;
	struct step *step = crew->step;
	int status = (int)outcome->wait_status;

	if (!step->tree)
		return;
	oom_check(crew->context->oom);
	input_disconnect(crew->plumbing.input, task);
	bool unfinished = wireup_disconnect(crew->wireup, task);

	unfinished |= pmix_disconnect(crew->pmix, task);
	if (unfinished && !outcome->ended_by_step)
		step_abort(step, task, status ? status : W_EXITCODE(EXIT_FAILURE, 0),
			   "left without finalising MPI, so the step cannot go on");
	step_report(step, YH__STEP_GATHER__GATHER_EXITED, TREE_ORDERED, outcome, task);
}

static void on_tasks_cleared(void *owner)
{
	struct crew *crew = owner;

	crew->cleared = true;
	oom_check(crew->context->oom);
	pmix_clear(crew->pmix);
	if (crew->plumbing.output)
		output_finish(crew->plumbing.output);
	crew->context->changed(crew->context->owner);
}

static pid_t find_server(void *owner)
{
	const struct crew *crew = owner;

	return pmix_process(crew->pmix);
}

static void on_output_drained(void *owner)
{
	struct crew *crew = owner;

	watchers_finish(crew->step->watchers);
	tree_finish(crew->step->tree, YH__STEP_GATHER__GATHER_EXITED, TREE_ORDERED);
}

void crew_prepare(struct crew *crew, const struct member_context *context, struct step *step,
		  int64_t began)
{
	static const struct tasks_handlers handlers = {
		.connect = connect_task,
		.started = on_tasks_started,
		.settled = on_tasks_settled,
		.exited = on_task_exited,
		.cleared = on_tasks_cleared,
		.server = find_server,
	};

	crew->context = context;
	crew->step = step;
	crew->began = began;
	oom_watch(context->oom, step_fail, step);
	plumbing_init(&crew->plumbing, step, on_output_drained, crew);
	crew->wireup = wireup_create(step);
	crew->pmix =
		pmix_create(step, context->door, context->cgroup->tasks, &step->pmix_variables);
	crew->tasks = tasks_create(step, context->cgroup, &handlers, crew);
}

static void learn(struct crew *crew, struct bytes pieces, bool last)
{
	if (last)
		tree_forget(crew->step->tree, crew->step->fence++);
	if (!pmix_learn(crew->pmix, pieces, last))
		wireup_learn(crew->wireup, pieces, last);
}

bool crew_take_record(struct crew *crew, uint32_t tag, struct bytes bytes)
{
	if (tag == YH__STEP_TAG__TAG_STDIN)
		input_feed(crew->plumbing.input, bytes);
	else if (tag == YH__STEP_TAG__TAG_FENCE_DATA || tag == YH__STEP_TAG__TAG_FENCE_END)
		learn(crew, bytes, tag == YH__STEP_TAG__TAG_FENCE_END);
	else if (tag == YH__STEP_TAG__TAG_MODEX)
		pmix_overhear(crew->pmix, bytes);
	else
		return false;
	return true;
}

void crew_end(struct crew *crew, int number, int64_t grace)
{
	if (!crew->tasks)
		return;
	crew->ending = true;
	loop_timer_stop(crew->step->loop, &crew->relaxing);
	pmix_expect_end(crew->pmix);
	tasks_end(crew->tasks, number, grace);
}

void crew_leave_tree(struct crew *crew)
{
	plumbing_release(&crew->plumbing);
	wireup_destroy(TAKE(crew->wireup));
	pmix_stop(crew->pmix);
}

void crew_release(struct crew *crew)
{
	tasks_destroy(crew->tasks);
	pmix_destroy(crew->pmix);
}
