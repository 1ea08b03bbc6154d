/* One tree for each order, with a bound on the connections that they hold between them. */
#include "ctl/daemon/courier.h"

#include <sys/resource.h>

#include "base/log.h"
#include "ctl/daemon/directory.h"
#include "ctl/store/store.h"
#include "fanout/opening.h"
#include "fanout/shape.h"
#include "fanout/tcp.h"
#include "fanout/tree.h"
#include "wire/message.h"
#include "wire/proto/order.pb-c.h"

/*
 * Releases and signals wait while their trees have this many links at the root, or a quarter of the
 * limit on open files. Pings never wait: the core allows a node only one at a time.
 */
enum { MOST_LINKS = 4096 };

struct courier {
	struct controller *controller;
	struct key key;
	struct list pings, releases; /* that wait; signals count as releases */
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
	struct rangeset lost;
	courier_receipt *receipt; /* or NULL */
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
	rangeset_release(&errand->lost);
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

	rangeset_add_set(&errand->lost, &lost);
	if (!order_is_ping(order))
		log_info("%s job %u did not reach %s: %s",
			 order->signal ? "a signal for" : "the release of", order->job, names,
			 (const char *)cause->key.data);
	else
		log_verbose("a ping did not reach %s: %s", names, (const char *)cause->key.data);
	RANGESET_FOR_EACH(place, &lost)
		core_order_lost(core, order, place);
}

static void give_receipt(const struct errand *errand)
{
	if (!errand->lost.count) {
		errand->receipt(errand->owner, 0, NULL);
		return;
	}
	AUTO_FREE char *names = tree_format_nodes(errand->tree, &errand->lost);
	AUTO_FREE char *failure =
		xasprintf("No answer from %s; any other nodes have obeyed", names);

	errand->receipt(errand->owner, -EHOSTUNREACH, failure);
}

static void on_gathered(void *owner, const struct tree_gather *gather UNUSED)
{
	struct errand *errand = owner;
	struct courier *courier = errand->courier;
	struct core *core = controller_core(courier->controller);
	const struct tree_gather *done = tree_gather(errand->tree, YH__ORDER_GATHER__ORDER_DONE);
	const struct tree_gather *lost = tree_gather(errand->tree, TREE_LOST);

	if (done) {
		AUTO_RANGESET struct rangeset obeyed = settle(errand, &done->finished);

		RANGESET_FOR_EACH(place, &obeyed)
			core_order_obeyed(core, errand->order, place);
	}
	for (size_t i = 0; lost && i < lost->fact_count; i++)
		report_lost(errand, core, &lost->facts[i]);
	if (rangeset_size(&errand->settled) < errand->order->count)
		return;
	if (errand->receipt)
		give_receipt(errand);
	errand_destroy(errand, &courier->under_way);
	if (!list_is_empty(&courier->releases))
		plan_departure(courier);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	const struct errand *errand = owner;
	const struct controller *controller = errand->courier->controller;

	return tcp_dial(controller->loop, controller->directory->addresses, node, stream);
}

static void pack_order(const struct controller *controller, const struct order *order,
		       struct buffer *packed)
{
	Yh__Order__Release release = YH__ORDER__RELEASE__INIT;
	Yh__SignalOrder signal = YH__SIGNAL_ORDER__INIT;
	Yh__Order message = YH__ORDER__INIT;

	release.job = signal.job = order->job;
	release.run = signal.run = order->run;
	release.has_step = signal.has_step = order->has_step;
	release.step = signal.step = order->step;
	signal.number = order->signal;
	signal.token = bytes_field((struct bytes){order->token, sizeof(order->token)});
	message.epoch = store_epoch(controller->store);
	message.addresses_version = controller->directory->version;
	message.release = order->is_release ? &release : NULL;
	message.signal = order->signal ? &signal : NULL;
	message_pack(&message, packed);
}

static void set_out(struct errand *errand, struct list *from)
{
	static const struct tree_handlers handlers = {.dial = dial, .gathered = on_gathered};
	struct courier *courier = errand->courier;
	const struct conf *conf = courier->controller->conf;
	const struct tree_setup setup = {
		.loop = courier->controller->loop,
		.key = courier->key,
		.cipher = YH__CIPHER__CIPHER_CHACHA20_POLY1305,
		.handlers = &handlers,
		.owner = errand,
	};
	Yh__Shape shape = shape_plain(errand->order->count, conf->tree_width);
	AUTO_BUFFER struct buffer payload = {0};

	list_remove(from, &errand->item);
	list_append(&courier->under_way, &errand->item);
	errand->links =
		order_is_ping(errand->order) ? 0 : MIN(errand->order->count, conf->tree_width);
	courier->links += errand->links;
	pack_order(courier->controller, errand->order, &payload);
	errand->tree = tree_create_root(&setup, &(struct tree_plan){
							.nodes = errand->order->names,
							.shape = &shape,
							.patience = conf->message_timeout * SECOND,
							.payload = buffer_bytes(&payload),
						});
}

static void depart(void *owner)
{
	struct courier *courier = owner;

	LIST_FOR_EACH(struct errand, errand, &courier->releases, item) {
		if (courier->links >= courier->most_links)
			break;
		set_out(errand, &courier->releases);
	}
	LIST_FOR_EACH(struct errand, errand, &courier->pings, item)
		set_out(errand, &courier->pings);
}

void courier_send_with_receipt(struct courier *courier, struct order *order,
			       courier_receipt *receipt, void *owner)
{
	struct errand *errand = NEW(struct errand);

	errand->courier = courier;
	errand->order = order;
	errand->receipt = receipt;
	errand->owner = owner;
	list_append(order_is_ping(order) ? &courier->pings : &courier->releases, &errand->item);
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
		if (errand->receipt)
			errand->receipt(errand->owner, -ECANCELED, NULL);
		errand_destroy(errand, errands);
	}
}

void courier_destroy(struct courier *courier)
{
	if (!courier)
		return;
	loop_timer_stop(courier->controller->loop, &courier->departure);
	abandon(&courier->pings);
	abandon(&courier->releases);
	abandon(&courier->under_way);
	free(courier);
}
