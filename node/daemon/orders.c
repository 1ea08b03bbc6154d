/*
 * The controller's orders. Obeying one twice is harmless, so each opening makes a member of its
 * own, even when it is an ancestor's who has bypassed our parent.
 */
#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "fanout/tcp.h"
#include "fanout/tree.h"
#include "node/daemon/batch/scripts.h"
#include "node/daemon/file_system.h"
#include "node/daemon/images.h"
#include "node/daemon/life/health.h"
#include "node/daemon/life/jobs.h"
#include "node/daemon/life/stuck.h"
#include "node/daemon/life/vitals.h"
#include "node/daemon/usage/subtotal.h"
#include "wire/proto/order.pb-c.h"

struct order {
	struct list_item item;
	struct node *node;
	struct tree *tree;
	Yh__Order *message;
	Yh__LedgerEntry released;
	bool waiting;	       /* for that to be clear */
	struct reload *reload; /* that it waits for, or NULL */
	struct helper *helper; /* likewise */
	int64_t notable_delay;
	bool job_is_over;
	bool lacks_book; /* it is obeyed, and its answer waits for the new addresses */
};

static void report_about(struct order *order, uint32_t node, const Yh__Finding *finding)
{
	AUTO_BUFFER struct buffer key = {0};

	message_pack(finding, &key);
	tree_contribute_one(order->tree, YH__ORDER_GATHER__ORDER_DONE, TREE_PROMPT,
			    buffer_bytes(&key), node);
}

static void report(struct order *order, const Yh__Finding *finding)
{
	report_about(order, tree_own_node(order->tree), finding);
}

/* The job is not to conclude without its script's status, which a report might bring too late. */
static void report_script(struct order *order)
{
	const struct script *script = scripts_find(order->node, &order->released);
	Yh__Finding finding = YH__FINDING__INIT;

	if (!script || !script->end)
		return;
	finding.body_case = YH__FINDING__BODY_SCRIPT_END;
	finding.script_end = script->end;
	report(order, &finding);
}

static bool awaits_book(const struct order *order)
{
	return order->message->addresses_version != order->node->book_version &&
	       registration_is_under_way(order->node);
}

/* Facts with members are searched for, so one that only this node has goes without. */
static void report_vitals(struct order *order)
{
	struct utsname names;
	Yh__Platform platform = vitals_describe_platform(&names);
	Yh__Vitals vitals = vitals_measure(order->node);
	Yh__Finding finding = YH__FINDING__INIT;
	AUTO_BUFFER struct buffer key = {0};

	finding.body_case = YH__FINDING__BODY_PLATFORM;
	finding.platform = &platform;
	report(order, &finding);
	MESSAGE_SET(&vitals, place, tree_own_node(order->tree));
	finding.body_case = YH__FINDING__BODY_VITALS;
	finding.vitals = &vitals;
	message_pack(&finding, &key);
	tree_contribute(order->tree, YH__ORDER_GATHER__ORDER_DONE, TREE_PROMPT, buffer_bytes(&key),
			&(struct rangeset){0});
}

static void finish(struct order *order)
{
	if (order->waiting && !order->released.has_step)
		report_script(order);
	if (order->waiting && !order->released.has_step && enclosure_ran_out(&order->released)) {
		Yh__Finding finding = YH__FINDING__INIT;

		finding.body_case = YH__FINDING__BODY_OUT_OF_MEMORY;
		finding.out_of_memory = true;
		report(order, &finding);
	}
	order->waiting = false;
	/* The answer waits for new addresses: a launch for an added node may follow it. */
	order->lacks_book = awaits_book(order);
	if (!order->lacks_book)
		tree_finish(order->tree, YH__ORDER_GATHER__ORDER_DONE, TREE_PROMPT);
}

/* Returns whether the job's prolog and epilog are over. */
static bool wind_up_job(struct order *order)
{
	Yh__Finding finding = YH__FINDING__INIT;

	order->job_is_over =
		jobs_wind_up(order->node, &order->released, order->message->release, &finding);
	if (finding.body_case)
		report(order, &finding);
	return order->job_is_over;
}

void orders_review(struct node *node)
{
	LIST_FOR_EACH(struct order, order, &node->orders, item) {
		if (order->lacks_book)
			finish(order);
		if (!order->waiting || !steps_are_clear(node, &order->released))
			continue;
		if (!order->released.has_step && !wind_up_job(order))
			continue;
		meter_report_final(node->meter, &order->released, order->tree);
		finish(order);
	}
}

/* Only once its tree has ended, since the nodes beneath us answer through us. */
static void shut_down_if_told(const struct order *order)
{
	const Yh__Order *message = order->message;

	if (message && message->epoch >= order->node->gate.epoch &&
	    message->shut_down > order->node->started && !order->node->stopping) {
		log_info("the controller is shutting the cluster down");
		kill(getpid(), SIGTERM);
	}
}

static void on_ended(void *owner)
{
	struct order *order = owner;

	shut_down_if_told(order);
	list_remove(&order->node->orders, &order->item);
	reload_disown(order->reload);
	helper_disown(order->helper);
	if (order->job_is_over)
		jobs_forget(order->node, &order->released);
	message_free(order->message);
	tree_destroy(order->tree);
	free(order);
}

static Yh__LedgerEntry scope_of(const struct node *node, const Yh__Order__Release *release)
{
	Yh__LedgerEntry scope = YH__LEDGER_ENTRY__INIT;

	scope.issuer = gate_issuer(&node->gate);
	scope.job = release->job;
	scope.run = release->run;
	scope.has_step = release->has_step;
	scope.step = release->step;
	return scope;
}

static void sample(struct order *order, const Yh__Order__Release *subject)
{
	Yh__LedgerEntry scope = scope_of(order->node, subject);

	meter_report_sample(order->node->meter, &scope, order->message->with_pids, order->tree);
}

static void on_reporting(void *owner, const struct tree_gather *gather)
{
	struct order *order = owner;

	if (order->message && order->message->add_up)
		subtotal_add_up(order->tree, gather);
}

static void release(struct order *order, const Yh__Order__Release *release)
{
	Yh__LedgerEntry scope = scope_of(order->node, release);

	order->released = scope;
	order->waiting = true;
	if (release->farewell)
		scripts_bid_farewell(order->node, &scope, release->farewell);
	steps_revoke(order->node, &scope);
	stuck_watch(order->node, &scope);
	orders_review(order->node);
}

static void pass_signal(struct node *node, Yh__SignalOrder *signal)
{
	Yh__LedgerEntry scope = YH__LEDGER_ENTRY__INIT;

	scope.issuer = gate_issuer(&node->gate);
	scope.job = signal->job;
	scope.run = signal->run;
	scope.has_step = signal->has_step;
	scope.step = signal->step;
	steps_signal(node, &scope, signal);
}

/* To within an eighth, so that nodes share findings and a report stays short. */
static int64_t round_delay(int64_t delay)
{
	int64_t unit = 1;

	while (delay / unit >= 16)
		unit *= 2;
	return roundup(delay, unit);
}

static void on_answered(void *owner, uint32_t child, int64_t delay)
{
	struct order *order = owner;
	Yh__Finding finding = YH__FINDING__INIT;

	if (delay < order->notable_delay)
		return;
	finding.body_case = YH__FINDING__BODY_DELAY;
	finding.delay = round_delay(delay);
	report_about(order, child, &finding);
}

/* So that the controller holds the node against the configuration that it has now. */
static void register_if_outdated(const struct order *order)
{
	const Yh__Order *message = order->message;

	if (message->has_conf_digest && message->conf_digest != order->node->judged_under)
		registration_report(order->node);
}

static void on_reloaded(void *owner, const char *failure)
{
	struct order *order = owner;
	Yh__Finding finding = YH__FINDING__INIT;

	order->reload = NULL;
	register_if_outdated(order);
	finding.body_case = YH__FINDING__BODY_REFUSAL;
	finding.refusal = (char *)failure;
	if (failure)
		report(order, &finding);
	finish(order);
}

static void on_image_done(void *owner, bool has_failed, const char *text)
{
	struct order *order = owner;
	Yh__Finding finding = YH__FINDING__INIT;

	order->helper = NULL;
	finding.body_case = YH__FINDING__BODY_IMAGE_FAILURE;
	finding.image_failure = (char *)text;
	if (has_failed)
		report(order, &finding);
	finish(order);
}

static void on_file_system_done(void *owner, bool has_failed, const char *text)
{
	struct order *order = owner;
	Yh__FileSystemAnswers__Answer answer = YH__FILE_SYSTEM_ANSWERS__ANSWER__INIT;
	Yh__Finding finding = YH__FINDING__INIT;

	order->helper = NULL;
	answer.is_failure = has_failed;
	answer.text = (char *)text;
	finding.body_case = YH__FINDING__BODY_FILE_SYSTEM;
	finding.file_system = &answer;
	report(order, &finding);
	finish(order);
}

/* A ping that brings news of a missed reload does not wait for the file. */
static void reload_if_due(struct order *order, const Yh__Order *message)
{
	struct node *node = order->node;
	/* A controller that was restarted with other files has told nobody. */
	bool copy_is_stale = node->choices->conf_server && message->has_files_digest &&
			     message->files_digest != node->fetched_for;

	if (message->has_files_digest)
		node->fetched_for = message->files_digest;
	if (message->reload)
		order->reload = reload_start(node, on_reloaded, order);
	else if (message->reconfigured > node->reconfigured || copy_is_stale)
		reload_start(node, NULL, NULL);
	node->reconfigured = MAX(node->reconfigured, message->reconfigured);
}

static void on_started(void *owner, struct bytes payload)
{
	struct order *order = owner;
	struct node *node = order->node;
	const Yh__Order *message = order->message = message_unpack(&yh__order__descriptor, payload);

	if (!message || message->epoch < node->gate.epoch) {
		log_error("refused an order that is %s",
			  message ? "from a controller that was replaced" : "malformed");
		/* Or from one that was restored from a backup, which registering will show. */
		registration_request(node);
		on_ended(order);
		return;
	}
	node->gate.epoch = message->epoch;
	meter_hear_controller(node->meter);
	if (message->addresses_version != node->book_version)
		registration_request(node);
	order->notable_delay = message->has_notable_delay ? message->notable_delay : INT64_MAX;
	reload_if_due(order, message);
	if (!message->reload)
		register_if_outdated(order);
	if (message->with_vitals)
		report_vitals(order);
	if (message->check_health)
		health_check(node);
	if (message->signal)
		pass_signal(node, message->signal);
	if (message->sample)
		sample(order, message->sample);
	if (message->release)
		release(order, message->release);
	else if (message->image)
		order->helper = images_obey(node, message->image, on_image_done, order);
	else if (message->file_system)
		order->helper =
			file_system_obey(node, message->file_system, on_file_system_done, order);
	else if (!message->reload)
		finish(order);
}

static int dial(void *owner, const char *name, struct stream **stream)
{
	const struct order *order = owner;
	int result = tcp_dial(order->node->loop, order->node->addresses, name, stream);

	/* Children are called before the order is read, which may bring news of this one. */
	return result == -ENOENT && (!order->message || awaits_book(order)) ? -EAGAIN : result;
}

void orders_accept(struct node *node, const Yh__Opening *opening, struct stream *stream)
{
	static const struct tree_handlers handlers = {
		.dial = dial,
		.answered = on_answered,
		.started = on_started,
		.reporting = on_reporting,
		.ended = on_ended,
	};
	struct tree_setup setup = {
		.loop = node->loop,
		.key = opening_order_key(&node->gate.keys),
		.cipher = opening->cipher,
		.handlers = &handlers,
	};
	struct error error;

	if (opening_check(opening, &setup.key, &error) < 0) {
		/* The controller may have started afresh, with new keys. */
		log_error("refused an order: %s", error.text);
		registration_request(node);
		opening_refuse(stream, error.text, true);
		return;
	}
	struct order *order = setup.owner = NEW(struct order);

	order->node = node;
	order->tree = tree_create_member(&setup, opening, stream, node->settings.message_timeout);
	list_append(&node->orders, &order->item);
}

void orders_release(struct node *node)
{
	LIST_FOR_EACH(struct order, order, &node->orders, item)
		on_ended(order);
}
