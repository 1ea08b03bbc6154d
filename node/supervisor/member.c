/* Joins the tree and yhd on one side to the tasks, or a broadcast's receiver, on the other. */
#include "node/supervisor/member.h"

#include <signal.h>
#include <sys/wait.h>

#include "fanout/tcp.h"
#include "node/supervisor/bcast/receiver.h"
#include "node/supervisor/crew.h"
#include "node/supervisor/stdio/watchers.h"
#include "node/supervisor/tokens.h"
#include "wire/message.h"

/* Between the signal of a Command's `end`, and SIGKILL. */
#define END_GRACE (2 * SECOND)

struct member {
	struct member_context context;
	struct tree_setup setup;
	struct step step;
	struct crew crew;	   /* without tasks before the launch request, and in a broadcast */
	Yh__Offer *offer;	   /* a broadcast's */
	struct receiver *receiver; /* goes with the tree */
	struct tokens signals;	   /* that the controller has ordered */
	bool terminated;
	bool awaits_leave; /* yhd's, after the job's prolog */
	char *refusal;	   /* that came in its place, or NULL */
};

struct member_status member_status(const struct member *member)
{
	bool idle = !member->crew.tasks || member->crew.cleared;

	return (struct member_status){
		.settled = member->crew.settled,
		.clear = idle && member->terminated,
		.done = idle && !member->step.tree && watchers_are_gone(member->step.watchers),
	};
}

static void tell_owner(struct member *member)
{
	member->context.changed(member->context.owner);
}

static void end_tasks(struct member *member, int number, int64_t grace)
{
	if (member->step.tree)
		tree_set_patience(member->step.tree, member->context.setup->patience);
	if (member->receiver)
		receiver_give_up(member->receiver, member->crew.tasks ? NULL : "the job has ended");
	crew_end(&member->crew, number, grace);
}

static void on_tree_ended(void *owner)
{
	struct member *member = owner;

	watchers_finish(member->step.watchers);
	receiver_destroy(TAKE(member->receiver));
	crew_leave_tree(&member->crew);
	tree_destroy(TAKE(member->step.tree));
	end_tasks(member, SIGKILL, 0);
	tell_owner(member);
}

static void on_program_everywhere(void *owner, const char *path)
{
	struct member *member = owner;

	member->step.program = xstrdup(path);
	tasks_start(member->crew.tasks);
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
		receiver_give_up(member->receiver, member->crew.tasks ? NULL : member->refusal);
	for (uint32_t task = 0; member->crew.tasks && task < member->step.task_count; task++)
		step_abort(&member->step, task, W_EXITCODE(EXIT_FAILURE, 0), member->refusal);
	end_tasks(member, SIGKILL, 0);
}

/* It takes both the request and yhd's leave, which come in either order. */
static void proceed(struct member *member)
{
	if (member->awaits_leave || !member->step.tree ||
	    (!member->receiver && !member->crew.tasks))
		return;
	if (member->refusal)
		refuse(member);
	else if (member->receiver)
		receiver_start(member->receiver);
	else
		tasks_start(member->crew.tasks);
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
	struct member *member = owner;
	struct step *step = &member->step;
	int64_t began = loop_now(step->loop);

	if (!step_learn(step, payload) || member->terminated) {
		on_tree_ended(member);
		return;
	}
	if (step->launch->timing)
		tree_finish(step->tree, YH__STEP_GATHER__GATHER_REACHED, TREE_PROMPT);
	crew_prepare(&member->crew, &member->context, step, began);
	if (step->launch->program)
		receive(member, step->launch->program);
	proceed(member);
}

static void obey(struct member *member, struct bytes bytes)
{
	AUTO_MESSAGE Yh__Command *command = message_unpack(&yh__command__descriptor, bytes);

	if (command && command->body_case == YH__COMMAND__BODY_SIGNAL)
		tasks_signal(member->crew.tasks, (int)command->signal);
	else if (command && command->body_case == YH__COMMAND__BODY_END)
		end_tasks(member, (int)command->end, END_GRACE);
	else if (command && command->body_case == YH__COMMAND__BODY_RESIZE)
		plumbing_resize(&member->crew.plumbing, command->resize);
}

static void on_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct member *member = owner;

	if (tag == YH__STEP_TAG__TAG_COMMAND)
		obey(member, bytes);
	else if (!crew_take_record(&member->crew, tag, bytes) && member->receiver)
		receiver_take(member->receiver, tag, bytes);
}

static void on_room(void *owner)
{
	struct member *member = owner;

	output_resume(member->crew.plumbing.output);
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
	member->step = step_begin(context, handover);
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
	crew_release(&member->crew);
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
	if (member->crew.tasks && order->switches)
		tasks_switch(member->crew.tasks, order->switches);
	else if (member->crew.tasks && tokens_admit(&member->signals, field_bytes(order->token)))
		tasks_signal(member->crew.tasks, (int)order->number);
}

void member_kill(struct member *member)
{
	on_tree_ended(member);
}

void member_reap(struct member *member)
{
	if (member->crew.tasks)
		tasks_reap(member->crew.tasks);
}
