/* Deletes what is past its age, a slice at a time. An archive is on disk before its rows go. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text/strings.h"
#include "ctl/acct/history/rows.h"
#include "wire/message.h"
#include "wire/seal.h"

/* So that an archive can be loaded again in one request. */
enum { ROWS_PER_SLICE = 5000, BYTES_PER_SLICE = 2 * MIB };

struct slice {
	struct buffer bodies;
	size_t count;
};

static bool is_full(const struct slice *slice)
{
	return slice->count >= ROWS_PER_SLICE || buffer_size(&slice->bodies) >= BYTES_PER_SLICE;
}

static int take_row(void *owner, const struct value *row)
{
	struct slice *slice = owner;

	buffer_append(&slice->bodies, row[0].bytes.data, row[0].bytes.size);
	slice->count++;
	return is_full(slice);
}

static int note_cluster(void *clusters, const struct value *row)
{
	strings_add(clusters, xstrndup((const char *)row[0].bytes.data, row[0].bytes.size));
	return 0;
}

static int find_jobs(const struct visit *visit, struct value before, struct slice *slice)
{
	AUTO_STRINGS struct strings clusters = {0};
	int result =
		visit_query(visit, (struct statement){.sql = "SELECT DISTINCT cluster FROM events"},
			    note_cluster, &clusters);

	for (size_t i = 0; i < clusters.count * SPAN_CLASSES && result == 0 && !is_full(slice); i++)
		result = visit_query(visit,
				     STATEMENT("SELECT body FROM jobs WHERE cluster = ? AND span = "
					       "? AND ended < ? "
					       "LIMIT ?",
					       TEXT_VALUE(clusters.items[i / SPAN_CLASSES]),
					       NUMBER_VALUE(i % SPAN_CLASSES), before,
					       NUMBER_VALUE(ROWS_PER_SLICE)),
				     take_row, slice);
	return result;
}

static int find_rows(const struct visit *visit, enum chronicle_kind kind, int64_t moment,
		     struct slice *slice)
{
	static const char *const queries[] = {
		[CHRONICLE_STEPS] = "SELECT body FROM steps WHERE ended < ? LIMIT ?",
		[CHRONICLE_EVENTS] = "SELECT body FROM events WHERE ended < ? LIMIT ?",
	};

	if (kind == CHRONICLE_JOBS)
		return find_jobs(visit, NUMBER_VALUE(moment), slice);
	return visit_query(
		visit, STATEMENT(queries[kind], NUMBER_VALUE(moment), NUMBER_VALUE(ROWS_PER_SLICE)),
		take_row, slice);
}

static int write_archive(const char *directory, enum chronicle_kind kind, struct bytes bodies,
			 struct error *error)
{
	static const char *const nouns[] = {"jobs", "steps", "events"};
	time_t now = clock_wall() / SECOND;
	uint32_t salt;
	char day[16];

	seal_random(&salt, sizeof(salt));
	strftime(day, sizeof(day), "%F", localtime_r(&now, &(struct tm){0}));
	AUTO_FREE char *path =
		xasprintf("%s/%s-%s-%08" PRIx32 ".annals", directory, nouns[kind], day, salt);
	int result = file_make_directories(directory, 0700, error)
			     ?: file_replace_durably(path, bodies, error);

	if (result < 0)
		error_prefix(error, "nothing is purged");
	return result;
}

int history_purge(const struct visit *visit, const struct conf_retention *retention,
		  Yh__Purged **reply)
{
	const enum chronicle_kind order[] = {CHRONICLE_STEPS, CHRONICLE_JOBS, CHRONICLE_EVENTS};
	Yh__Purged purged = YH__PURGED__INIT;
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(order) && result == 0 && !purged.has_more; i++) {
		enum chronicle_kind kind = order[i];
		uint32_t hours = retention->hours[kind], of_jobs = retention->hours[CHRONICLE_JOBS];
		struct slice slice = {0};

		if (kind == CHRONICLE_STEPS && of_jobs) /* nothing would find them after that */
			hours = MIN(hours ?: of_jobs, of_jobs);
		if (hours)
			result = find_rows(visit, kind, clock_wall() - hours * 3600LL * SECOND,
					   &slice);
		if (result == 0 && slice.count && retention->archives[kind])
			result = write_archive(retention->directory, kind,
					       buffer_bytes(&slice.bodies), visit->error);
		result = result ?: rows_delete(visit, buffer_bytes(&slice.bodies));
		purged.count += slice.count;
		purged.has_more = is_full(&slice);
		buffer_release(&slice.bodies);
	}
	*reply = message_copy(&purged);
	return result;
}
