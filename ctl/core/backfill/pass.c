/* Goes through the tickets of all queues in order, and starts or books each. */
#include "ctl/core/backfill/backfill.h"
#include "ctl/core/backfill/timetable.h"
#include "ctl/core/batch/split.h"
#include "ctl/core/job/span.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

enum {
	COST_OF_TICKET = 16,
	COST_OF_START = 256,
	/* After a pass that has cost more it rests three times as long, a unit being about 16 ns.
	 */
	BRIEF_PASS = 8 * 1024,
	UNITS_PER_RESTING_MICROSECOND = 20,
	MOST_NAMED = 100, /* jobs whose nodes are kept, to be shown */
	MOST_AHEAD = 256, /* for a plan that is made on request */
};

/* How far a pass has come. */
struct pass {
	struct timetable *table;
	struct place_in_line place; /* of the last ticket that it has dealt with */
	bool has_place, has_more;
	uint32_t tested, planned, started;
	struct index tallies;
	struct arena arena;
	uint32_t named_count;
	struct {
		uint32_t job;
		struct bitmap *nodes;
	} named[MOST_NAMED];
};

struct backfill {
	struct pass pass;
	uint64_t effort; /* since it last rested */
	int64_t rests_until;
};

struct backfill *backfill_create(void)
{
	return NEW(struct backfill);
}

static void end_pass(struct core *core)
{
	struct pass *pass = &core->backfill->pass;

	while (pass->named_count)
		bitmap_destroy(pass->named[--pass->named_count].nodes);
	timetable_destroy(TAKE(pass->table));
	index_release(&pass->tallies);
	arena_release(&pass->arena);
	memset(pass, 0, offsetof(struct pass, named));
	bitmap_destroy(TAKE(core->contested));
}

void backfill_reset(struct core *core)
{
	core->plan_is_outdated |= core->contested != NULL;
	end_pass(core);
}

void backfill_destroy(struct core *core)
{
	end_pass(core);
	free(core->backfill);
}

/* In a simulation nobody reads planned starts, so they are worth only the jobs that they start. */
static bool is_of_use(const struct core *core)
{
	return !core->is_simulated || core_backfills(core) || core->reservations->count;
}

static void begin_pass(struct core *core)
{
	struct pass *pass = &core->backfill->pass;

	end_pass(core);
	core->plan_is_outdated = false;
	FOR_EACH_QUEUE(queue, core) {
		queue->is_contested = queue->has_left_plan = false;
		queue->last_planned = 0;
		for (uint32_t line = 0; line < queue_line_count(core, queue); line++)
			queue->is_contested |= queue_first(queue, line) != NULL;
		if (!queue->is_contested)
			continue;
		core->contested = core->contested ?: bitmap_create(core->conf->node_count);
		bitmap_or(core->contested, queue->partition->nodes);
	}
	pass->has_more = core->contested;
	pass->table = core->contested ? timetable_draw(core) : NULL;
}

void backfill_invite(struct core *core, const struct job *job)
{
	struct pass *pass = &core->backfill->pass;

	for (const struct ticket *ticket = job->tickets;
	     is_of_use(core) && ticket < job->tickets + job->ticket_count; ticket++) {
		struct place_in_line place = ticket_place(ticket);

		if (!ticket->is_queued || ticket->planned != PLAN_NOT_YET)
			continue;
		if (pass->table && ticket->queue->is_contested &&
		    (!pass->has_place || place_compare(&pass->place, &place) < 0))
			pass->has_more = true;
		else
			core->plan_is_outdated = true;
	}
}

static bool is_outdated(const struct core *core)
{
	FOR_EACH_QUEUE(queue, core)
		if (queue->has_left_plan && core->contested)
			return true;
	return core->plan_is_outdated;
}

int64_t backfill_next_deadline(const struct core *core)
{
	if (core->is_paused)
		return NEVER;
	if (core->backfill->pass.has_more)
		return core->now.steady;
	return is_outdated(core) ? MAX(core->backfill->rests_until, core->now.steady) : NEVER;
}

struct tally_of_tests {
	struct index_entry entry;
	uint32_t count;
};

/* Counts one more under a key, and returns whether that is over the limit, if there is one. */
static bool exceeds(struct pass *pass, uint32_t limit, uint64_t uid, uint64_t queue)
{
	uint64_t key = queue << 33 | uid;
	struct index_entry *entry = limit ? index_find(&pass->tallies, key) : NULL;

	if (!limit)
		return false;
	if (!entry) {
		entry = arena_take(&pass->arena, sizeof(struct tally_of_tests));
		*(struct tally_of_tests *)entry = (struct tally_of_tests){0};
		index_add(&pass->tallies, entry, key);
	}
	return ++((struct tally_of_tests *)entry)->count > limit;
}

/* A job that nothing else would start is never passed over. */
static bool is_past_depth(struct core *core, const struct ticket *ticket)
{
	const struct conf_parameters *most = &core->conf->scheduling.parameters;
	struct pass *pass = &core->backfill->pass;
	uint64_t user = 1 + (uint64_t)ticket->job->identity->uid,
		 queue = 1 + ticket->queue - core->queues;
	bool is_past = (most->most_tested && pass->tested >= most->most_tested) ||
		       exceeds(pass, most->most_of_user_in_partition, user, queue) ||
		       exceeds(pass, most->most_of_user, user, 0) ||
		       exceeds(pass, most->most_of_partition, 0, queue);

	pass->tested += !is_past;
	return is_past && ticket != ticket->queue->head && !job_terms(ticket->job)->reservation;
}

static bool may_start(const struct core *core, const struct ticket *ticket)
{
	const struct queue *queue = ticket->queue;
	uint32_t most = core->conf->scheduling.parameters.most_started;

	if (ticket->line == LINE_RESERVATIONS || (ticket == queue->head && queue->is_deferred))
		return true;
	return core_backfills(core) && (!most || core->backfill->pass.started < most);
}

/* With --time-min, for as long as it can have. Returns whether the ticket may be gone. */
static bool try_to_start(struct core *core, struct ticket *ticket)
{
	struct timetable *table = core->backfill->pass.table;
	AUTO_PLACEMENT struct placement placement = {0};
	struct job *job = ticket->job;
	uint32_t own = job->time_limit, least = job->request->demand->least_time, granted = own;

	if (!timetable_book_now(core, table, ticket, &placement)) {
		granted = least ? timetable_find_limit(core, table, ticket, least) : 0;
		job->time_limit = granted;
		bool fits = granted && timetable_book_now(core, table, ticket, &placement);

		job->time_limit = own;
		if (!fits)
			return false;
	}
	table->plan.effort += COST_OF_START;
	if (!job->components && limits_bar_selection(core, ticket, &placement.selection))
		return core->plan_is_outdated = true;
	if (job->components)
		het_take_nodes(core, job, &placement.parting);
	job = array_take_first(core, job);
	job->time_limit = granted;
	job_start(core, job, job->components ? NULL : &placement.selection);
	core->backfill->pass.started++;
	return true;
}

/* Books an array's first tasks too. `nodes` may be NULL. */
static int64_t book(const struct core *core, struct timetable *table, const struct ticket *ticket,
		    int64_t earliest, struct bitmap *nodes)
{
	const struct conf_parameters *most = &core->conf->scheduling.parameters;
	const struct job *job = ticket->job;
	struct interval starts = {earliest, most->horizon ? core->now.wall + most->horizon * SECOND
							  : NEVER - 1};
	uint32_t tasks = MIN(job_size(job), MAX(most->most_of_array, 1));

	if (job->part && job->part->array->throttle)
		tasks = MIN(tasks, job->part->array->throttle);
	int64_t first = timetable_book(core, table, ticket, starts, nodes);

	for (starts.from = first; starts.from != NEVER && tasks-- > 1;)
		starts.from = timetable_book(core, table, ticket, starts, NULL);
	return first;
}

/* A job has room in only one of its partitions: the first that it has in this pass. */
static bool is_booked_elsewhere(const struct ticket *ticket)
{
	const struct job *job = ticket->job;

	for (const struct ticket *other = job->tickets; other < job->tickets + job->ticket_count;
	     other++)
		if (other != ticket && other->is_queued && ticket_precedes(other, ticket) &&
		    (job->components || other->planned != PLAN_NONE))
			return true;
	return false;
}

static bool can_run(const struct ticket *ticket)
{
	const struct job *job = ticket->job;

	return queue_is_scheduled(ticket->queue) && !job_is_throttled(job) &&
	       !(job->components && (het_find_halted(job) || is_booked_elsewhere(ticket)));
}

static void plan_ticket(struct core *core, struct ticket *ticket)
{
	struct pass *pass = &core->backfill->pass;
	struct queue *queue = ticket->queue;
	uint32_t most = core->conf->scheduling.parameters.most_planned;
	bool keeps_order = !core_backfills(core) && ticket->line == LINE_MAIN;

	if ((most && pass->planned >= most) || is_booked_elsewhere(ticket))
		return;
	AUTO(bitmap)
	nodes = pass->named_count < MOST_NAMED && !core->is_simulated
			? bitmap_create(core->conf->node_count)
			: NULL;
	int64_t start =
		book(core, pass->table, ticket,
		     MAX(core->now.wall + SECOND, keeps_order ? queue->last_planned : 0), nodes);

	if (ticket->line == LINE_MAIN && (start != NEVER || keeps_order))
		queue->last_planned = MAX(queue->last_planned, start);
	if (start == NEVER)
		return;
	pass->planned++;
	ticket->planned = start < pass->table->drawn + INDEFINITE ? start / SECOND : PLAN_UNDATED;
	if (nodes) {
		pass->named[pass->named_count].job = ticket->job->id;
		pass->named[pass->named_count++].nodes = TAKE(nodes);
	}
}

/* After a start the pass stays where it is, since the ticket may be an array's and have more. */
static void deal_with(struct core *core, struct ticket *ticket)
{
	struct pass *pass = &core->backfill->pass;
	struct place_in_line place = ticket_place(ticket);

	core->plan_is_outdated |= !ticket->queue->is_contested;
	ticket->planned = PLAN_NOT_YET;
	if (ticket->queue->is_contested && can_run(ticket) && !is_past_depth(core, ticket)) {
		job_adapt(core, ticket->job, ticket->queue);
		if (limits_bar(core, ticket) ||
		    (may_start(core, ticket) && try_to_start(core, ticket)))
			return;
		plan_ticket(core, ticket);
	}
	ticket->planned = ticket->planned ?: PLAN_NONE;
	pass->place = place;
	pass->has_place = true;
}

uint32_t backfill_run(struct core *core, uint32_t budget)
{
	struct backfill *backfill = core->backfill;
	struct pass *pass = &backfill->pass;
	bool is_due = is_outdated(core) && backfill->rests_until <= core->now.steady;

	/* One that has been through all before is not worth going on with. */
	if (is_due && (!pass->has_more || !backfill->effort))
		begin_pass(core);
	if (!pass->table)
		return 0;
	uint64_t *effort = &pass->table->plan.effort;

	while (pass->has_more && *effort < budget) {
		struct ticket *ticket =
			tickets_first_after(core, pass->has_place ? &pass->place : NULL);

		pass->has_more = ticket;
		*effort += COST_OF_TICKET + core->conf->partition_count;
		if (ticket)
			deal_with(core, ticket);
	}
	uint32_t spent = MIN(*effort, UINT32_MAX / 2);

	*effort = 0;
	backfill->effort += spent;
	if (pass->has_more)
		return spent;
	if (backfill->effort > BRIEF_PASS && !core->is_simulated)
		backfill->rests_until =
			core->now.steady + backfill->effort / UNITS_PER_RESTING_MICROSECOND;
	backfill->effort = 0;
	return spent;
}

int64_t job_planned_start(const struct core *core, const struct job *job)
{
	const struct reservation *own = job_reservation(core, job);
	int64_t start = NEVER;

	if (job->reason == YH__STORE__REASON__RESERVATION && own && !own->is_active)
		return own->current.from;
	for (uint32_t i = 0; i < job->ticket_count; i++)
		if (job->tickets[i].planned > PLAN_UNDATED)
			start = MIN(start, job->tickets[i].planned * SECOND);
	return start == NEVER ? 0 : MAX(start, core->now.wall);
}

const struct bitmap *job_planned_nodes(const struct core *core, const struct job *job)
{
	const struct pass *pass = &core->backfill->pass;

	for (uint32_t i = 0; i < pass->named_count; i++)
		if (pass->named[i].job == job->id)
			return pass->named[i].nodes;
	return NULL;
}

struct timetable *backfill_plan_ahead_of(const struct core *core, const struct ticket *ticket)
{
	uint32_t most = core->conf->scheduling.parameters.most_planned ?: UINT32_MAX, count = 0;
	AUTO(timetable) table = timetable_draw(core);
	struct place_in_line place;

	for (struct ticket *ahead = tickets_first_after(core, NULL);
	     ahead && ticket_precedes(ahead, ticket) && count < most;
	     ahead = tickets_first_after(core, &place)) {
		place = ticket_place(ahead);
		if (++count > MOST_AHEAD)
			return NULL;
		job_adapt(core, ahead->job, ahead->queue);
		if (ahead->job->id != ticket->job->id && can_run(ahead) &&
		    !is_booked_elsewhere(ahead))
			book(core, table, ahead, core->now.wall, NULL);
	}
	return TAKE(table);
}

int64_t backfill_latest_start(const struct core *core, const struct queue *queue)
{
	return core->contested && queue->is_contested ? queue->last_planned : 0;
}
