/* The node's share of a step, and the facts that it reports about it. */
#include "node/supervisor/step.h"

#include <sys/wait.h>

#include "node/supervisor/context.h"
#include "wire/launch.h"
#include "wire/message.h"

struct step step_begin(const struct member_context *context, const Yh__Parcel__Handover *handover)
{
	return (struct step){
		.loop = context->loop,
		.credential = handover->credential,
		.setup = context->setup,
		.hides_devices = handover->hides_devices,
		.memory_limit = handover->memory_limit,
		.roll = context->roll,
		.plugins = context->plugins,
	};
}

/* yhd has checked the credential. */
bool step_learn(struct step *step, struct bytes launch)
{
	const Yh__Credential *credential = step->credential;
	AUTO(hostlist) nodes = NULL;

	step->launch = message_unpack(&yh__launch__descriptor, launch);
	step->layout = step->launch ? launch_layout(step->launch, credential) : NULL;
	if (!step->layout)
		return false;
	hostlist_parse(credential->nodes, &nodes, NULL);
	step->node = hostlist_find(nodes, step->setup->node);
	step->launch = launch_narrow((Yh__Launch *)step->launch, credential, step->node);
	step->cpus = runs_value(&layout_plan(step->layout)->cpus, step->node);
	step->task_count = runs_value(&layout_plan(step->layout)->tasks, step->node);
	step->ranks = layout_list_ranks(step->layout, step->node);
	step->fence = YH__STEP_GATHER__GATHER_FENCE;
	return true;
}

void step_release(struct step *step)
{
	strings_release(&step->pmix_variables);
	free(step->program);
	free(step->ranks);
	layout_destroy(step->layout);
	message_free((void *)step->launch);
}

static void contribute(const struct step *step, uint32_t gather, enum tree_pace pace,
		       const void *message, uint32_t member)
{
	AUTO_BUFFER struct buffer key = {0};

	if (!step->tree)
		return;
	if (message)
		message_pack(message, &key);
	tree_contribute_one(step->tree, gather, pace, buffer_bytes(&key), member);
}

void step_report(const struct step *step, uint32_t gather, enum tree_pace pace, const void *message,
		 uint32_t task)
{
	contribute(step, gather, pace, message, step->ranks[task]);
}

void step_warn(const struct step *step, uint32_t task, const char *text)
{
	Yh__Trouble trouble = YH__TROUBLE__INIT;

	trouble.text = (char *)text;
	if (step->warn)
		step->warn(step->warn_owner, text);
	step_report(step, YH__STEP_GATHER__GATHER_TROUBLE, TREE_URGENT, &trouble, task);
}

void step_abort(const struct step *step, uint32_t task, int wait_status, const char *text)
{
	Yh__Trouble trouble = YH__TROUBLE__INIT;

	trouble.text = (char *)text;
	MESSAGE_SET(&trouble, wait_status, wait_status);
	step_report(step, YH__STEP_GATHER__GATHER_TROUBLE, TREE_URGENT, &trouble, task);
}

void step_abort_as_asked(const struct step *step, uint32_t task, int exit_code, const char *message)
{
	int shown = exit_code && !(exit_code & 0xff) ? EXIT_FAILURE : exit_code & 0xff;
	struct error text;

	error_set(&text, "Aborted with exit code %d%s%s", exit_code, *message ? ": " : "", message);
	step_abort(step, task, W_EXITCODE(shown, 0), text.text);
}

void step_fail(void *step, const char *text)
{
	Yh__Trouble trouble = YH__TROUBLE__INIT;

	trouble.text = (char *)text;
	MESSAGE_SET(&trouble, fails, true);
	for (uint32_t task = 0; task < ((const struct step *)step)->task_count; task++)
		step_report(step, YH__STEP_GATHER__GATHER_TROUBLE, TREE_URGENT, &trouble, task);
}

void step_report_delay(const struct step *step, uint32_t node, Yh__Delay__Part part, int64_t delay)
{
	Yh__Delay message = YH__DELAY__INIT;
	int64_t unit = 1;

	if (!step->launch || !step->launch->timing)
		return;
	while (delay / unit >= 100)
		unit *= 10;
	message.part = part;
	message.microseconds = delay / unit * unit;
	contribute(step, YH__STEP_GATHER__GATHER_STARTED, TREE_PROMPT, &message, node);
}

enum tree_pace step_start_pace(const struct step *step)
{
	return step->launch->timing ? TREE_PROMPT : TREE_LAZY;
}
