/*
 * A search is a series of ranges of an index, one for each place: a cluster, and within it an id,
 * or a user and a class of length. A page goes on from its cursor, so nothing is kept between
 * pages.
 */
#include <string.h>

#include "ctl/acct/history/filter.h"
#include "ctl/acct/registry/names.h"
#include "wire/message.h"

/* A page ends at the first of these. Each is some milliseconds' work. */
enum { ROWS_PER_PAGE = 2000, BYTES_PER_PAGE = MIB, MOST_STEP_ROWS = 200000 };

#define AFTER "(job > ? OR (job = ? AND submitted > ?))"
#define IN_RANGE "span = ? AND ended >= ? AND ended <= ? AND (ended > ? OR " AFTER ") "
#define IN_ORDER "ORDER BY ended, job, submitted LIMIT ?"
#define COLUMNS "SELECT body, ended, job, submitted FROM jobs WHERE cluster = ? AND "

struct search {
	const struct visit *visit;
	const Yh__Recall *request;
	struct job_filter_of_history filter;
	struct strings clusters;
	bool is_private, hides_reservations;
	Yh__Recall__Cursor cursor;
	char *event_name; /* the cursor's */
	struct buffer page;
	unsigned seen;
};

static void search_release(struct search *search)
{
	history_filter_release(&search->filter);
	strings_release(&search->clusters);
	buffer_release(&search->page);
	free(search->event_name);
}

static bool is_full(const struct search *search)
{
	return search->seen >= ROWS_PER_PAGE || buffer_size(&search->page) >= BYTES_PER_PAGE;
}

static int append_row(void *page, const struct value *row)
{
	buffer_append(page, row[0].bytes.data, row[0].bytes.size);
	return 0;
}

static int take_job(void *owner, const struct value *row)
{
	struct search *search = owner;
	AUTO_MESSAGE Yh__Annals *annals = NULL;
	int result = row_read(search->visit, row[0].bytes, YH__ANNAL__BODY_JOB, &annals);

	if (result)
		return result;
	const char *cluster = annals->each[0]->cluster;
	const Yh__Annal__Job *job = annals->each[0]->job;

	search->cursor.ended = row[1].number;
	search->cursor.job = row[2].number;
	search->cursor.submitted = row[3].number;
	search->seen++;
	if (!history_filter_admits(&search->filter, job) ||
	    (search->is_private &&
	     !viewer_sees_work(&search->visit->viewer, cluster, job->account, job->user)))
		return is_full(search);
	append_row(&search->page, row);
	if (search->request->with_steps && job->started)
		result = visit_query(
			search->visit,
			STATEMENT("SELECT body FROM steps WHERE cluster = ? AND job = ? AND "
				  "submitted = ? ORDER BY step, part LIMIT ?",
				  TEXT_VALUE(cluster), row[2], row[3],
				  NUMBER_VALUE(MOST_STEP_ROWS)),
			append_row, &search->page);
	return result ?: is_full(search);
}

/* An id has two places: as a job's, and as an array's. */
static int search_by_id(struct search *search, struct value cluster, uint32_t place)
{
	struct value id = NUMBER_VALUE(search->request->jobs[place / 2]),
		     job = NUMBER_VALUE(search->cursor.job);
	struct value submitted = NUMBER_VALUE(search->cursor.submitted),
		     most = NUMBER_VALUE(ROWS_PER_PAGE);

	if (!id.number)
		return 0;
	if (place % 2 == 0)
		return visit_query(search->visit,
				   STATEMENT(COLUMNS "job = ? AND submitted > ? AND array_id <> "
						     "job ORDER BY submitted LIMIT ?",
					     cluster, id, submitted, most),
				   take_job, search);
	return visit_query(search->visit,
			   STATEMENT(COLUMNS "array_id = ? AND job >= ? AND " AFTER
					     " ORDER BY job, submitted LIMIT ?",
				     cluster, id, job, job, job, submitted, most),
			   take_job, search);
}

static int search_by_time(struct search *search, struct value cluster, uint32_t place)
{
	const Yh__Recall__Cursor *cursor = &search->cursor;
	int64_t longest = span_longest(place % SPAN_CLASSES);
	struct value span = NUMBER_VALUE(place % SPAN_CLASSES), job = NUMBER_VALUE(cursor->job);
	struct value first = NUMBER_VALUE(MAX(cursor->ended, search->filter.from));
	struct value last =
		NUMBER_VALUE(longest == UNFINISHED ? longest : search->filter.until + longest);
	struct value submitted = NUMBER_VALUE(cursor->submitted),
		     most = NUMBER_VALUE(ROWS_PER_PAGE);

	if (!search->request->n_users)
		return visit_query(search->visit,
				   STATEMENT(COLUMNS IN_RANGE IN_ORDER, cluster, span, first, last,
					     first, job, job, submitted, most),
				   take_job, search);
	return visit_query(search->visit,
			   STATEMENT(COLUMNS "owner = ? AND " IN_RANGE IN_ORDER, cluster,
				     TEXT_VALUE(search->request->users[place / SPAN_CLASSES]), span,
				     first, last, first, job, job, submitted, most),
			   take_job, search);
}

/* They all have the same `ended`, so the cursor goes by the id alone. */
static int search_unfinished(struct search *search, struct value cluster, uint32_t place)
{
	struct value span = NUMBER_VALUE(SPAN_OF_UNFINISHED), ended = NUMBER_VALUE(UNFINISHED);
	struct value job = NUMBER_VALUE(search->cursor.job), most = NUMBER_VALUE(ROWS_PER_PAGE);
	struct value submitted = NUMBER_VALUE(search->cursor.submitted);

#define OPEN "span = ? AND ended = ? AND job >= ? AND " AFTER " ORDER BY job, submitted LIMIT ?"
	if (!search->request->n_users)
		return visit_query(search->visit,
				   STATEMENT(COLUMNS OPEN, cluster, span, ended, job, job, job,
					     submitted, most),
				   take_job, search);
	return visit_query(search->visit,
			   STATEMENT(COLUMNS "owner = ? AND " OPEN, cluster,
				     TEXT_VALUE(search->request->users[place / SPAN_CLASSES]), span,
				     ended, job, job, job, submitted, most),
			   take_job, search);
}

static int take_event(void *owner, const struct value *row)
{
	struct search *search = owner;

	free(search->event_name);
	search->event_name = xstrndup((const char *)row[2].bytes.data, row[2].bytes.size);
	search->cursor.ended = row[1].number;
	search->cursor.submitted = row[3].number;
	search->seen++;
	/* An event's key begins with its kind. */
	bool is_hidden = search->hides_reservations && strtol(search->event_name, NULL, 10) ==
							       YH__ANNAL__EVENT__KIND__RESERVATION;

	if (row[3].number <= search->filter.until && !is_hidden)
		append_row(&search->page, row);
	return is_full(search);
}

static int search_events(struct search *search, struct value cluster)
{
	AUTO_FREE char *last = xstrdup(search->event_name ?: "");
	struct value first = NUMBER_VALUE(MAX(search->cursor.ended, search->filter.from));

	return visit_query(
		search->visit,
		STATEMENT("SELECT body, ended, name, began FROM events WHERE cluster = ? AND "
			  "ended >= ? AND (ended > ? OR name > ? OR (name = ? AND began > ?)) "
			  "ORDER BY ended, name, began LIMIT ?",
			  cluster, first, first, TEXT_VALUE(last), TEXT_VALUE(last),
			  NUMBER_VALUE(search->cursor.submitted), NUMBER_VALUE(ROWS_PER_PAGE)),
		take_event, search);
}

static uint32_t places_per_cluster(const Yh__Recall *request)
{
	if (request->of_events)
		return 1;
	return request->n_jobs ? 2 * request->n_jobs : MAX(request->n_users, 1) * SPAN_CLASSES;
}

static int search_place(struct search *search)
{
	uint32_t places = places_per_cluster(search->request),
		 place = search->cursor.place % places;
	struct value cluster = TEXT_VALUE(search->clusters.items[search->cursor.place / places]);

	if (search->request->of_events)
		return search_events(search, cluster);
	if (search->request->n_jobs)
		return search_by_id(search, cluster, place);
	if (place % SPAN_CLASSES == SPAN_OF_UNFINISHED)
		return search_unfinished(search, cluster, place);
	return search_by_time(search, cluster, place);
}

static int list_clusters(struct search *search)
{
	const struct visit *visit = search->visit;
	const Yh__Recall *request = search->request;

	for (size_t i = 0; i < request->n_clusters; i++) {
		if (strcmp(request->clusters[i], visit->asker->cluster) != 0 &&
		    !registry_find(visit->registry, KEY(CLUSTER, .cluster = request->clusters[i])))
			return FAIL(visit->error, ENOENT, "No cluster '%.128s' is known",
				    request->clusters[i]);
		if (!names_have(&search->clusters, request->clusters[i]))
			strings_add(&search->clusters, xstrdup(request->clusters[i]));
	}
	if (request->all_clusters)
		REGISTRY_FOR_EACH(cluster, visit->registry, KIND(CLUSTER))
			if (!names_have(&search->clusters, cluster->cluster))
				strings_add(&search->clusters, xstrdup(cluster->cluster));
	if (!search->clusters.count)
		strings_add(&search->clusters, xstrdup(visit->asker->cluster));
	return 0;
}

int history_recall(const struct visit *visit, const Yh__Recall *request, Yh__Recalled **reply)
{
	const Yh__Recall__Cursor start = YH__RECALL__CURSOR__INIT;
	uint32_t covered = request->of_events
				   ? PRIVATE_EVENTS
				   : PRIVATE_JOBS | (request->for_report ? PRIVATE_USAGE : 0);
	__attribute__((cleanup(search_release))) struct search search = {
		.visit = visit,
		.request = request,
		.is_private = visit->asker->privacy & covered && visit->viewer.rank == RANK_NONE,
		.hides_reservations = request->of_events &&
				      visit->asker->privacy & PRIVATE_RESERVATIONS &&
				      visit->viewer.rank == RANK_NONE,
		.cursor = *(request->cursor ?: &start),
	};
	Yh__Recalled page = YH__RECALLED__INIT;
	int result = history_filter_prepare(&search.filter, request, visit->error)
			     ?: list_clusters(&search);
	uint64_t end = (uint64_t)search.clusters.count * places_per_cluster(request);

	if (search.is_private && request->of_events)
		return FAIL(visit->error, EACCES, "Access/permission denied: events are private");
	search.event_name = xstrdup(search.cursor.name);
	while (result == 0 && search.cursor.place < end && !is_full(&search)) {
		uint32_t next = search.cursor.place + 1;

		result = search_place(&search);
		if (is_full(&search))
			break;
		search.cursor = start;
		search.cursor.place = next;
		search.seen++;
		free(TAKE(search.event_name));
	}
	search.cursor.name = search.event_name;
	page.annals = bytes_field(buffer_bytes(&search.page));
	page.next = search.cursor.place < end ? &search.cursor : NULL;
	MESSAGE_SET(&page, is_partial, search.is_private || search.hides_reservations);
	*reply = message_copy(&page);
	return result;
}
