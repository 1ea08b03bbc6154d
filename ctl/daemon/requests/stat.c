/*
 * The request for a job's usage. The nodes that still hold a part of it are sampled, and what they
 * say is merged with the final figures of those that have been released.
 */
#include "base/log.h"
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

static void name_nodes(Yh__Usage *usage, const struct core *core, const struct rangeset *nodes)
{
	free(usage->node_names);
	usage->node_names = tally_format_nodes(core, nodes);
}

static int compare_samples(const void *a, const void *b)
{
	const struct node_sample *left = a, *right = b;
	int64_t steps = (int64_t)left->usage->step - right->usage->step;
	int64_t nodes = (int64_t)left->nodes.ranges->first - right->nodes.ranges->first;

	return steps ? (steps > 0) - (steps < 0) : (nodes > 0) - (nodes < 0);
}

static void answer_by_node(struct call *call, const struct receipt *receipt)
{
	struct node_sample *samples = receipt->samples;
	AUTO_FREE Yh__Usage **usages = xcalloc(receipt->sample_count, sizeof(void *));
	size_t count = 0;

	if (receipt->sample_count)
		qsort(samples, receipt->sample_count, sizeof(*samples), compare_samples);
	for (size_t i = 0; i < receipt->sample_count; i++) {
		if (i && compare_samples(&samples[i - 1], &samples[i]) == 0) /* it was adopted */
			continue;
		name_nodes(samples[i].usage, call->client->controller->core, &samples[i].nodes);
		usages[count++] = samples[i].usage;
	}
	send_pages(call, usages, count, receipt->lost_names);
}

/* False if only some of its nodes have been counted: a sum cannot be taken apart. */
static bool add_sample(struct step_sum *sum, const struct node_sample *sample)
{
	bool is_repeat = rangeset_overlaps(&sum->nodes, &sample->nodes);
	bool has_news = rangeset_add_set(&sum->nodes, &sample->nodes);

	if (!is_repeat)
		usage_merge(&sum->usage, sample->usage);
	return !(is_repeat && has_news);
}

/* Where a step's sum is, or NULL if it was not asked for. That of the script comes last. */
static struct step_sum *find_sum(struct step_sum *sums, const struct job *job,
				 const Yh__Stat *asked, uint32_t step)
{
	if (asked->has_step)
		return step == asked->step ? sums : NULL;
	return job_has_had_step(job, step) ? &sums[MIN(step, job->next_step)] : NULL;
}

/* Returns whether the sums are right. */
static bool add_up(const struct job *job, const struct receipt *receipt, const Yh__Stat *asked,
		   struct step_sum *sums)
{
	LIST_FOR_EACH(struct tally, tally, &job->tallies, item) {
		struct step_sum *sum = find_sum(sums, job, asked, tally->step);

		if (!sum)
			continue;
		sum->usage = tally_read(tally);
		rangeset_add_set(&sum->nodes, &tally->nodes);
	}
	for (size_t i = 0; i < receipt->sample_count; i++) {
		struct step_sum *sum = find_sum(sums, job, asked, receipt->samples[i].usage->step);

		if (sum && !add_sample(sum, &receipt->samples[i]))
			return false;
	}
	return true;
}

static bool answer_by_step(struct call *call, const struct job *job, const Yh__Stat *asked,
			   const struct receipt *receipt)
{
	size_t size = asked->has_step ? 1 : job->next_step + 1, count = 0;
	AUTO_FREE struct step_sum *sums = xcalloc(size, sizeof(*sums));
	AUTO_FREE Yh__Usage **usages = xcalloc(size, sizeof(void *));
	bool is_right = add_up(job, receipt, asked, sums);

	for (size_t i = 0; i < size; i++) {
		if (sums[i].usage) {
			name_nodes(sums[i].usage, call->client->controller->core, &sums[i].nodes);
			usages[count++] = sums[i].usage;
		}
		rangeset_release(&sums[i].nodes);
	}
	log_verbose("job %u: %zu samples came up the tree", job->id, receipt->sample_count);
	if (is_right)
		send_pages(call, usages, count, receipt->lost_names);
	while (count)
		message_free(usages[--count]);
	return is_right;
}

/* False if that takes each node's own sample. */
static bool answer(struct call *call, const Yh__Stat *asked, const struct receipt *receipt)
{
	const struct job *job = core_find_job(call->client->controller->core, asked->job);

	if (!job)
		call_fail(call, -ENOENT, "Invalid job id specified");
	else if (asked->by_node)
		answer_by_node(call, receipt);
	else
		return answer_by_step(call, job, asked, receipt);
	return true;
}

static void on_receipt(void *owner, const struct receipt *receipt);

/* Returns whether an order has left, which then owns the inquiry. If not, it has been answered. */
static bool ask(struct inquiry *inquiry, const Yh__Stat *request)
{
	struct controller *controller = inquiry->call->client->controller;
	struct order *order;
	struct error error;
	int result = core_order_sample(controller_core(controller), request, &order, &error);

	if (result < 0)
		call_fail(inquiry->call, result, error.text);
	else if (order)
		courier_send_with_receipt(controller->courier, order, on_receipt, inquiry);
	else
		answer(inquiry->call, &inquiry->asked, &(struct receipt){0});
	return order;
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	struct inquiry *inquiry = owner;
	Yh__Stat again = inquiry->asked;

	/* Without a receipt, any caller will ask the next controller. */
	if (inquiry->call && receipt && !answer(inquiry->call, &inquiry->asked, receipt)) {
		/* A node was adopted after it had reported, or released while it was sampled. */
		log_verbose("sampling job %u again, node by node", again.job);
		again.by_node = true;
		if (ask(inquiry, &again))
			return;
	}
	free(inquiry);
}

int handle_stat(struct call *call, const Yh__Request *request, struct error *error UNUSED)
{
	struct inquiry *inquiry = NEW(struct inquiry);

	inquiry->asked = *request->stat;
	call_watch(call, &inquiry->call);
	if (!ask(inquiry, request->stat))
		free(inquiry);
	return 0;
}
