/* Reads the findings that come up an order's tree. */
#include "ctl/daemon/receipt.h"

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
	if (delay >= SLOW)
		core_order_late(controller_core(controller), receipt->order, place);
}

static void take_fact(struct receipt *receipt, struct controller *controller,
		      const struct tree *tree, const struct tree_fact *fact)
{
	AUTO_MESSAGE Yh__Finding *finding = message_unpack(&yh__finding__descriptor, fact->key);
	const struct rangeset *places = &fact->members;

	if (!finding || !places->count ||
	    places->ranges[places->count - 1].end > receipt->order->count)
		return;
	if (finding->body_case == YH__FINDING__BODY_DELAY) {
		RANGESET_FOR_EACH(place, places)
			receipt_note_delay(receipt, controller, place, finding->delay);
	} else if (finding->body_case == YH__FINDING__BODY_OUT_OF_MEMORY) {
		core_order_ran_out(controller_core(controller), receipt->order);
	} else if (finding->body_case == YH__FINDING__BODY_REFUSAL) {
		AUTO_FREE char *names = tree_format_nodes(tree, places);

		strings_add(&receipt->failures, xasprintf("%s kept the old configuration: %s",
							  names, finding->refusal));
	}
}

void receipt_complete(struct receipt *receipt, struct controller *controller,
		      const struct tree *tree)
{
	const struct tree_gather *done = tree_gather(tree, YH__ORDER_GATHER__ORDER_DONE);

	for (size_t i = 0; done && i < done->fact_count; i++)
		take_fact(receipt, controller, tree, &done->facts[i]);
	if (receipt->lost.count)
		receipt->lost_names = tree_format_nodes(tree, &receipt->lost);
}
