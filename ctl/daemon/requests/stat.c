/*
 * The request for a job's usage. The nodes that still hold a part of it are sampled, and what they
 * say is merged with the final figures of those that have been released.
 */
#include "ctl/core/job/tally.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/requests/handlers.h"

enum { USAGES_PER_PAGE = 256 };

/* It outlives the call if the caller hangs up. */
struct inquiry {
	struct call *call;
	Yh__Stat asked;
};

struct step_sum {
	Yh__Usage *usage; /* or NULL */
	struct rangeset nodes;
};

static void send_pages(struct call *call, Yh__Usage **usages, size_t count, char *lost)
{
	Yh__UsageList page = YH__USAGE_LIST__INIT;
	Yh__Reply reply = YH__REPLY__INIT;
	size_t sent = 0;

	reply.body_case = YH__REPLY__BODY_USAGES;
	reply.usages = &page;
	do {
		page.usages = usages + sent;
		page.n_usages = MIN(count - sent, USAGES_PER_PAGE);
		sent += page.n_usages;
		page.lost = sent == count ? lost : NULL;
		MESSAGE_SET(&reply, more, sent < count);
		call_reply(call, &reply);
	} while (sent < count);
}

static void answer_by_node(struct call *call, const struct receipt *receipt)
{
	AUTO_FREE Yh__Usage **usages = xcalloc(receipt->sample_count, sizeof(void *));

	for (size_t i = 0; i < receipt->sample_count; i++)
		usages[i] = receipt->samples[i].usage;
	send_pages(call, usages, receipt->sample_count, receipt->lost_names);
}

/* `sums` are those of the steps in `range`. */
static void add_up(const struct job *job, const struct receipt *receipt, struct range range,
		   struct step_sum *sums)
{
	LIST_FOR_EACH(struct tally, tally, &job->tallies, item) {
		if (tally->step < range.first || tally->step >= range.end)
			continue;
		sums[tally->step - range.first].usage = tally_read(tally);
		rangeset_add_set(&sums[tally->step - range.first].nodes, &tally->nodes);
	}
	for (size_t i = 0; i < receipt->sample_count; i++) {
		const struct node_sample *sample = &receipt->samples[i];
		uint32_t step = sample->usage->step;

		if (step >= range.first && step < range.end &&
		    rangeset_add(&sums[step - range.first].nodes, sample->node))
			usage_merge(&sums[step - range.first].usage, sample->usage);
	}
}

static void answer_by_step(struct call *call, const struct job *job, const Yh__Stat *asked,
			   const struct receipt *receipt)
{
	struct range range = asked->has_step ? (struct range){asked->step, asked->step + 1}
					     : (struct range){0, job->next_step};
	size_t size = range.end - range.first, count = 0;
	AUTO_FREE struct step_sum *sums = xcalloc(size, sizeof(*sums));
	AUTO_FREE Yh__Usage **usages = xcalloc(size, sizeof(void *));

	add_up(job, receipt, range, sums);
	for (size_t i = 0; i < size; i++) {
		if (sums[i].usage)
			usages[count++] = sums[i].usage;
		rangeset_release(&sums[i].nodes);
	}
	send_pages(call, usages, count, receipt->lost_names);
	while (count)
		message_free(usages[--count]);
}

static void answer(struct call *call, const Yh__Stat *asked, const struct receipt *receipt)
{
	const struct job *job = core_find_job(call->client->controller->core, asked->job);

	if (!job)
		call_fail(call, -ENOENT, "Invalid job id specified");
	else if (asked->by_node)
		answer_by_node(call, receipt);
	else
		answer_by_step(call, job, asked, receipt);
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	AUTO_FREE struct inquiry *inquiry = owner;

	if (inquiry->call && receipt) /* or else any caller will ask the next controller */
		answer(inquiry->call, &inquiry->asked, receipt);
}

int handle_stat(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	struct order *order;
	int result = core_order_sample(controller_core(controller), request->stat, &order, error);

	if (result < 0)
		return result;
	if (!order) {
		answer(call, request->stat, &(struct receipt){0});
		return 0;
	}
	struct inquiry *inquiry = NEW(struct inquiry);

	inquiry->asked = *request->stat;
	call_watch(call, &inquiry->call);
	courier_send_with_receipt(controller->courier, order, on_receipt, inquiry);
	return 0;
}
