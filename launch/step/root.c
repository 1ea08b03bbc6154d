/* Launches a step, and follows its gathers to the end. */
#include "launch/step/root.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launch/step/fence.h"
#include "launch/step/outcome.h"
#include "launch/step/source.h"
#include "launch/step/timing.h"
#include "launch/variables.h"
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
	uint32_t fence; /* the gather of the one that is next or under way */
	struct loop_timer news, deadline;
	bool ending, concluded;
};

static int64_t patience(const struct root *root)
{
	return root->context.options->conf->message_timeout * SECOND;
}

static void conclude(struct root *root)
{
	root->concluded = true;
	loop_timer_stop(root->context.loop, &root->news);
	loop_timer_stop(root->context.loop, &root->deadline);
	if (root->source)
		source_stop(root->source);
	outcome_tell_news(root->outcome);
	outcome_tell_losses(root->outcome, root->name);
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

static void command(struct root *root, Yh__Command__BodyCase kind, int number)
{
	Yh__Command message = YH__COMMAND__INIT;
	AUTO_BUFFER struct buffer packed = {0};

	message.body_case = kind;
	message.signal = number; /* which is `end` too */
	message_pack(&message, &packed);
	tree_broadcast(root->tree, TREE_CONTROL, YH__STEP_TAG__TAG_COMMAND, buffer_bytes(&packed));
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

static void take_fence(struct root *root, const struct tree_gather *fence)
{
	if (fence->id < root->fence) { /* said again, by an adopted node */
		tree_forget(root->tree, fence->id);
	} else if (rangeset_size(&fence->finished) == runs_length(&root->tasks_per_node)) {
		timing_end_phase(root->timing, PHASE_FIRST_FENCE);
		root->fence++;
		fence_release(root->tree, fence);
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

static void on_gathered(void *owner, const struct tree_gather *gather)
{
	struct root *root = owner;

	if (root->concluded)
		return;
	if (gather->id == YH__STEP_GATHER__GATHER_EXITED && gather->complete) {
		conclude(root);
		return;
	}
	if (gather->id >= YH__STEP_GATHER__GATHER_FENCE)
		take_fence(root, gather);
	else if (gather->id == YH__STEP_GATHER__GATHER_REACHED && gather->complete)
		timing_end_phase(root->timing, PHASE_FAN_OUT);
	else if (gather->id == YH__STEP_GATHER__GATHER_STARTED && gather->complete)
		take_started(root);
	check_fence(root);
	if (!root->ending && outcome_is_fatal(root->outcome))
		root_end(root, SIGKILL);
	if (!loop_timer_is_active(&root->news) && outcome_has_news(root->outcome))
		loop_timer_start(root->context.loop, &root->news, NEWS_PAUSE, on_news, root);
}

static void on_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct root *root = owner;

	sink_write(root->context.sink,
		   tag == YH__STEP_TAG__TAG_STDOUT ? STDOUT_FILENO : STDERR_FILENO, bytes);
}

static void on_room(void *owner)
{
	struct root *root = owner;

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

static void pack_launch(const struct root_context *context, bool has_input, struct buffer *packed)
{
	const struct launch_options *options = context->options;
	Yh__Launch launch = YH__LAUNCH__INIT;
	struct variables variables = {0};

	variables_for_step(&variables, options, context->place, context->granted, context->lease);
	launch.arguments = options->arguments;
	while (options->arguments[launch.n_arguments])
		launch.n_arguments++;
	launch.environment = variables.items;
	launch.n_environment = variables.count;
	launch.directory = context->place->directory;
	launch.directory_was_chosen = options->directory != NULL;
	launch.umask = umask(0);
	umask(launch.umask);
	launch.input = has_input ? YH__LAUNCH__INPUT__ALL : YH__LAUNCH__INPUT__NONE;
	MESSAGE_SET(&launch, label, options->label);
	MESSAGE_SET(&launch, prompts, has_input && !options->label && isatty(STDIN_FILENO));
	MESSAGE_SET(&launch, timing, options->timing);
	message_pack(&launch, packed);
	variables_release(&variables);
}

static void plant_tree(struct root *root, bool has_input)
{
	static const struct tree_handlers handlers = {
		.dial = dial,
		.record = on_record,
		.room = on_room,
		.answered = on_answered,
		.gathered = on_gathered,
	};
	const Yh__Granted__Step *step = root->context.granted->step;
	struct tree_setup setup = {
		.loop = root->context.loop,
		.cipher = step->cipher,
		.credential = step->credential,
		.handlers = &handlers,
		.owner = root,
	};
	AUTO_BUFFER struct buffer launch = {0};

	key_from_field(&setup.key, step->key);
	pack_launch(&root->context, has_input, &launch);
	root->tree = tree_create_root(&setup, lease_credential(root->context.lease)->nodes,
				      step->tree_width, patience(root), buffer_bytes(&launch));
	tree_expect(root->tree, YH__STEP_GATHER__GATHER_EXITED);
}

struct root *root_create(const struct root_context *context)
{
	const Yh__Credential *credential = lease_credential(context->lease);
	struct root *root = NEW(struct root);
	bool has_input = source_is_wanted();

	root->context = *context;
	root->fence = YH__STEP_GATHER__GATHER_FENCE;
	root->tasks_per_node =
		runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);
	snprintf(root->name, sizeof(root->name), "%u.%u", credential->id->job,
		 credential->id->step);
	if (context->options->timing)
		root->timing =
			timing_create(context->options->began, runs_length(&root->tasks_per_node));
	timing_end_phase(root->timing, PHASE_ALLOCATE);
	plant_tree(root, has_input);
	root->outcome = outcome_create(root->tree, &root->tasks_per_node, context->sink);
	if (has_input)
		root->source = source_create(context->loop, root->tree);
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
