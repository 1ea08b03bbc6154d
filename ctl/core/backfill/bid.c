/* Describes a job to the plan, and fits it to the moments that the plan proposes. */
#include "ctl/core/backfill/timetable.h"
#include "ctl/core/demand.h"
#include "ctl/core/job/span.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

struct bidder {
	const struct core *core;
	struct timetable *table;
	const struct ticket *ticket;
	struct bid bid;
	struct need need;
	struct bitmap *allowed;
	bool is_simple; /* it asks nothing of its nodes together but their sums */
	struct license_list licenses;

	enum outlook outlook;
	bool books;
	struct placement *placement;
	struct bitmap *nodes; /* gets those that are booked; or NULL */
};

static void bidder_release(struct bidder *bidder)
{
	bitmap_destroy(bidder->allowed);
	license_list_release(&bidder->licenses);
}
#define AUTO_BIDDER __attribute__((cleanup(bidder_release)))

void placement_release(struct placement *placement)
{
	selection_release(&placement->selection);
	parting_release(&placement->parting);
}

static struct offer offer_kind(void *owner, uint32_t kind, const struct portion *free)
{
	const struct bidder *bidder = owner;
	const struct job *job = bidder->ticket->job;
	uint32_t node = bidder->table->kinds[kind].node;

	if (!job->components)
		return job_offer_portion(bidder->core, job, node, free);
	for (uint32_t i = 0; i < job->components->count; i++)
		if (job_offer_portion(bidder->core, job->components->each[i], node, free).cpus)
			return (struct offer){.cpus = 1};
	return (struct offer){0};
}

static bool fit(const struct bidder *bidder, struct opening *opening, bool is_thorough)
{
	const struct job *job = bidder->ticket->job;
	struct placement *placement = bidder->placement;
	struct core confined = *bidder->core;

	opening_list(opening, is_thorough);
	opening->plan->effort += 32 + 8 * opening->vacancy.node_count;
	confined.vacancy = &opening->vacancy;
	placement_release(placement);
	if (job->components)
		return het_fit(&confined, job, bidder->outlook, &placement->parting);
	if (bidder->outlook == OUTLOOK_NOW)
		return ticket_fits_now(&confined, bidder->ticket, &placement->selection);
	return job_fit(&confined, job, bidder->outlook, &placement->selection);
}

static void book(const struct bidder *bidder, struct opening *opening)
{
	const struct job *job = bidder->ticket->job;
	const struct placement *placement = bidder->placement;

	for (uint32_t i = 0; i < job_component_count(job); i++) {
		const struct selection *selection =
			job->components ? &placement->parting.selections[i] : &placement->selection;

		job_measure_portions(bidder->core, job_component(job, i), selection,
				     opening->vacancy.free, opening->plan->wanted);
		for (size_t j = 0; bidder->nodes && j < selection->chosen; j++)
			bitmap_set(bidder->nodes, selection->offers[j].node);
	}
	opening_book_wanted(opening);
}

static bool judge(void *owner, struct opening *opening)
{
	const struct bidder *bidder = owner;
	const struct need *need = &bidder->need;
	bool is_now = bidder->outlook == OUTLOOK_NOW;
	/* One that starts has the pick of all, for more nodes or for closer ones. */
	bool is_choosy = is_now && need->max_nodes > 1 &&
			 (bidder->core->conf->switch_count ||
			  (need->wide && need->min_nodes < need->max_nodes));

	opening_sort(opening, is_now);
	if (!is_now && bidder->is_simple && !need->gpus.total &&
	    opening_book_whole_nodes(opening, bidder->nodes))
		return true;
	if (!(bidder->is_simple && !is_choosy && fit(bidder, opening, false)) &&
	    !fit(bidder, opening, true))
		return false;
	if (bidder->books)
		book(bidder, opening);
	return true;
}

static bool is_simple(const struct job *job)
{
	const Yh__Demand *demand = job->request->demand;

	return !job->components && !job->filter.required && !job->filter.excluded &&
	       !demand->contiguous && !demand->switches &&
	       !(demand->constraint && strpbrk(demand->constraint, "*["));
}

static void bidder_prepare(struct bidder *bidder, const struct core *core, struct timetable *table,
			   const struct ticket *ticket)
{
	const struct job *job = ticket->job;
	const struct reservation *own = job_reservation(core, job);
	const struct need *need = &bidder->need;

	*bidder = (struct bidder){core, table, ticket, .is_simple = is_simple(job)};
	bidder->need = filter_complete(&job->filter, &job->need);
	if (job->components)
		bidder->need = (struct need){.min_nodes = job->node_count,
					     .max_nodes = UINT32_MAX,
					     .tasks_per_node = 1,
					     .cpus_per_task = 1};
	else if (job->filter.required || job->filter.excluded)
		bidder->allowed = job_suitable_nodes(core, job);
	bidder->bid = (struct bid){
		.need = need,
		.owner = own && own->nodes ? own->number : 0,
		.length = job_span(core, job),
		.allowed = bidder->allowed,
		.takes_whole_nodes = !job->components && job_takes_whole_nodes(core, job),
		.bidder = bidder,
		.offer = offer_kind,
		.judge = judge,
	};
	/* Even if all its other nodes were of the largest, each would need so much. */
	int64_t others =
		(int64_t)(need->max_nodes - 1) * (table->most_cpus / MAX(need->cpus_per_task, 1));

	if (bidder->is_simple && !need->overcommit)
		bidder->bid.least_tasks = MAX(need->tasks - others, 0);
	license_list_parse(job_terms(job)->licenses, &bidder->licenses, NULL);
	table->plan.effort += 16 + (bidder->allowed ? job->queue->node_count : 0);
}

static struct profile *license_at(const struct bidder *bidder, size_t place)
{
	return timetable_find_license(bidder->core, bidder->table, bidder->ticket->job,
				      bidder->licenses.items[place].name);
}

/* The first moment from then on at which all of its licences are to be had; or NEVER. */
static int64_t await_licenses(const struct bidder *bidder, int64_t moment)
{
	for (size_t i = 0, agreed = 0; agreed < bidder->licenses.count && moment != NEVER; i++) {
		size_t place = i % bidder->licenses.count;
		const struct profile *profile = license_at(bidder, place);
		int64_t found = profile ? profile_find(profile, moment, bidder->bid.length,
						       bidder->licenses.items[place].count)
					: moment;

		agreed = found == moment ? agreed + 1 : 1;
		moment = found;
	}
	return moment;
}

static void book_licenses(const struct bidder *bidder, int64_t start)
{
	for (size_t i = 0; i < bidder->licenses.count; i++)
		if (license_at(bidder, i))
			profile_add(license_at(bidder, i),
				    (struct interval){start, start + bidder->bid.length},
				    -(int64_t)bidder->licenses.items[i].count);
}

static bool bid_for_now(const struct core *core, struct timetable *table,
			const struct ticket *ticket, struct placement *placement, bool books)
{
	AUTO_BIDDER struct bidder bidder;
	int64_t now = MAX(core->now.wall, table->drawn);

	bidder_prepare(&bidder, core, table, ticket);
	bidder.outlook = OUTLOOK_NOW;
	bidder.books = books;
	bidder.placement = placement;
	bidder.bid.earliest = bidder.bid.latest = now;
	if (await_licenses(&bidder, now) != now ||
	    licenses_lacking(core, ticket->job, job_terms(ticket->job)->licenses, NULL, NULL,
			     &(struct license_want){0}) ||
	    plan_search(&table->plan, &bidder.bid) == NEVER)
		return false;
	if (books)
		book_licenses(&bidder, now);
	return true;
}

bool timetable_book_now(const struct core *core, struct timetable *table,
			const struct ticket *ticket, struct placement *placement)
{
	return bid_for_now(core, table, ticket, placement, true);
}

bool timetable_admits(const struct core *core, struct timetable *table, const struct ticket *ticket)
{
	AUTO_PLACEMENT struct placement placement = {0};

	return bid_for_now(core, table, ticket, &placement, false);
}

uint32_t timetable_find_limit(const struct core *core, struct timetable *table,
			      const struct ticket *ticket, uint32_t least)
{
	struct job *job = ticket->job;
	uint32_t own = job->time_limit, good = 0;
	uint32_t low = MAX(howmany(least, 60), 1), high = (MIN(own, INDEFINITE / SECOND) - 1) / 60;

	/* The shortest is tried first, since mostly none will do. */
	for (uint32_t minutes = low; low <= high; minutes = low + (high - low) / 2) {
		job->time_limit = minutes * 60;
		if (timetable_admits(core, table, ticket)) {
			good = job->time_limit;
			low = minutes + 1;
		} else {
			high = minutes - 1;
		}
	}
	job->time_limit = own;
	return good;
}

/* The plan only ever fills up, so no job can start before one just like it that came earlier. */
struct shape {
	struct index_entry entry;
	struct shape_key {
		const void *queue;
		int64_t length;
		uint64_t owner, whole_nodes, disk;
		uint32_t sizes[12];
	} key;
	int64_t start;
};

static struct shape *find_shape(const struct bidder *bidder)
{
	const struct job *job = bidder->ticket->job;
	const Yh__Demand *demand = job->request->demand;
	const struct need *need = &bidder->need;
	const struct shape_key key = {job->queue,
				      bidder->bid.length,
				      bidder->bid.owner,
				      bidder->bid.takes_whole_nodes,
				      demand->temporary_disk,
				      {need->min_nodes, need->max_nodes, need->tasks,
				       need->tasks_per_node, need->cpus_per_task, need->overcommit,
				       need->least_cpus_per_node, need->memory.per_node,
				       need->memory.per_cpu, need->memory.all, need->shape.threads,
				       need->shape.tasks_per_core}};
	uint64_t words[sizeof(key) / sizeof(uint64_t)], hash = 0;

	if (!bidder->is_simple || bidder->licenses.count || need_counts_gpus(need) ||
	    need->generics || demand->constraint || need->shape.sockets || need->shape.cores ||
	    need->shape.tasks_per_socket)
		return NULL;
	memcpy(words, &key, sizeof(key));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		hash = hash * 31 + words[i];
	for (struct index_entry *entry = index_find(&bidder->table->shapes, hash); entry;
	     entry = index_find_next(entry))
		if (!memcmp(&CONTAINER_OF(entry, struct shape, entry)->key, words, sizeof(words)))
			return CONTAINER_OF(entry, struct shape, entry);
	struct shape *shape = arena_take(&bidder->table->arena, sizeof(*shape));

	*shape = (struct shape){.key = key};
	index_add(&bidder->table->shapes, &shape->entry, hash);
	return shape;
}

/* Between two moments at which its licences are to be had, it may not be so. */
static int64_t search_with_licenses(struct bidder *bidder, struct interval starts)
{
	enum { MOST_ROUNDS = 32 };
	bool was_simple = bidder->is_simple;

	bidder->is_simple = bidder->books = false;
	for (int round = 0; round < MOST_ROUNDS; round++) {
		bidder->bid.earliest = await_licenses(bidder, starts.from);
		/* It keeps the licences that come free, but no nodes for a day that nobody knows.
		 */
		if (bidder->bid.earliest >= bidder->table->drawn + INDEFINITE) {
			if (bidder->bid.earliest != NEVER)
				book_licenses(bidder, bidder->bid.earliest);
			return NEVER;
		}
		starts.from = plan_search(&bidder->table->plan, &bidder->bid);
		if (starts.from == NEVER || await_licenses(bidder, starts.from) == starts.from)
			break;
	}
	if (starts.from == NEVER || await_licenses(bidder, starts.from) != starts.from)
		return NEVER;
	bidder->is_simple = was_simple;
	bidder->books = true;
	bidder->bid.earliest = starts.from;
	book_licenses(bidder, starts.from);
	return plan_search(&bidder->table->plan, &bidder->bid);
}

static int64_t search(struct bidder *bidder, struct interval starts)
{
	struct shape *shape = find_shape(bidder);

	bidder->bid.earliest = MAX(starts.from, shape ? shape->start : 0);
	bidder->bid.latest = starts.until;
	if (bidder->licenses.count)
		return search_with_licenses(bidder, starts);
	int64_t start = bidder->bid.earliest == NEVER
				? NEVER
				: plan_search(&bidder->table->plan, &bidder->bid);

	if (shape)
		shape->start = start;
	return start;
}

int64_t timetable_book(const struct core *core, struct timetable *table,
		       const struct ticket *ticket, struct interval starts, struct bitmap *nodes)
{
	struct job *job = ticket->job;
	const struct reservation *own = job_reservation(core, job);
	int64_t patience = job_switch_patience(core, job), start = NEVER;
	uint32_t limit = job->time_limit;
	AUTO_PLACEMENT struct placement placement = {0};
	AUTO_BIDDER struct bidder bidder;

	job->time_limit = job->request->demand->least_time ?: limit;
	bidder_prepare(&bidder, core, table, ticket);
	job->time_limit = limit;
	bidder.outlook = OUTLOOK_PLANNED;
	bidder.books = true;
	bidder.placement = &placement;
	bidder.nodes = nodes;
	if (own)
		starts = (struct interval){MAX(starts.from, own->current.from),
					   MIN(starts.until, own->current.until - 1)};
	if (patience > starts.from)
		start = search(&bidder,
			       (struct interval){starts.from, MIN(patience, starts.until)});
	starts.from = MAX(starts.from, patience);
	return start == NEVER ? search(&bidder, starts) : start;
}
