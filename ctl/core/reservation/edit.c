/* The events that create, update and delete a reservation. A refused one changes nothing. */
#include <string.h>

#include "ctl/core/admin/edits.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

#define CHANGE(name) YH__EDIT_RESERVATION__CHANGE__##name

enum { MOST_RESERVATIONS = 1024, LONGEST_NAME = 128 };

static const struct job *find_job_within(const struct core *core, const char *name)
{
	LIST_FOR_EACH(struct job, job, &core->running, item)
		if (text_equals(job_terms(job)->reservation, name))
			return job;
	return NULL;
}

/* One that is moved keeps its length. */
static int settle_times(struct reservation_draft *draft, const struct reservation *old,
			struct error *error)
{
	Yh__Reservation *facts = draft->facts;
	uint32_t repeats = facts->flags & (RESERVED(DAILY) | RESERVED(WEEKLY));
	int64_t length = draft->duration,
		period = (repeats == RESERVED(DAILY) ? 1 : 7) * 86400 * SECOND;

	if (!old && (!draft->has_start || (!draft->has_end && !length)))
		return FAIL(error, EINVAL, "A reservation needs %s",
			    draft->has_start ? "an EndTime or a Duration" : "a StartTime");
	if (draft->has_end && length)
		return FAIL(error, EINVAL, "Give only one of EndTime and Duration");
	if (old && !length && !draft->has_end)
		length = old->facts->end ? old->current.until - old->current.from : NEVER;
	if (length)
		facts->end = length == NEVER ? 0 : facts->start + length;
	if (facts->end && facts->end <= facts->start)
		return FAIL(error, EINVAL, "Invalid EndTime value: it is not after the StartTime");
	if (repeats == (RESERVED(DAILY) | RESERVED(WEEKLY)))
		return FAIL(error, EINVAL,
			    "Invalid Flags value: DAILY and WEEKLY exclude each other");
	if (repeats && (!facts->end || facts->end - facts->start > period))
		return FAIL(error, EINVAL,
			    "Invalid Duration value: it would come again before it ends");
	if (!repeats && facts->end && facts->end <= draft->core->now.wall)
		return FAIL(error, EINVAL,
			    "Invalid StartTime value: the reservation would be over already");
	return 0;
}

static int settle_name(const struct core *core, Yh__Reservation *facts, struct error *error)
{
	const char *first = facts->accounts ?: facts->users;

	for (uint32_t number = core->reservations->made + 1; !*facts->name; number++) {
		AUTO_FREE char *name =
			xasprintf("%.*s_%u", (int)MIN(strcspn(first, ","), 64), first, number);

		if (!reservation_find(core, name))
			text_replace(&facts->name, name);
	}
	for (const char *at = facts->name; *at; at++)
		if ((unsigned char)*at <= ' ' || strchr(",=", *at) ||
		    at - facts->name >= LONGEST_NAME)
			return FAIL(error, EINVAL,
				    "A reservation's name has at most %d bytes, and no blank, ',' "
				    "or '='",
				    LONGEST_NAME);
	if (reservation_find(core, facts->name))
		return FAIL(error, EEXIST, "Duplicate reservation name: %s", facts->name);
	if (core->reservations->count == MOST_RESERVATIONS)
		return FAIL(error, E2BIG, "There may be only %d reservations", MOST_RESERVATIONS);
	return 0;
}

/* Nodes that were chosen by count are chosen again when what they were chosen from changes. */
static uint32_t count_to_choose_again(const Yh__Reservation *facts, const struct reservation *old)
{
	if (!old || !old->nodes || !*facts->nodes || facts->flags & RESERVED(SPEC_NODES) ||
	    (text_equals(facts->partition, old->facts->partition) &&
	     text_equals(facts->features, old->facts->features)))
		return 0;
	return bitmap_count(old->nodes);
}

static int settle_nodes(struct reservation_draft *draft, const struct reservation *old,
			struct error *error)
{
	const struct conf *conf = draft->core->conf;
	Yh__Reservation *facts = draft->facts;

	if (draft->has_nodes && draft->node_count)
		return FAIL(error, EINVAL, "Give only one of Nodes and NodeCnt");
	if (draft->has_nodes || draft->node_count)
		facts->flags = (facts->flags & ~RESERVED(SPEC_NODES)) |
			       (draft->has_nodes && *facts->nodes ? RESERVED(SPEC_NODES) : 0);
	int partition = conf_find_partition(conf, facts->partition);

	if (facts->partition && partition >= 0 && strcmp(facts->nodes, "ALL") == 0) {
		free(facts->nodes);
		facts->nodes = conf_format_nodes(conf, conf->partitions[partition].nodes);
	}
	uint32_t count = draft->node_count ?: count_to_choose_again(facts, old);

	if (!count)
		return *facts->nodes || facts->licenses
			       ? 0
			       : FAIL(error, EINVAL,
				      "A reservation needs Nodes, NodeCnt or Licenses");
	if (partition >= 0)
		text_replace(&facts->partition, conf->partitions[partition].name);
	AUTO(reservation) sketch = reservation_create(draft->core, facts);

	return reservation_choose_nodes(draft->core, sketch, old, count, &facts->nodes, error);
}

/* What only changes who may use it is not held against jobs that it has been made to ignore. */
static bool claims_the_same(const Yh__Reservation *a, const Yh__Reservation *b)
{
	return a->start == b->start && a->end == b->end && a->flags == b->flags &&
	       text_equals(a->nodes, b->nodes) && text_equals(a->partition, b->partition) &&
	       text_equals(a->features, b->features);
}

static int draw_up(const struct core *core, const Yh__EditReservation *request,
		   const struct reservation *old, struct reservation **made, struct error *error)
{
	Yh__Reservation before = YH__RESERVATION__INIT;

	before.name = request->name ?: "";
	before.nodes = "";
	if (old) {
		before = *old->facts;
		before.start = old->current.from;
		before.end = before.end ? old->current.until : 0;
	}
	AUTO_MESSAGE Yh__Reservation *facts = message_copy(&before);
	struct reservation_draft draft = {.core = core, .facts = facts};
	int result =
		reservation_draft_apply(&draft, request, error) ?: settle_times(&draft, old, error);

	if (result == 0 && !facts->users && !facts->accounts)
		return FAIL(error, EINVAL, "A reservation needs Users or Accounts");
	if (result == 0 && old && facts->start > core->now.wall &&
	    find_job_within(core, facts->name))
		return FAIL(error, EBUSY, "Invalid StartTime value: job %u is running in it",
			    find_job_within(core, facts->name)->id);
	result = result ?: old ? 0 : settle_name(core, facts, error);
	result = result ?: settle_nodes(&draft, old, error);
	if (result)
		return result;
	*made = reservation_create(core, facts);
	return old && claims_the_same(facts, &before) ? 0
						      : reservation_check_nodes(core, *made, error);
}

static void rebind_jobs(struct core *core, const struct reservation *reservation)
{
	LIST_FOR_EACH(struct job, job, &core->running, item) {
		if (!reservation->is_active || job_reservation(core, job) != reservation)
			continue;
		reservation_bind(core, job);
		job_plan_clock(core, job);
		journal_save(core, &job->record, CHANGES_URGENT);
	}
}

static int put(struct core *core, const Yh__EditReservation *request, struct reservation *old,
	       struct error *error)
{
	struct reservations *all = core->reservations;
	AUTO(reservation) made = NULL;
	int result = old && !request->n_settings ? FAIL(error, EINVAL, "No changes specified")
						 : draw_up(core, request, old, &made, error);

	if (result)
		return result;
	size_t place = old ? old->number - 1 : all->count++;

	RESERVE(all->items, all->capacity, all->count);
	all->items[place] = TAKE(made);
	all->made += !old;
	journal_remark(core, "reservation %s was %s", all->items[place]->facts->name,
		       old ? "updated" : "created");
	if (old)
		rebind_jobs(core, all->items[place]);
	reservation_destroy(old);
	return 0;
}

static int drop(struct core *core, struct reservation *old, struct error *error)
{
	struct reservations *all = core->reservations;
	const struct job *job = find_job_within(core, old->facts->name);

	if (job)
		return FAIL(error, EBUSY,
			    "Requested reservation is in use: job %u is running in it", job->id);
	memmove(all->items + old->number - 1, all->items + old->number,
		(all->count-- - old->number) * sizeof(void *));
	journal_remark(core, "reservation %s was deleted", old->facts->name);
	reservation_destroy(old);
	return 0;
}

int core_edit_reservation(struct core *core, const Yh__EditReservation *request,
			  const uint8_t *token, const char **name, struct error *error)
{
	struct reservations *all = core->reservations;
	bool is_new = request->change == CHANGE(CREATE);
	struct reservation *old = is_new ? NULL : reservation_find(core, request->name);

	*name = memcmp(token, all->latest_token, RPC_TOKEN_SIZE) ? request->name : all->latest_name;
	if (edits_know_token(core, token))
		return 0;
	if (!is_new && !old)
		return FAIL(error, ENOENT, RESERVATION_INVALID ": there is no reservation %.128s",
			    request->name ?: "");
	int result = request->change == CHANGE(DELETE) ? drop(core, old, error)
						       : put(core, request, old, error);

	if (result)
		return result;
	if (is_new) {
		memcpy(all->latest_token, token, RPC_TOKEN_SIZE);
		text_replace(&all->latest_name, all->items[all->count - 1]->facts->name);
		*name = all->latest_name;
	}
	edits_commit(core, token);
	journal_save(core, &all->record, CHANGES_URGENT);
	reservations_watch(core);
	return 0;
}
