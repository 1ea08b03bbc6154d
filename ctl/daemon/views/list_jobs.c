/* ListJobs. A listing keeps its place in the list of all jobs, and moves on by a slice a turn. */
#include "ctl/daemon/views/list_jobs.h"

#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/daemon/views/page.h"
#include "wire/message.h"

/* A page ends at the first of these. Each is a fraction of a millisecond's work. */
enum { ROWS_PER_PAGE = 512, JOBS_PER_PAGE = 2048, BYTES_PER_PAGE = 64 * KIB };
/* What a connection's followers may leave unread, with a held reply's own cost for each change. */
enum { UNREAD_LIMIT = 8 * MIB, COST_OF_REPLY = 128 };

struct listing {
	struct call *call;
	struct sieve sieve;
	uint32_t parts;
	bool follows;
	const struct job *next; /* if the filter names none */
	struct rangeset named;
	size_t next_range;
	uint32_t unknown;
	struct list_item item;
};

static void listing_destroy(void *state)
{
	struct listing *listing = state;

	list_remove(&listing->call->client->controller->listings, &listing->item);
	sieve_release(&listing->sieve);
	rangeset_release(&listing->named);
	free(listing);
}

static const struct job *job_after(const struct job *job)
{
	return LIST_ENTRY_OF(job->all_item.next, struct job, all_item);
}

static bool has_more(const struct listing *listing)
{
	return listing->next || listing->next_range < listing->named.count;
}

/* NULL for one that has gone. */
static const struct job *take_next(struct listing *listing, const struct core *core)
{
	const struct job *job = listing->next;

	if (job) {
		listing->next = job_after(job);
		return job->superseded ? NULL : job;
	}
	struct range *range = &listing->named.ranges[listing->next_range];

	job = core_find_job(core, range->first++);
	listing->next_range += range->first == range->end;
	return job;
}

static struct page open_page(const struct listing *listing)
{
	return (struct page){
		.core = listing->call->client->controller->core,
		.sieve = &listing->sieve,
		.parts = listing->parts,
		.now = clock_wall(),
	};
}

static void fill_page(struct listing *listing, struct page *page)
{
	for (unsigned seen = 0, rows = 0;
	     has_more(listing) && seen < JOBS_PER_PAGE && rows < ROWS_PER_PAGE &&
	     buffer_size(&page->packed) < BYTES_PER_PAGE;
	     seen++) {
		const struct job *job = take_next(listing, page->core);

		rows += job && page_offer(page, job, job_shown_state(page->core, job));
	}
}

/* A follower's pages wait in the same line as its news, so no row is older than the one before. */
static bool send_page(struct call *call)
{
	struct listing *listing = call->state;
	AUTO_PAGE struct page page = open_page(listing);
	Yh__JobList head = YH__JOB_LIST__INIT;

	fill_page(listing, &page);
	MESSAGE_SET(&head, unknown, listing->unknown);

	Yh__Reply reply = page_finish(&page, &head);

	if (listing->follows) {
		MESSAGE_SET(&reply, more, true);
		call_reply_when_committed(call, &reply);
		controller_core(call->client->controller);
	} else {
		call_send_page(call, &reply, has_more(listing));
	}
	if (!has_more(listing))
		call->view.send_page = NULL;
	return listing->follows || has_more(listing);
}

/* The failure waits its turn too, behind the news that did fit. */
static void drop_follower(struct call *call)
{
	Yh__Failure failure = YH__FAILURE__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	failure.code = ENOBUFS;
	failure.text = "Jobs have changed faster than the changes were read";
	reply.body_case = YH__REPLY__BODY_FAILURE;
	reply.failure = &failure;
	call_reply_when_committed(call, &reply);
}

static void tell(struct listing *listing, const struct job *job, enum job_event event)
{
	struct client *client = listing->call->client;
	AUTO_PAGE struct page page = open_page(listing);
	Yh__JobList head = YH__JOB_LIST__INIT;

	if (event == JOB_REQUEUED)
		page_offer(&page, job, YH__JOB_STATE__JOB_REQUEUED);
	page_offer(&page, job, job_shown_state(page.core, job));
	if (!buffer_size(&page.packed))
		return;
	MESSAGE_SET(&head, is_news, true);

	Yh__Reply reply = page_finish(&page, &head);

	MESSAGE_SET(&reply, more, true);
	client->unread_news += reply.jobs.len + COST_OF_REPLY;
	if (client->unread_news > UNREAD_LIMIT)
		drop_follower(listing->call);
	else
		call_reply_when_committed(listing->call, &reply);
}

void listings_hear(struct controller *controller, const struct job *job, enum job_event event)
{
	bool is_change = event != JOB_FORGOTTEN && event != JOB_STRANDED_BY_DEPENDENCY;

	LIST_FOR_EACH(struct listing, listing, &controller->listings, item) {
		if (event == JOB_FORGOTTEN && listing->next == job)
			listing->next = job_after(job);
		if (listing->follows && is_change && !job->superseded)
			tell(listing, job, event);
	}
}

int handle_list_jobs(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	const Yh__ListJobs *list = request->list_jobs;
	struct listing *listing = NEW(struct listing);

	*listing = (struct listing){.call = call, .parts = list->parts, .follows = list->follow};
	list_append(&controller->listings, &listing->item);
	listing->sieve.viewer = access_job_viewer(call->client);
	call->state = listing;
	call->destroy_state = listing_destroy;

	int result = sieve_prepare(&listing->sieve, controller->core, list->filter, error);

	if (result < 0)
		return result;
	if (list->filter->n_jobs)
		listing->unknown =
			sieve_find_named(&listing->sieve, controller->core, &listing->named);
	else
		listing->next = LIST_FIRST_OF(&controller->core->jobs, struct job, all_item);
	call->view.send_page = send_page;
	call_start_view(call);
	return 0;
}
