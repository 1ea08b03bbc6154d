/* Writes what a controller has to tell. To be told the same again changes nothing. */
#include <inttypes.h>
#include <string.h>

#include "base/set/hostlist.h"
#include "ctl/acct/history/rows.h"
#include "ctl/acct/schema.h"
#include "wire/message.h"

/* Rows that are to be changed once the query that has found them is over. */
struct found {
	const struct visit *visit;
	Yh__Annals **items;
	size_t count, capacity;
};

static void found_release(struct found *found)
{
	while (found->count)
		message_free(found->items[--found->count]);
	free(found->items);
}
#define AUTO_FOUND __attribute__((cleanup(found_release)))

static int keep_row(void *owner, const struct value *row)
{
	struct found *found = owner;

	RESERVE(found->items, found->capacity, found->count + 1);
	int result = row_read(found->visit, row[0].bytes, 0, &found->items[found->count]);

	found->count += result == 0;
	return result;
}

static int end_earlier_jobs(const struct visit *visit, const char *cluster, int64_t moment)
{
	AUTO_FOUND struct found found = {.visit = visit};
	int result = visit_query(
		visit,
		STATEMENT("SELECT body FROM jobs WHERE cluster = ? AND span = ? AND submitted < ?",
			  TEXT_VALUE(cluster), NUMBER_VALUE(SPAN_OF_UNFINISHED),
			  NUMBER_VALUE(moment)),
		keep_row, &found);

	for (size_t i = 0; i < found.count && result == 0; i++) {
		Yh__Annal *annal = found.items[i]->each[0];

		annal->job->state = YH__JOB_STATE__JOB_CANCELLED;
		annal->job->ended = moment;
		free(annal->job->why);
		annal->job->why = xstrdup("was forgotten when the controller started afresh");
		result = row_put(visit, cluster, annal);
	}
	return result;
}

static int compare_events(const void *left, const void *right)
{
	const Yh__Annal__Event *a = (*(Yh__Annals *const *)left)->each[0]->event;
	const Yh__Annal__Event *b = (*(Yh__Annals *const *)right)->each[0]->event;

	return (int)a->kind - (int)b->kind ?: strcmp(a->name, b->name);
}

static bool is_the_same(const Yh__Annal__Event *a, const Yh__Annal__Event *b)
{
	return a->cpus == b->cpus && strcmp(a->state ?: "", b->state ?: "") == 0 &&
	       strcmp(a->reason ?: "", b->reason ?: "") == 0 &&
	       strcmp(a->user ?: "", b->user ?: "") == 0;
}

/* An open event that goes on loses its `began`, as a mark. Any other begins now. */
static int note_event(const struct found *open, const char *cluster, Yh__Annal__Event event)
{
	Yh__Annal annal = YH__ANNAL__INIT;
	Yh__Annals key = {.n_each = 1, .each = &(Yh__Annal *){&annal}};

	annal.body_case = YH__ANNAL__BODY_EVENT;
	annal.event = &event;
	Yh__Annals **before = bsearch(&(Yh__Annals *){&key}, open->items, open->count,
				      sizeof(void *), compare_events);

	if (before && is_the_same((*before)->each[0]->event, &event)) {
		(*before)->each[0]->event->began = 0;
		return 0;
	}
	return row_put(open->visit, cluster, &annal);
}

static int note_events(const struct found *open, const char *cluster, Yh__Annal__Event event)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];

	if (event.kind != YH__ANNAL__EVENT__KIND__OUTAGE)
		return note_event(open, cluster, event);
	int result = hostlist_parse(event.name, &names, open->visit->error);

	for (uint32_t i = 0; result == 0 && i < hostlist_count(names); i++) {
		event.name = (char *)hostlist_name(names, i, name);
		result = note_event(open, cluster, event);
	}
	return result;
}

static int take_census(const struct visit *visit, const char *cluster,
		       const Yh__Annal__Census *census)
{
	AUTO_FOUND struct found open = {.visit = visit};
	int result =
		visit_query(visit,
			    STATEMENT("SELECT body FROM events WHERE cluster = ? AND ended = ?",
				      TEXT_VALUE(cluster), NUMBER_VALUE(UNFINISHED)),
			    keep_row, &open);

	RESERVE(open.items, open.capacity, 1);
	qsort(open.items, open.count, sizeof(void *), compare_events);
	for (size_t i = 0; i < census->n_events && result == 0; i++) {
		Yh__Annal__Event event = *census->events[i];

		event.began = census->taken;
		result = note_events(&open, cluster, event);
	}
	for (size_t i = 0; i < open.count && result == 0; i++) {
		Yh__Annal *annal = open.items[i]->each[0];

		MESSAGE_SET(annal->event, ended, census->taken);
		if (annal->event->began && annal->event->began < census->taken)
			result = row_put(visit, cluster, annal);
	}
	return result;
}

/* A short job is told of several times in one chronicle, and only the last need be written. */
static void drop_outdated(Yh__Annals *annals)
{
	const Yh__Annal__Job *latest[4096] = {0};

	for (size_t i = annals->n_each; i--;) {
		Yh__Annal *annal = annals->each[i];

		if (annal->body_case != YH__ANNAL__BODY_JOB || annal->cluster)
			continue;
		const Yh__Annal__Job **slot = &latest[annal->job->id % ARRAY_SIZE(latest)];

		if (*slot && (*slot)->id == annal->job->id &&
		    (*slot)->submitted == annal->job->submitted)
			annals->each[i] = NULL;
		else
			*slot = annal->job;
	}
}

static int take_annals(const struct visit *visit, struct bytes packed)
{
	AUTO_ARENA struct arena arena = {0};
	Yh__Annals *annals = message_unpack_into(&arena, &yh__annals__descriptor, packed);
	int result = 0;

	if (!annals)
		return FAIL(visit->error, EBADMSG, "It is no archive of yhrm's, or a damaged one");
	drop_outdated(annals);
	for (size_t i = 0; i < annals->n_each && result == 0; i++) {
		const Yh__Annal *annal = annals->each[i];
		const char *cluster =
			annal && annal->cluster ? annal->cluster : visit->asker->cluster;

		if (annal && annal->body_case == YH__ANNAL__BODY_CENSUS)
			result = take_census(visit, cluster, annal->census);
		else if (annal && annal->body_case == YH__ANNAL__BODY_FRESH_START)
			result = end_earlier_jobs(visit, cluster, annal->fresh_start);
		else if (annal)
			result = row_put(visit, cluster, annal);
	}
	return result;
}

/* The sequence of the last that has been taken from the chronicle's source. */
static int find_last(const struct visit *visit, const Yh__Chronicle *chronicle, const char *source,
		     int64_t *last)
{
	AUTO_FREE char *name = xasprintf("start of %s", source);
	int64_t started = 0;
	int result = fact_get(visit->database, source, last, visit->error)
			     ?: fact_get(visit->database, name, &started, visit->error);

	if (result < 0 || started == chronicle->started)
		return result;
	*last = MIN(*last, chronicle->inherited);
	return fact_set(visit->database, source, *last, visit->error)
		       ?: fact_set(visit->database, name, chronicle->started, visit->error);
}

int history_take(const struct visit *visit, const Yh__Chronicle *chronicle)
{
	AUTO_FREE char *source = xasprintf("source %" PRId64, chronicle->source);
	AUTO_BUFFER struct buffer news = {0};
	int64_t last = 0, sequence = chronicle->sequence;
	int result = chronicle->has_source ? find_last(visit, chronicle, source, &last) : 0;

	for (size_t i = 0; i < chronicle->n_annals; i++)
		if (!chronicle->has_source || sequence++ > last)
			buffer_append(&news, chronicle->annals[i].data, chronicle->annals[i].len);
	if (result < 0 || !buffer_size(&news))
		return result;
	result = take_annals(visit, buffer_bytes(&news));
	if (result == 0 && chronicle->has_source)
		result = fact_set(visit->database, source, sequence - 1, visit->error);
	return result;
}
