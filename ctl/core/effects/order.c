/* An order of any kind: made, issued and destroyed. */
#include "base/set/hostlist.h"
#include "ctl/core/effects/errand.h"
#include "ctl/core/effects/orders.h"
#include "wire/message.h"

struct order *order_create(enum order_kind kind, uint32_t most_nodes)
{
	struct order *order = NEW(struct order);

	order->kind = kind;
	order->nodes = xcalloc(most_nodes, sizeof(*order->nodes));
	return order;
}

void order_destroy(struct order *order)
{
	if (!order)
		return;
	errand_destroy(order->errand);
	message_free(order->image);
	message_free(order->file_system);
	free(order->message);
	free(order->names);
	free(order->nodes);
	free(order);
}

struct order *order_issue(struct core *core, struct order *order)
{
	if (!order->count) {
		order_destroy(order);
		return NULL;
	}
	order->number = ++core->order_count;
	order->numbering = core->numbering;
	if (!order->names) {
		AUTO(hostlist) names = hostlist_create();

		for (uint32_t i = 0; i < order->count; i++)
			hostlist_append(names, core->nodes[order->nodes[i]].conf->name);
		order->names = hostlist_format(names);
	}
	return order;
}
