/* Reads the findings that come up an order's tree. */
#include "ctl/daemon/receipt.h"

#include "ctl/core/job/tally.h"
#include "wire/message.h"
#include "wire/proto/order.pb-c.h"

/*
 * One answer as late as this makes a suspect. It is a thousand times the usual, so that a moment's
 * load does not; lesser delays take the many pings of a survey to tell from chance.
 */
#define SLOW SECOND

struct receipt receipt_open(const struct order *order)
{
	struct receipt receipt = {.order = order};

	if (order->kind == ORDER_TIMED_PING)
		receipt.delays = xcalloc(order->count, sizeof(*receipt.delays));
	return receipt;
}

void receipt_release(struct receipt *receipt)
{
	free(receipt->delays);
	rangeset_release(&receipt->lost);
	free(receipt->lost_names);
	strings_release(&receipt->failures);
	for (size_t i = 0; i < receipt->sample_count; i++) {
		rangeset_release(&receipt->samples[i].nodes);
		message_free(receipt->samples[i].usage);
	}
	free(receipt->samples);
	while (receipt->answer_count)
		message_free(receipt->answers[--receipt->answer_count]);
	free(receipt->answers);
}

int64_t receipt_notable_delay(const struct order *order)
{
	return order->kind == ORDER_TIMED_PING ? 0 : SLOW;
}

void receipt_note_delay(struct receipt *receipt, struct controller *controller, uint32_t place,
			int64_t delay)
{
	if (receipt->delays)
		receipt->delays[place] = MAX(receipt->delays[place], delay);
	if (delay >= SLOW && receipt->order->nodes[place] != NODE_GONE)
		core_order_late(controller_core(controller), receipt->order, place);
}

static void take_usage(struct receipt *receipt, struct core *core, Yh__Finding__NodeUsage *found)
{
	const struct order *order = receipt->order;
	AUTO_RANGESET struct rangeset places = {0};
	struct node_sample sample = {0};

	if (!usage_find_places(found, order->count, &places))
		return;
	if (!found->n_places && order->nodes[found->place] == NODE_GONE)
		return;
	if (!found->n_places)
		usage_name_node(found->usage, core->nodes[order->nodes[found->place]].conf->name);
	if (order->kind == ORDER_RELEASE) {
		if (!found->n_places)
			core_count_usage(core, order, found->place, found->usage);
		return;
	}
	rangeset_add_set(&sample.nodes, &places);
	sample.usage = TAKE(found->usage);
	RESERVE(receipt->samples, receipt->sample_capacity, receipt->sample_count + 1);
	receipt->samples[receipt->sample_count++] = sample;
}

/* NULL for a node that has left the configuration meanwhile. */
static struct vitals *vitals_at(const struct receipt *receipt, struct core *core, uint32_t place)
{
	const struct order *order = receipt->order;

	if (place >= order->count || order->nodes[place] == NODE_GONE)
		return NULL;
	return &core->nodes[order->nodes[place]].vitals;
}

void receipt_take_usage(struct receipt *receipt, struct core *core, const struct tree_gather *done)
{
	while (receipt->facts_seen < done->fact_count) {
		const struct tree_fact *fact = &done->facts[receipt->facts_seen++];
		AUTO_MESSAGE Yh__Finding *finding =
			message_unpack(&yh__finding__descriptor, fact->key);

		if (finding && finding->body_case == YH__FINDING__BODY_USAGE)
			take_usage(receipt, core, finding->usage);
		else if (finding && finding->body_case == YH__FINDING__BODY_VITALS)
			vitals_note_figures(vitals_at(receipt, core, finding->vitals->place),
					    finding->vitals);
	}
}

static void take_fact(struct receipt *receipt, struct controller *controller,
		      const struct tree *tree, const struct tree_fact *fact)
{
	AUTO_MESSAGE Yh__Finding *finding = message_unpack(&yh__finding__descriptor, fact->key);
	const struct rangeset *places = &fact->members;

	if (!finding || places->ranges[places->count - 1].end > receipt->order->count)
		return;
	if (finding->body_case == YH__FINDING__BODY_DELAY) {
		RANGESET_FOR_EACH(place, places)
			receipt_note_delay(receipt, controller, place, finding->delay);
	} else if (finding->body_case == YH__FINDING__BODY_PLATFORM) {
		RANGESET_FOR_EACH(place, places)
			vitals_note_platform(vitals_at(receipt, controller->core, place),
					     finding->platform);
	} else if (finding->body_case == YH__FINDING__BODY_OUT_OF_MEMORY) {
		core_order_ran_out(controller_core(controller), receipt->order);
	} else if (finding->body_case == YH__FINDING__BODY_REFUSAL) {
		AUTO_FREE char *names = tree_format_nodes(tree, places);

		strings_add(&receipt->failures, xasprintf("%s kept the old configuration: %s",
							  names, finding->refusal));
	} else if (finding->body_case == YH__FINDING__BODY_IMAGE_FAILURE) {
		AUTO_FREE char *names = tree_format_nodes(tree, places);

		strings_add(&receipt->failures, xasprintf("%s: %s", names, finding->image_failure));
	} else if (finding->body_case == YH__FINDING__BODY_FILE_SYSTEM) {
		free(finding->file_system->nodes);
		finding->file_system->nodes = tree_format_nodes(tree, places);
		RESERVE(receipt->answers, receipt->answer_capacity, receipt->answer_count + 1);
		receipt->answers[receipt->answer_count++] = TAKE(finding->file_system);
	}
}

/* Until now they have had places in the order, which no reconfiguration changes. */
static void locate_samples(struct receipt *receipt)
{
	size_t kept = 0;

	for (size_t i = 0; i < receipt->sample_count; i++) {
		AUTO_RANGESET struct rangeset places = receipt->samples[i].nodes;
		struct node_sample sample = {.usage = receipt->samples[i].usage};

		RANGESET_FOR_EACH(place, &places)
			if (receipt->order->nodes[place] != NODE_GONE)
				rangeset_add(&sample.nodes, receipt->order->nodes[place]);
		if (sample.nodes.count)
			receipt->samples[kept++] = sample;
		else
			message_free(sample.usage);
	}
	receipt->sample_count = kept;
}

void receipt_complete(struct receipt *receipt, struct controller *controller,
		      const struct tree *tree)
{
	const struct tree_gather *done = tree_gather(tree, YH__ORDER_GATHER__ORDER_DONE);

	for (size_t i = 0; done && i < done->fact_count; i++) {
		if (done->facts[i].members.count)
			take_fact(receipt, controller, tree, &done->facts[i]);
	}
	locate_samples(receipt);
	if (receipt->lost.count)
		receipt->lost_names = tree_format_nodes(tree, &receipt->lost);
}
