/* Which table an annal goes in, and under which key. */
#include "ctl/acct/history/rows.h"

#include "base/clock.h"
#include "wire/message.h"

#define DAMAGED "A row of the history is damaged"

int64_t span_longest(unsigned span)
{
	if (span == SPAN_OF_UNFINISHED || span == SPAN_CLASSES - 1)
		return UNFINISHED;
	return 60 * SECOND << 3 * (span - 1);
}

static unsigned span_of(const Yh__Annal__Job *job)
{
	unsigned span = SPAN_OF_UNFINISHED + 1;

	while (job->ended - job->submitted > span_longest(span))
		span++;
	return job->ended ? span : SPAN_OF_UNFINISHED;
}

/* Where an annal is kept: its statements, its key, and the other columns before its body. */
struct row {
	const char *put, *remove;
	size_t key_count, count;
	struct value values[DATABASE_MOST_VALUES];
	char *name; /* that one of those borrows */
};

static struct row locate_job(struct value cluster, const Yh__Annal__Job *job)
{
	return (struct row){
		"REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		"DELETE FROM jobs WHERE cluster = ? AND job = ? AND submitted = ?",
		.key_count = 3,
		.count = 7,
		.values = {cluster, NUMBER_VALUE(job->id), NUMBER_VALUE(job->submitted),
			   NUMBER_VALUE(job->array), TEXT_VALUE(job->user),
			   NUMBER_VALUE(span_of(job)), NUMBER_VALUE(job->ended ?: UNFINISHED)},
	};
}

/* A step and its usage come at different times, so each is a part with a row of its own. */
static struct row locate_step(struct value cluster, uint32_t job, int64_t submitted, uint32_t step,
			      int part, int64_t ended)
{
	return (struct row){
		"REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)",
		"DELETE FROM steps WHERE cluster = ? AND job = ? AND submitted = ? AND step = ? "
		"AND "
		"part = ?",
		.key_count = 5,
		.count = 6,
		.values = {cluster, NUMBER_VALUE(job), NUMBER_VALUE(submitted), NUMBER_VALUE(step),
			   NUMBER_VALUE(part), NUMBER_VALUE(ended ?: UNFINISHED)},
	};
}

static struct row locate_event(struct value cluster, const Yh__Annal__Event *event)
{
	char *name = xasprintf("%d,%s", event->kind, event->name);

	return (struct row){
		"REPLACE INTO events VALUES (?, ?, ?, ?, ?)",
		"DELETE FROM events WHERE cluster = ? AND name = ? AND began = ?",
		.key_count = 3,
		.count = 4,
		.values = {cluster, TEXT_VALUE(name), NUMBER_VALUE(event->began),
			   NUMBER_VALUE(event->ended ?: UNFINISHED)},
		.name = name,
	};
}

static int locate(const char *name, const Yh__Annal *annal, struct row *row, struct error *error)
{
	const Yh__Annal__StepUsage *usage = annal->usage;
	const Yh__Annal__Step *step = annal->step;
	struct value cluster = TEXT_VALUE(name);

	if (annal->body_case == YH__ANNAL__BODY_JOB)
		*row = locate_job(cluster, annal->job);
	else if (annal->body_case == YH__ANNAL__BODY_STEP)
		*row = locate_step(cluster, step->job, step->submitted, step->id, 0, step->ended);
	else if (annal->body_case == YH__ANNAL__BODY_USAGE)
		*row = locate_step(cluster, usage->job, usage->submitted, usage->step, 1,
				   usage->noted);
	else if (annal->body_case == YH__ANNAL__BODY_EVENT)
		*row = locate_event(cluster, annal->event);
	else
		return FAIL(error, EOPNOTSUPP,
			    "A record is of a kind that this version does not know: upgrade yhdbd "
			    "first");
	return 0;
}

int row_put(const struct visit *visit, const char *cluster, const Yh__Annal *annal)
{
	AUTO_BUFFER struct buffer packed = {0};
	Yh__Annals annals = YH__ANNALS__INIT;
	Yh__Annal placed = *annal;
	struct row row = {0};

	placed.cluster = (char *)cluster;
	annals.each = &(Yh__Annal *){&placed};
	annals.n_each = 1;
	message_pack(&annals, &packed);
	int result = locate(cluster, annal, &row, visit->error);

	row.values[row.count++] = BYTES_VALUE(buffer_bytes(&packed));
	result = result ?: visit_change(visit, (struct statement){row.put, row.values, row.count});
	free(row.name);
	return result;
}

int rows_delete(const struct visit *visit, struct bytes bodies)
{
	AUTO_MESSAGE Yh__Annals *annals = message_unpack(&yh__annals__descriptor, bodies);
	int result = annals ? 0 : FAIL(visit->error, EBADMSG, DAMAGED);

	for (size_t i = 0; result == 0 && i < annals->n_each; i++) {
		struct row row = {0};

		result = locate(annals->each[i]->cluster ?: "", annals->each[i], &row, visit->error)
				 ?: visit_change(visit, (struct statement){row.remove, row.values,
									   row.key_count});
		free(row.name);
	}
	return result;
}

int row_read(const struct visit *visit, struct bytes body, Yh__Annal__BodyCase kind,
	     Yh__Annals **annals)
{
	AUTO_MESSAGE Yh__Annals *read = message_unpack(&yh__annals__descriptor, body);

	if (!read || read->n_each != 1 || !read->each[0]->cluster ||
	    (kind && read->each[0]->body_case != kind))
		return FAIL(visit->error, EBADMSG, DAMAGED);
	*annals = TAKE(read);
	return 0;
}

struct tour {
	const struct visit *visit;
	job_visitor *take;
	void *owner;
};

static int visit_job(void *owner, const struct value *row)
{
	const struct tour *tour = owner;
	AUTO_MESSAGE Yh__Annals *annals = NULL;
	int result = row_read(tour->visit, row[0].bytes, YH__ANNAL__BODY_JOB, &annals);

	if (result)
		return result;
	return tour->take(tour->owner, annals->each[0]->cluster, annals->each[0]->job,
			  tour->visit->error);
}

int history_visit_unfinished(const struct visit *visit, const char *cluster, job_visitor *take,
			     void *owner)
{
	return visit_query(visit,
			   STATEMENT("SELECT body FROM jobs WHERE cluster = ? AND span = ?",
				     TEXT_VALUE(cluster), NUMBER_VALUE(SPAN_OF_UNFINISHED)),
			   visit_job, &(struct tour){visit, take, owner});
}
