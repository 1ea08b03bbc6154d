/* Joins the tree on one side to the tasks, their I/O and their PMI on the other. */
#include "node/supervisor/member.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "fanout/tcp.h"
#include "node/supervisor/bcast/receiver.h"
#include "node/supervisor/mpi/pmix.h"
#include "node/supervisor/mpi/wireup.h"
#include "node/supervisor/stdio/plumbing.h"
#include "node/supervisor/stdio/watchers.h"
#include "node/supervisor/tasks.h"
#include "node/supervisor/tokens.h"
#include "wire/message.h"

/* Between the signal of a Command's `end`, and SIGKILL. */
#define END_GRACE (2 * SECOND)
/* Between looks at whether the whole subtree has started. */
#define RELAX_PAUSE (500 * MILLISECOND)

struct member {
	struct member_context context;
	struct tree_setup setup;
	struct step step;
	int64_t began;
	struct tasks *tasks; /* NULL before the launch request, and in a broadcast */
	struct pmix *pmix;
	Yh__Offer *offer; /* a broadcast's */
	/* These three go with the tree. */
	struct receiver *receiver;
	struct plumbing plumbing;
	struct wireup *wireup;
	struct loop_timer relaxing;
	struct tokens signals; /* that the controller has ordered */
	bool settled, cleared, terminated;
	bool awaits_leave; /* yhd's, after the job's prolog */
	char *refusal;	   /* that came in its place, or NULL */
};

struct member_status member_status(const struct member *member)
{
	bool idle = !member->tasks || member->cleared;

	return (struct member_status){
		.settled = member->settled,
		.clear = idle && member->terminated,
		.done = idle && !member->step.tree && watchers_are_gone(member->step.watchers),
	};
}

static void tell_owner(struct member *member)
{
	member->context.changed(member->context.owner);
}

static int connect_task(void *owner, uint32_t task, struct task_fds *fds, struct error *error)
{
	struct member *member = owner;
	int result = plumbing_connect(&member->plumbing, task, fds, error);

	if (result < 0 || member->step.launch->without_pmi)
		return result;
	fds->pmi = wireup_connect(member->wireup, task);
	return fds->pmi < 0
		       ? FAIL(error, -fds->pmi, "cannot make a socket: %s", strerror(-fds->pmi))
		       : 0;
}

/* A launch must fail promptly, but a long job should outlast a node's passing stall. */
static void relax(void *owner)
{
	struct member *member = owner;
	struct step *step = &member->step;

	if (tree_gather(step->tree, YH__STEP_GATHER__GATHER_STARTED)->complete)
		tree_set_patience(step->tree, member->context.setup->long_patience);
	else
		loop_timer_start(step->loop, &member->relaxing, RELAX_PAUSE, relax, member);
}

static void on_tasks_started(void *owner)
{
	struct member *member = owner;
	struct step *step = &member->step;

	if (!step->tree)
		return;
	step_report_delay(step, step->node, YH__DELAY__PART__SPAWN,
			  loop_now(step->loop) - member->began);
	tree_finish(step->tree, YH__STEP_GATHER__GATHER_STARTED, step_start_pace(step));
	if (!member->terminated)
		loop_timer_start(step->loop, &member->relaxing, RELAX_PAUSE, relax, member);
}

static void on_tasks_settled(void *owner)
{
	struct member *member = owner;

	member->settled = true;
	tell_owner(member);
}

static void on_task_exited(void *owner, uint32_t task, const Yh__Outcome *outcome)
{
	struct member *member = owner;
	struct step *step = &member->step;
	int status = (int)outcome->wait_status;

	if (!step->tree)
		return;
	oom_check(member->context.oom);
	input_disconnect(member->plumbing.input, task);
	bool unfinished = wireup_disconnect(member->wireup, task);

	unfinished |= pmix_disconnect(member->pmix, task);
	if (unfinished && !outcome->ended_by_step)
		step_abort(step, task, status ? status : W_EXITCODE(EXIT_FAILURE, 0),
			   "left without finalising MPI, so the step cannot go on");
	step_report(step, YH__STEP_GATHER__GATHER_EXITED, TREE_ORDERED, outcome, task);
}

static void on_tasks_cleared(void *owner)
{
	struct member *member = owner;

	member->cleared = true;
	oom_check(member->context.oom);
	pmix_clear(member->pmix);
	if (member->plumbing.output)
		output_finish(member->plumbing.output);
	tell_owner(member);
}

static void on_output_drained(void *owner)
{
	struct member *member = owner;

	watchers_finish(member->step.watchers);
	tree_finish(member->step.tree, YH__STEP_GATHER__GATHER_EXITED, TREE_ORDERED);
}

static void end_tasks(struct member *member, int number, int64_t grace)
{
	loop_timer_stop(member->step.loop, &member->relaxing);
	pmix_expect_end(member->pmix);
	if (member->step.tree)
		tree_set_patience(member->step.tree, member->context.setup->patience);
	if (member->receiver)
		receiver_give_up(member->receiver, member->tasks ? NULL : "the job has ended");
	if (member->tasks)
		tasks_end(member->tasks, number, grace);
}

static void on_tree_ended(void *owner)
{
	struct member *member = owner;

	watchers_finish(member->step.watchers);
	receiver_destroy(TAKE(member->receiver));
	plumbing_release(&member->plumbing);
	wireup_destroy(TAKE(member->wireup));
	pmix_stop(member->pmix);
	tree_destroy(TAKE(member->step.tree));
	end_tasks(member, SIGKILL, 0);
	tell_owner(member);
}

static void on_program_everywhere(void *owner, const char *path)
{
	struct member *member = owner;

	member->step.program = xstrdup(path);
	tasks_start(member->tasks);
}

static void receive(struct member *member, const Yh__Offer *offer)
{
	member->receiver = receiver_create(&(struct receiver_context){
		.setup = member->setup,
		.tree = member->step.tree,
		.offer = offer,
		.credential = member->step.credential,
		.node = member->context.setup,
		.addresses = member->context.addresses,
		.start = member->step.launch ? on_program_everywhere : NULL,
		.owner = member,
	});
}

static void refuse(struct member *member)
{
	if (member->receiver)
		receiver_give_up(member->receiver, member->tasks ? NULL : member->refusal);
	for (uint32_t task = 0; member->tasks && task < member->step.task_count; task++)
		step_abort(&member->step, task, W_EXITCODE(EXIT_FAILURE, 0), member->refusal);
	end_tasks(member, SIGKILL, 0);
}

/* It takes both the request and yhd's leave, which come in either order. */
static void proceed(struct member *member)
{
	if (member->awaits_leave || !member->step.tree || (!member->receiver && !member->tasks))
		return;
	if (member->refusal)
		refuse(member);
	else if (member->receiver)
		receiver_start(member->receiver);
	else
		tasks_start(member->tasks);
}

static void on_offer(void *owner, struct bytes payload)
{
	struct member *member = owner;

	member->offer = message_unpack(&yh__offer__descriptor, payload);
	if (member->terminated) {
		on_tree_ended(member);
		return;
	}
	receive(member, member->offer);
	proceed(member);
}

static void on_broadcast_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct member *member = owner;

	receiver_take(member->receiver, tag, bytes);
}

static void on_launch(void *owner, struct bytes payload)
{
	static const struct tasks_handlers handlers = {
		.connect = connect_task,
		.started = on_tasks_started,
		.settled = on_tasks_settled,
		.exited = on_task_exited,
		.cleared = on_tasks_cleared,
	};
	struct member *member = owner;
	struct step *step = &member->step;

	member->began = loop_now(step->loop);
	if (!step_learn(step, payload) || member->terminated) {
		on_tree_ended(member);
		return;
	}
	if (step->launch->timing)
		tree_finish(step->tree, YH__STEP_GATHER__GATHER_REACHED, TREE_PROMPT);
	oom_watch(member->context.oom, step_fail, step);
	plumbing_init(&member->plumbing, step, on_output_drained, member);
	member->wireup = wireup_create(step);
	member->pmix = pmix_create(step, member->context.door, member->context.cgroup->tasks,
				   &step->pmix_variables);
	member->tasks = tasks_create(step, member->context.cgroup, &handlers, member);
	if (step->launch->program)
		receive(member, step->launch->program);
	proceed(member);
}

static void obey(struct member *member, struct bytes bytes)
{
	AUTO_MESSAGE Yh__Command *command = message_unpack(&yh__command__descriptor, bytes);

	if (command && command->body_case == YH__COMMAND__BODY_SIGNAL)
		tasks_signal(member->tasks, (int)command->signal);
	else if (command && command->body_case == YH__COMMAND__BODY_END)
		end_tasks(member, (int)command->end, END_GRACE);
	else if (command && command->body_case == YH__COMMAND__BODY_RESIZE)
		plumbing_resize(&member->plumbing, command->resize);
}

static void learn(struct member *member, struct bytes pieces, bool last)
{
	if (last)
		tree_forget(member->step.tree, member->step.fence++);
	if (!pmix_learn(member->pmix, pieces, last))
		wireup_learn(member->wireup, pieces, last);
}

static void on_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct member *member = owner;

	if (tag == YH__STEP_TAG__TAG_STDIN)
		input_feed(member->plumbing.input, bytes);
	else if (tag == YH__STEP_TAG__TAG_FENCE_DATA || tag == YH__STEP_TAG__TAG_FENCE_END)
		learn(member, bytes, tag == YH__STEP_TAG__TAG_FENCE_END);
	else if (tag == YH__STEP_TAG__TAG_MODEX)
		pmix_overhear(member->pmix, bytes);
	else if (tag == YH__STEP_TAG__TAG_COMMAND)
		obey(member, bytes);
	else if (member->receiver)
		receiver_take(member->receiver, tag, bytes);
}

static void on_room(void *owner)
{
	struct member *member = owner;

	output_resume(member->plumbing.output);
}

static void on_answered(void *owner, uint32_t node, int64_t delay)
{
	struct member *member = owner;

	step_report_delay(&member->step, node, YH__DELAY__PART__ANSWER, delay);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	struct member *member = owner;

	return tcp_dial(member->step.loop, member->context.addresses, node, stream);
}

struct member *member_create(const struct member_context *context,
			     const Yh__Parcel__Handover *handover, struct stream *parent)
{
	static const struct tree_handlers for_step = {
		.dial = dial,
		.record = on_record,
		.room = on_room,
		.answered = on_answered,
		.started = on_launch,
		.ended = on_tree_ended,
	};
	static const struct tree_handlers for_broadcast = {
		.dial = dial,
		.record = on_broadcast_record,
		.started = on_offer,
		.ended = on_tree_ended,
	};
	bool is_broadcast = handover->credential->purpose == YH__CREDENTIAL__PURPOSE__BROADCAST;
	struct member *member = NEW(struct member);

	member->setup = (struct tree_setup){
		.loop = context->loop,
		.cipher = handover->opening->cipher,
		.credential = handover->opening->credential,
		.handlers = is_broadcast ? &for_broadcast : &for_step,
		.owner = member,
	};
	key_from_field(&member->setup.key, handover->key);
	member->context = *context;
	member->awaits_leave = handover->awaits_leave;
	member->step = (struct step){
		.loop = context->loop,
		.credential = handover->credential,
		.setup = context->setup,
		.hides_devices = handover->hides_devices,
		.roll = context->roll,
	};
	member->step.watchers = watchers_create(&member->step, context->addresses, context->changed,
						context->owner);
	member->step.tree = tree_create_member(&member->setup, handover->opening, parent,
					       context->setup->patience);
	return member;
}

void member_destroy(struct member *member)
{
	if (!member)
		return;
	tasks_destroy(member->tasks);
	pmix_destroy(member->pmix);
	watchers_destroy(member->step.watchers);
	step_release(&member->step);
	message_free(member->offer);
	tokens_release(&member->signals);
	free(member->refusal);
	free(member);
}

void member_offer_link(struct member *member, const Yh__Parcel__Handover *handover,
		       struct stream *parent)
{
	if (handover->credential->purpose == YH__CREDENTIAL__PURPOSE__ATTACH)
		watchers_admit(member->step.watchers, handover, parent);
	else if (handover->opening->strand && member->receiver)
		receiver_join(member->receiver, handover->opening, parent);
	else if (!handover->opening->strand && member->step.tree)
		tree_offer_parent(member->step.tree, handover->opening, parent);
	else
		stream_close(parent);
}

void member_take_leave(struct member *member, const Yh__Parcel__Leave *leave)
{
	if (!member->awaits_leave)
		return;
	member->awaits_leave = false;
	member->refusal = xstrdup(leave->refusal);
	proceed(member);
}

void member_terminate(struct member *member)
{
	if (member->terminated)
		return;
	member->terminated = true;
	end_tasks(member, SIGTERM, member->context.setup->kill_wait);
	tell_owner(member);
}

void member_signal(struct member *member, const Yh__SignalOrder *order)
{
	if (member->tasks && tokens_admit(&member->signals, field_bytes(order->token)))
		tasks_signal(member->tasks, (int)order->number);
}

void member_kill(struct member *member)
{
	on_tree_ended(member);
}

void member_reap(struct member *member)
{
	if (member->tasks)
		tasks_reap(member->tasks);
}
