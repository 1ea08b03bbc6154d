/* One tree for each order, with a bound on the connections that they hold between them. */
#include "ctl/daemon/courier.h"

#include <sys/resource.h>

#include "base/log.h"
#include "ctl/core/batch/launch.h"
#include "ctl/core/job/job.h"
#include "ctl/daemon/directory.h"
#include "ctl/store/store.h"
#include "ctl/tuning/planner.h"
#include "fanout/opening.h"
#include "fanout/tcp.h"
#include "fanout/tree.h"
#include "wire/message.h"
#include "wire/proto/order.pb-c.h"

/*
 * Other orders wait while their trees have this many links at the root, or a quarter of the
 * limit on open files. Plain pings never wait: the core allows a node only one at a time.
 */
enum { MOST_LINKS = 4096 };

struct courier {
	struct controller *controller;
	struct key key;
	struct list pings, others; /* that wait */
	struct list under_way;
	size_t links, most_links;
	struct loop_timer departure;
};

struct errand {
	struct courier *courier;
	struct list_item item;
	struct order *order;
	struct tree *tree;
	size_t links;
	struct rangeset settled; /* places in the order that the core has heard about */
	int64_t departed;
	struct receipt receipt;
	courier_receipt *done; /* or NULL */
	void *owner;
};

static void depart(void *owner);

static void plan_departure(struct courier *courier)
{
	if (!loop_timer_is_active(&courier->departure))
		loop_timer_start(courier->controller->loop, &courier->departure, 0, depart,
				 courier);
}

static void errand_destroy(struct errand *errand, struct list *list)
{
	list_remove(list, &errand->item);
	errand->courier->links -= errand->links;
	if (errand->tree)
		tree_destroy(errand->tree);
	order_destroy(errand->order);
	rangeset_release(&errand->settled);
	receipt_release(&errand->receipt);
	free(errand);
}

/* Those of `places` that are news. They count as settled from now on. */
static struct rangeset settle(struct errand *errand, const struct rangeset *places)
{
	struct rangeset news = {0};

	rangeset_add_set(&news, places);
	rangeset_subtract(&news, &errand->settled);
	rangeset_add_set(&errand->settled, &news);
	return news;
}

static void report_lost(struct errand *errand, struct core *core, const struct tree_fact *cause)
{
	AUTO_RANGESET struct rangeset lost = settle(errand, &cause->members);
	const struct order *order = errand->order;

	if (!lost.count)
		return;
	AUTO_FREE char *names = tree_format_nodes(errand->tree, &lost);

	rangeset_add_set(&errand->receipt.lost, &lost);
	if (order->kind == ORDER_SIGNAL || order->kind == ORDER_RELEASE)
		log_info("%s job %u did not reach %s: %s",
			 order->kind == ORDER_SIGNAL ? "a signal for" : "the release of",
			 order->job, names, (const char *)cause->key.data);
	else
		log_verbose("a %s did not reach %s: %s",
			    order->kind == ORDER_RELOAD	  ? "reload"
			    : order->kind == ORDER_SAMPLE ? "sample"
							  : "ping",
			    names, (const char *)cause->key.data);
	RANGESET_FOR_EACH(place, &lost)
		core_order_lost(core, order, place);
}

/* A node's fault must be known before its answer frees it for the next job. */
static void report_hooks(const struct errand *errand, struct core *core,
			 const struct tree_fact *fact)
{
	AUTO_RANGESET struct rangeset places = {0};

	rangeset_add_set(&places, &fact->members);
	rangeset_subtract(&places, &errand->settled);
	if (!places.count || places.ranges[places.count - 1].end > errand->order->count)
		return;
	AUTO_MESSAGE Yh__Finding *finding = message_unpack(&yh__finding__descriptor, fact->key);

	if (!finding)
		return;
	RANGESET_FOR_EACH(place, &places) {
		if (finding->body_case == YH__FINDING__BODY_FAULT)
			core_order_failed(core, errand->order, place, finding->fault,
					  finding->of_prolog);
		else if (finding->body_case == YH__FINDING__BODY_IN_HOOK)
			core_order_in_hook(core, errand->order, place);
		else if (finding->body_case == YH__FINDING__BODY_SCRIPT_END)
			core_order_script_ended(core, errand->order, finding->script_end);
	}
}

/* Nodes may have come or gone since it left. Those that have gone are no longer waited for. */
static void catch_up(struct errand *errand)
{
	const struct core *core = errand->courier->controller->core;
	struct order *order = errand->order;

	if (order->numbering == core->numbering)
		return;
	core_renumber_order(core, order);
	for (uint32_t place = 0; place < order->count; place++)
		if (order->nodes[place] == NODE_GONE)
			rangeset_add(&errand->settled, place);
}

static void on_gathered(void *owner, const struct tree_gather *gather UNUSED)
{
	struct errand *errand = owner;
	struct courier *courier = errand->courier;
	struct core *core = controller_core(courier->controller);
	const struct tree_gather *done = tree_gather(errand->tree, YH__ORDER_GATHER__ORDER_DONE);
	const struct tree_gather *lost = tree_gather(errand->tree, TREE_LOST);

	catch_up(errand);
	for (size_t i = 0; done && i < done->fact_count; i++)
		report_hooks(errand, core, &done->facts[i]);
	if (done) {
		AUTO_RANGESET struct rangeset obeyed = settle(errand, &done->finished);

		receipt_take_usage(&errand->receipt, core, done);
		RANGESET_FOR_EACH(place, &obeyed)
			core_order_obeyed(core, errand->order, place);
	}
	for (size_t i = 0; lost && i < lost->fact_count; i++)
		report_lost(errand, core, &lost->facts[i]);
	if (rangeset_size(&errand->settled) < errand->order->count)
		return;
	errand->receipt.duration = core->now.steady - errand->departed;
	receipt_complete(&errand->receipt, courier->controller, errand->tree);
	if (errand->done)
		errand->done(errand->owner, &errand->receipt);
	errand_destroy(errand, &courier->under_way);
	if (!list_is_empty(&courier->others))
		plan_departure(courier);
}

static void on_answered(void *owner, uint32_t place, int64_t delay)
{
	struct errand *errand = owner;

	catch_up(errand);
	receipt_note_delay(&errand->receipt, errand->courier->controller, place, delay);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	const struct errand *errand = owner;
	const struct controller *controller = errand->courier->controller;

	return tcp_dial(controller->loop, controller->directory->addresses, node, stream);
}

/* For the epilog, which also runs where no credential of the job has come. */
static void describe_job(const struct job *job, Yh__Order__Release *release, Yh__Identity *owner,
			 Yh__JobLabel *label)
{
	if (!job)
		return;
	owner->uid = job->identity->uid;
	owner->gid = job->identity->gid;
	owner->user = job->identity->user;
	*label = job_label(job);
	release->owner = owner;
	release->label = label;
}

static void pack_order(const struct controller *controller, const struct order *order,
		       struct buffer *packed)
{
	Yh__Order__Release release = YH__ORDER__RELEASE__INIT;
	Yh__SignalOrder signal = YH__SIGNAL_ORDER__INIT;
	Yh__Identity owner = YH__IDENTITY__INIT;
	Yh__JobLabel label;
	Yh__Order message = YH__ORDER__INIT;
	const struct job *released =
		order->kind == ORDER_RELEASE && !order->has_step
			? core_find_run(controller->core, order->job, order->run)
			: NULL;
	AUTO_FREE char *farewell = script_farewell(controller->core, released);

	release.job = signal.job = order->job;
	release.run = signal.run = order->run;
	release.has_step = signal.has_step = order->has_step;
	release.step = signal.step = order->step;
	describe_job(released, &release, &owner, &label);
	release.farewell = farewell;
	signal.number = order->signal;
	signal.has_with_script = signal.with_script = order->with_script;
	signal.message = order->message;
	signal.has_is_notification = signal.is_notification = order->message != NULL;
	signal.has_switches = order->switches > 0;
	signal.switches = order->switches;
	signal.token = bytes_field((struct bytes){order->token, sizeof(order->token)});
	message.epoch = store_epoch(controller->store);
	message.addresses_version = controller->directory->version;
	message.release = order->kind == ORDER_RELEASE ? &release : NULL;
	message.sample = order->kind == ORDER_SAMPLE ? &release : NULL;
	message.has_add_up = message.add_up = message.sample && !order->by_node;
	message.has_with_pids = message.with_pids = order->with_pids;
	message.signal = order->kind == ORDER_SIGNAL ? &signal : NULL;
	message.image = order->image;
	message.file_system = order->file_system;
	message.has_reload = message.reload = order->kind == ORDER_RELOAD;
	message.reconfigured = controller->core->reconfigured;
	message.has_reconfigured =
		message.reconfigured && (message.reload || order->kind == ORDER_PING);
	message.conf_digest = controller->core->conf_digest;
	message.has_conf_digest = message.reload || order->kind == ORDER_PING;
	message.files_digest = controller->conf->transcript_digest;
	message.has_files_digest = message.has_conf_digest;
	message.has_with_vitals = message.with_vitals = order->kind == ORDER_PING;
	message.has_check_health = message.check_health = order->kind == ORDER_HEALTH_CHECK;
	message.has_shut_down = order->kind == ORDER_SHUTDOWN;
	message.shut_down = controller->core->now.wall;
	MESSAGE_SET(&message, notable_delay, receipt_notable_delay(order));
	message_pack(&message, packed);
}

static void set_out(struct errand *errand, struct list *from)
{
	static const struct tree_handlers handlers = {
		.dial = dial, .answered = on_answered, .gathered = on_gathered};
	struct courier *courier = errand->courier;
	const struct conf *conf = courier->controller->conf;
	const struct order *order = errand->order;
	const struct tree_setup setup = {
		.loop = courier->controller->loop,
		.key = courier->key,
		.cipher = YH__CIPHER__CIPHER_CHACHA20_POLY1305,
		.handlers = &handlers,
		.owner = errand,
	};
	AUTO_MESSAGE Yh__Shape *shape =
		planner_shape(courier->controller->core,
			      (struct roster){order->nodes, order->count}, order->width);
	AUTO_BUFFER struct buffer payload = {0};

	list_remove(from, &errand->item);
	list_append(&courier->under_way, &errand->item);
	errand->links = order->kind == ORDER_PING ? 0 : MIN(order->count, shape->width);
	courier->links += errand->links;
	pack_order(courier->controller, order, &payload);
	errand->departed = clock_monotonic();
	errand->tree = tree_create_root(&setup, &(struct tree_plan){
							.nodes = order->names,
							.shape = shape,
							.patience = conf->message_timeout * SECOND,
							.payload = buffer_bytes(&payload),
						});
}

/* All of its nodes may have been removed while it waited. */
static void send_off(struct errand *errand, struct list *from)
{
	core_trim_order(errand->courier->controller->core, errand->order);
	if (errand->order->count) {
		set_out(errand, from);
		return;
	}
	if (errand->done)
		errand->done(errand->owner, &errand->receipt);
	errand_destroy(errand, from);
}

static void depart(void *owner)
{
	struct courier *courier = owner;

	LIST_FOR_EACH(struct errand, errand, &courier->others, item) {
		if (courier->links >= courier->most_links)
			break;
		send_off(errand, &courier->others);
	}
	LIST_FOR_EACH(struct errand, errand, &courier->pings, item)
		send_off(errand, &courier->pings);
}

void courier_send_with_receipt(struct courier *courier, struct order *order,
			       courier_receipt *receipt, void *owner)
{
	struct errand *errand = NEW(struct errand);

	errand->courier = courier;
	errand->order = order;
	errand->receipt = receipt_open(order);
	errand->done = receipt;
	errand->owner = owner;
	list_append(order->kind == ORDER_PING ? &courier->pings : &courier->others, &errand->item);
	plan_departure(courier);
}

void courier_send(struct courier *courier, struct order *order)
{
	courier_send_with_receipt(courier, order, NULL, NULL);
}

struct courier *courier_create(struct controller *controller)
{
	struct courier *courier = NEW(struct courier);
	struct rlimit files = {.rlim_cur = RLIM_INFINITY};

	getrlimit(RLIMIT_NOFILE, &files);
	courier->controller = controller;
	courier->key = opening_order_key(&controller->issuer.shared);
	courier->most_links = MIN(files.rlim_cur / 4, MOST_LINKS);
	return courier;
}

static void abandon(struct list *errands)
{
	LIST_FOR_EACH(struct errand, errand, errands, item) {
		if (errand->done)
			errand->done(errand->owner, NULL);
		errand_destroy(errand, errands);
	}
}

void courier_destroy(struct courier *courier)
{
	if (!courier)
		return;
	loop_timer_stop(courier->controller->loop, &courier->departure);
	abandon(&courier->pings);
	abandon(&courier->others);
	abandon(&courier->under_way);
	free(courier);
}
