/* Registering with the controller, which gives the node its keys and its address book. */
#include <string.h>

#include "base/log.h"
#include "node/daemon/batch/reports.h"
#include "node/daemon/batch/scripts.h"
#include "node/daemon/life/health.h"
#include "node/daemon/life/jobs.h"
#include "node/daemon/life/stuck.h"
#include "node/daemon/life/vitals.h"

#define FIRST_PAUSE (500 * MILLISECOND)
#define LONGEST_PAUSE (15 * SECOND)
/* Anyone can prompt a registration with a bad order, but no more often than this. */
#define SHORTEST_INTERVAL SECOND

static int take_keys(struct node *node, const Yh__Registered *registered)
{
	struct addresses *addresses = addresses_create();
	struct cluster_keys keys;

	if (key_from_field(&keys.cluster, registered->cluster_key) < 0 ||
	    registered->public_key.len != PUBLIC_KEY_SIZE ||
	    addresses_learn(addresses, registered->addresses) < 0) {
		addresses_destroy(addresses);
		return -EBADMSG;
	}
	memcpy(keys.public, registered->public_key.data, PUBLIC_KEY_SIZE);
	bool is_new = memcmp(keys.public, node->gate.keys.public, PUBLIC_KEY_SIZE) != 0;

	node->gate.keys = keys;
	node->gate.epoch = registered->epoch;
	addresses_destroy(node->addresses);
	node->addresses = addresses;
	if (!node->book || node->book_version != registered->addresses_version)
		steps_renew_spare(node);
	message_free(node->book);
	node->book = message_copy(registered->addresses);
	node->book_version = registered->addresses_version;
	if (is_new)
		enclosure_survey(node, false, NULL);
	return 0;
}

/* A controller with new keys knows none of the old one's steps, even where their ids coincide. */
static void end_unknown_steps(struct node *node, const Yh__Registered *registered)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		bool unknown = slot->step.issuer != gate_issuer(&node->gate);
		Yh__LedgerEntry scope = slot->step;

		for (size_t i = 0; i < registered->n_unknown_steps; i++)
			unknown |= ledger_entry_covers(&scope, scope.issuer,
						       registered->unknown_steps[i]);
		if (!scope.has_step || !unknown || slot->ending)
			continue;
		log_info("ending step %u.%u, which the controller does not know", scope.job,
			 scope.step);
		scope.has_slot = scope.has_pid = false;
		steps_revoke(node, &scope);
		stuck_watch(node, &scope);
	}
}

static void register_now(void *owner);

static void try_later(struct node *node, const char *cause, bool refused)
{
	if (strcmp(cause, node->registration_failure.text) != 0)
		log_error("cannot register, and will keep trying: %s", cause);
	error_set(&node->registration_failure, "%s", cause);
	node->registration_refused = refused;
	node->registration_pause =
		MIN(MAX(2 * node->registration_pause, FIRST_PAUSE), LONGEST_PAUSE);
	loop_timer_start(node->loop, &node->registration_timer, node->registration_pause,
			 register_now, node);
	node->steps_changed(node);
}

static void on_answer(void *owner, const Yh__Reply *reply)
{
	struct node *node = owner;

	rpc_client_destroy(TAKE(node->controller));
	if (reply->body_case == YH__REPLY__BODY_FAILURE) {
		try_later(node, reply->failure->text, reply->failure->code != ETIMEDOUT);
		return;
	}
	if (reply->body_case != YH__REPLY__BODY_REGISTERED ||
	    take_keys(node, reply->registered) < 0) {
		try_later(node, "the controller's answer is malformed", true);
		return;
	}
	log_info("registered with the controller");
	node->registered_at = loop_now(node->loop);
	node->registration_pause = 0;
	node->registration_failure.text[0] = '\0';
	node->registration_refused = false;
	node->judged_under = reply->registered->conf_digest;
	end_unknown_steps(node, reply->registered);
	health_acknowledged(node);
	reports_review(node);
	if (node->has_news)
		registration_report(node);
	node->steps_changed(node); /* orders may be waiting for the addresses */
}

static void ask(struct node *node, Yh__StepId **steps, size_t step_count)
{
	const struct node_settings *settings = &node->settings;
	struct rpc_target target = settings_target(settings);
	Yh__Register body = YH__REGISTER__INIT;
	Yh__Register__Found found = YH__REGISTER__FOUND__INIT;
	Yh__Register__Fault fault = YH__REGISTER__FAULT__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.node = settings->name;
	body.has_aes = seal_has_cipher(YH__CIPHER__CIPHER_AES256_GCM);
	body.paths = node->paths;
	node->started = node->started ?: clock_wall();
	MESSAGE_SET(&body, started, node->started);
	struct utsname names;
	Yh__Platform platform = vitals_describe_platform(&names);
	Yh__Vitals vitals = vitals_measure(node);

	body.platform = &platform;
	body.vitals = &vitals;
	body.steps = steps;
	body.n_steps = step_count;
	MESSAGE_SET(&body, is_first, !node->book);
	health_describe(node, &body, &found);
	body.unkillable = stuck_reason(node);
	body.fault = jobs_find_fault(node, &fault) ? &fault : NULL;
	node->has_news = false;
	request.body_case = YH__REQUEST__BODY_REGISTER_NODE;
	request.register_node = &body;
	node->controller = rpc_client_create(node->loop, &target);
	rpc_client_ask(node->controller, &request, on_answer, node);
}

struct step_ids {
	Yh__StepId **each;
	size_t count, capacity;
};

static void list_step(struct step_ids *ids, const Yh__LedgerEntry *step)
{
	Yh__StepId *id = NEW(Yh__StepId);

	yh__step_id__init(id);
	id->job = step->job;
	id->run = step->run;
	id->step = step->step;
	RESERVE(ids->each, ids->capacity, ids->count + 1);
	ids->each[ids->count++] = id;
}

/* A script counts until its end is reported. */
static void register_now(void *owner)
{
	struct node *node = owner;
	struct step_ids ids = {0};

	LIST_FOR_EACH(struct slot, slot, &node->slots, item)
		if (slot->step.has_step)
			list_step(&ids, &slot->step);
	LIST_FOR_EACH(struct script, script, &node->scripts.all, item)
		if (script->end)
			list_step(&ids, &script->step);
	ask(node, ids.each, ids.count);
	while (ids.count)
		free(ids.each[--ids.count]);
	free(ids.each);
}

void registration_request(struct node *node)
{
	int64_t soonest = node->book ? node->registered_at + SHORTEST_INTERVAL : 0;

	if (!node->controller && !loop_timer_is_active(&node->registration_timer))
		loop_timer_start(node->loop, &node->registration_timer,
				 soonest - loop_now(node->loop), register_now, node);
}

void registration_report(struct node *node)
{
	node->has_news = true;
	if (!node->controller && !node->registration_pause)
		loop_timer_start(node->loop, &node->registration_timer, 0, register_now, node);
}

bool registration_is_under_way(const struct node *node)
{
	return !node->registration_pause &&
	       (node->controller || loop_timer_is_active(&node->registration_timer));
}

void registration_release(struct node *node)
{
	rpc_client_destroy(TAKE(node->controller));
	loop_timer_stop(node->loop, &node->registration_timer);
	message_free(TAKE(node->book));
	addresses_destroy(TAKE(node->addresses));
}
