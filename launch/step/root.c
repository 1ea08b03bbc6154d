/* Launches a step, and follows its gathers to the end. */
#include "launch/step/root.h"

#include <signal.h>
#include <stdio.h>

#include "launch/permit.h"
#include "launch/step/fence.h"
#include "launch/step/outcome.h"
#include "launch/step/source.h"
#include "launch/step/terminal.h"
#include "launch/step/timing.h"
#include "wire/launch.h"
#include "wire/message.h"
#include "wire/proto/step.pb-c.h"

/* How long a failure waits for others like it, to share their line. */
#define NEWS_PAUSE (500 * MILLISECOND)

struct root {
	struct root_context context;
	char name[32];
	struct runs tasks_per_node;
	struct tree *tree;
	struct source *source;
	struct outcome *outcome;
	struct timing *timing;
	uint32_t fence;	      /* the gather of the one that is next or under way */
	size_t repeated;      /* facts of GATHER_MODEX */
	int64_t fence_waited; /* when `stall` next fires */
	struct loop_timer news, deadline, stall, waiting;
	bool ending, concluded;
};

static int64_t patience(const struct root *root)
{
	return root->context.options->conf->message_timeout * SECOND;
}

static void conclude(struct root *root)
{
	root->concluded = true;
	terminal_restore();
	loop_timer_stop(root->context.loop, &root->stall);
	loop_timer_stop(root->context.loop, &root->waiting);
	loop_timer_stop(root->context.loop, &root->news);
	loop_timer_stop(root->context.loop, &root->deadline);
	if (root->source)
		source_stop(root->source);
	outcome_tell_news(root->outcome);
	outcome_tell_losses(root->outcome, root->name, true);
	if (outcome_has_losses(root->outcome))
		lease_note_lost_node(root->context.lease);
	timing_end_phase(root->timing, PHASE_EXIT);
	if (root->timing)
		timing_tell(root->timing, root->tree, root->name, root->context.sink);
	root->context.concluded(root->context.owner, outcome_wait_status(root->outcome));
}

static void on_deadline(void *owner)
{
	struct root *root = owner;
	const struct tree_gather *exits = tree_gather(root->tree, YH__STEP_GATHER__GATHER_EXITED);
	AUTO_RANGESET struct rangeset nodes = {0};

	if (sink_is_busy(root->context.sink)) { /* the exits are queued behind the output */
		loop_timer_start(root->context.loop, &root->deadline, patience(root), on_deadline,
				 root);
		return;
	}
	rangeset_add_range(&nodes, (struct range){0, runs_length(&root->tasks_per_node)});
	rangeset_subtract(&nodes, &exits->finished);
	AUTO_FREE char *names = tree_format_nodes(root->tree, &nodes);

	sink_say(root->context.sink, "error: ", "the tasks of step %s have not ended on %s",
		 root->name, names);
	conclude(root);
}

/* Long enough for the tree to name its silent nodes first, even one below another. */
static void await_end(struct root *root, int64_t grace)
{
	root->ending = true;
	tree_set_patience(root->tree, patience(root));
	loop_timer_start(root->context.loop, &root->deadline, grace + 3 * patience(root),
			 on_deadline, root);
}

static void send_command(struct root *root, const Yh__Command *message)
{
	AUTO_BUFFER struct buffer packed = {0};

	message_pack(message, &packed);
	tree_broadcast(root->tree, TREE_CONTROL, YH__STEP_TAG__TAG_COMMAND, buffer_bytes(&packed));
}

static void command(struct root *root, Yh__Command__BodyCase kind, int number)
{
	Yh__Command message = YH__COMMAND__INIT;

	message.body_case = kind;
	message.signal = number; /* which is `end` too */
	send_command(root, &message);
}

void root_resize(struct root *root)
{
	Yh__Launch__Window window = terminal_size();
	Yh__Command message = YH__COMMAND__INIT;

	message.body_case = YH__COMMAND__BODY_RESIZE;
	message.resize = &window;
	send_command(root, &message);
}

void root_signal(struct root *root, int number)
{
	command(root, YH__COMMAND__BODY_SIGNAL, number);
}

void root_end(struct root *root, int number)
{
	if (root->concluded)
		return;
	command(root, YH__COMMAND__BODY_END, number);
	await_end(root, 0);
}

void root_abandon(struct root *root)
{
	outcome_blame_self(root->outcome);
	root_end(root, SIGKILL);
}

void root_expect_end(struct root *root)
{
	if (!root->ending)
		await_end(root, root->context.options->conf->kill_wait * SECOND);
}

static void on_news(void *owner)
{
	struct root *root = owner;

	outcome_tell_news(root->outcome);
}

/* No task leaves a fence before all have come, so one that has exited never will. */
static void check_fence(struct root *root)
{
	AUTO_RANGESET struct rangeset exited = {0};

	if (root->ending || !tree_gather(root->tree, root->fence) ||
	    outcome_is_fatal(root->outcome))
		return;
	outcome_exited(root->outcome, &exited);
	outcome_blame_fence(root->outcome, &exited);
}

/* Ranks may be late for good reasons, so this only warns, and ever more rarely. */
static void on_stall(void *owner)
{
	struct root *root = owner;

	outcome_tell_stragglers(root->outcome, tree_gather(root->tree, root->fence),
				root->fence_waited);
	loop_timer_start(root->context.loop, &root->stall, root->fence_waited, on_stall, root);
	root->fence_waited *= 2;
}

static void on_waited(void *owner)
{
	struct root *root = owner;

	if (root->ending)
		return;
	sink_say(root->context.sink, "error: ", "the first task exited %u s ago: ending step %s",
		 root->context.options->step.wait, root->name);
	root_abandon(root);
}

/* --kill-on-bad-exit and --wait. */
static void take_exits(struct root *root, const struct tree_gather *exits)
{
	const struct step_options *options = &root->context.options->step;

	if (root->ending || !exits->fact_count)
		return;
	if (options->kill_on_bad_exit && outcome_has_failure(root->outcome))
		root_abandon(root);
	else if (options->wait && !loop_timer_is_active(&root->waiting))
		loop_timer_start(root->context.loop, &root->waiting, options->wait * SECOND,
				 on_waited, root);
}

static void take_fence(struct root *root, const struct tree_gather *fence)
{
	if (fence->id < root->fence) { /* said again, by an adopted node */
		tree_forget(root->tree, fence->id);
	} else if (rangeset_size(&fence->finished) == runs_length(&root->tasks_per_node)) {
		timing_end_phase(root->timing, PHASE_FIRST_FENCE);
		root->fence++;
		loop_timer_stop(root->context.loop, &root->stall);
		fence_release(root->tree, fence);
	} else if (fence->id == root->fence && !loop_timer_is_active(&root->stall)) {
		root->fence_waited = patience(root);
		loop_timer_start(root->context.loop, &root->stall, root->fence_waited, on_stall,
				 root);
	}
}

static void take_modex(struct root *root, const struct tree_gather *modex)
{
	while (root->repeated < modex->fact_count) {
		struct bytes note = modex->facts[root->repeated++].key;

		if (note.size <= TREE_RECORD_SIZE)
			tree_broadcast(root->tree, TREE_RESULTS, YH__STEP_TAG__TAG_MODEX, note);
	}
}

static void take_started(struct root *root)
{
	const struct conf *conf = root->context.options->conf;

	timing_end_phase(root->timing, PHASE_SPAWN);
	if (!root->ending)
		tree_set_patience(root->tree,
				  tree_long_patience(patience(root), conf->node_timeout * SECOND));
}

static void open_input(struct root *root)
{
	const struct routes *routes = &root->context.request->routes;

	if (route_is_on_tree(&routes->input))
		root->source = source_create(root->context.loop, root->tree, routes->input_fd);
}

static void on_program_sent(void *owner, bool failed)
{
	struct root *root = owner;

	if (failed)
		root_abandon(root);
	if (root->ending || outcome_is_fatal(root->outcome))
		return;
	tree_broadcast(root->tree, TREE_CONTROL, YH__BCAST_TAG__TAG_START, (struct bytes){0});
	open_input(root);
}

static void on_gathered(void *owner, const struct tree_gather *gather)
{
	struct root *root = owner;
	bool is_of_losses = gather->id == TREE_LOST; /* a fence is freed as it is taken */

	if (root->concluded)
		return;
	shipment_review(root->context.shipment);
	if (gather->complete && (gather->id == YH__STEP_GATHER__GATHER_EXITED ||
				 gather->id == YH__BCAST_GATHER__GATHER_WITHDRAWN)) {
		if (shipment_withdraw(root->context.shipment))
			conclude(root);
		return;
	}
	if (gather->id >= YH__STEP_GATHER__GATHER_FENCE)
		take_fence(root, gather);
	else if (gather->id == YH__STEP_GATHER__GATHER_REACHED && gather->complete)
		timing_end_phase(root->timing, PHASE_FAN_OUT);
	else if (gather->id == YH__STEP_GATHER__GATHER_STARTED && gather->complete)
		take_started(root);
	else if (gather->id == YH__STEP_GATHER__GATHER_EXITED)
		take_exits(root, gather);
	else if (gather->id == YH__STEP_GATHER__GATHER_MODEX)
		take_modex(root, gather);
	check_fence(root);
	if (!root->ending && outcome_is_fatal(root->outcome))
		root_end(root, SIGKILL);
	if (!root->ending && is_of_losses)
		outcome_tell_losses(root->outcome, root->name, false);
	if (!loop_timer_is_active(&root->news) && outcome_has_news(root->outcome))
		loop_timer_start(root->context.loop, &root->news, NEWS_PAUSE, on_news, root);
}

static void on_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct root *root = owner;

	sink_write(root->context.sink, tag == YH__STEP_TAG__TAG_STDOUT ? SINK_OUTPUT : SINK_ERROR,
		   bytes);
}

static void on_room(void *owner)
{
	struct root *root = owner;

	shipment_review(root->context.shipment);
	if (root->source)
		source_resume(root->source);
}

static void on_answered(void *owner, uint32_t node, int64_t delay)
{
	struct root *root = owner;

	timing_note_answer(root->timing, node, delay);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	struct root *root = owner;

	return directory_dial(root->context.directory, node, stream);
}

static void plant_tree(struct root *root)
{
	static const struct tree_handlers handlers = {
		.dial = dial,
		.record = on_record,
		.room = on_room,
		.answered = on_answered,
		.gathered = on_gathered,
	};
	const Yh__Granted__Step *step = root->context.granted->step;
	struct tree_setup setup = permit_setup(step, root->context.loop, &handlers, root);
	struct tree_plan plan = {
		.nodes = lease_credential(root->context.lease)->nodes,
		.shape = step->shape,
		.patience = patience(root),
		.transport = root->context.transport,
		.payload = buffer_bytes(&root->context.request->packed),
	};

	root->tree = tree_create_root(&setup, &plan);
	tree_expect(root->tree, YH__STEP_GATHER__GATHER_EXITED);
	if (root->context.shipment->offer)
		shipment_send(
			root->context.shipment,
			(struct strands_context){.setup = setup, .plan = plan, .tree = root->tree},
			root->context.sink, on_program_sent, root);
}

struct root *root_create(const struct root_context *context)
{
	const Yh__Credential *credential = lease_credential(context->lease);
	struct root *root = NEW(struct root);
	const struct routes *routes = &context->request->routes;

	root->context = *context;
	root->fence = YH__STEP_GATHER__GATHER_FENCE;
	root->tasks_per_node = layout_plan(context->request->layout)->tasks;
	snprintf(root->name, sizeof(root->name), "%u.%u", credential->id->job,
		 credential->id->step);
	if (context->options->step.id_fd)
		dprintf((int)context->options->step.id_fd, "%s\n", root->name);
	if (context->options->step.timing)
		root->timing =
			timing_create(context->options->began, runs_length(&root->tasks_per_node));
	timing_end_phase(root->timing, PHASE_ALLOCATE);
	plant_tree(root);
	root->outcome = outcome_create(root->tree, context->request->layout, context->sink,
				       context->options->terms.no_kill);
	sink_redirect(context->sink, routes->output_fd, routes->error_fd);
	if (context->options->step.pty)
		terminal_make_raw();
	if (!context->shipment->offer) /* which has the bulk lane to itself */
		open_input(root);
	return root;
}

const char *root_step_name(const struct root *root)
{
	return root->name;
}

void root_consume(struct root *root, size_t records)
{
	tree_consume(root->tree, records);
}

void root_tell_states(const struct root *root)
{
	outcome_tell_states(root->outcome);
}
