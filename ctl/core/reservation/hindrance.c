/* How reservations confine their own jobs, and stand in the way of others. */
#include "base/text/date.h"
#include "base/text/duration.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/span.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/reservation/reservation.h"
#include "wire/message.h"

static struct bitmap *all_but(const struct bitmap *nodes)
{
	struct bitmap *others = bitmap_create(bitmap_size(nodes));

	bitmap_set_range(others, 0, bitmap_size(nodes));
	bitmap_subtract(others, nodes);
	return others;
}

/* The components of a heterogeneous job are tried one by one. */
static bool fits_without(const struct core *core, const struct job *job, enum outlook outlook,
			 const struct bitmap *nodes)
{
	for (uint32_t i = 0; i < job_component_count(job); i++) {
		AUTO_SELECTION struct selection selection = {0};

		if (!job_fit_without(core, job_component(job, i), outlook, nodes, &selection))
			return false;
	}
	return true;
}

bool reservation_could_hold(const struct core *core, const struct reservation *reservation,
			    const struct job *job)
{
	AUTO(bitmap) outside = all_but(reservation->nodes);

	return fits_without(core, job, OUTLOOK_IN_THEORY, outside);
}

void reservation_bind(const struct core *core, struct job *job)
{
	const struct reservation *reservation = job_reservation(core, job);
	int64_t end =
		reservation && reservation->current.until != NEVER ? reservation->current.until : 0;

	if (end != job_course(job)->reservation_end)
		MESSAGE_SET(course_edit(job), reservation_end, end);
}

/* Where two overlap, only maintenance keeps out the other's jobs. */
static bool is_in_the_way(const struct core *core, const struct reservation *other,
			  const struct reservation *own, const struct job *job)
{
	struct interval run = {core->now.wall, core->now.wall + job_span(core, job)};
	bool is_inside = own && own->nodes;

	if (is_inside)
		run.until = MIN(run.until, own->current.until);
	return other->nodes && other != own && intervals_overlap(other->current, run) &&
	       (!is_inside || other->facts->flags & ~own->facts->flags & RESERVED(MAINT));
}

struct bitmap *reservations_bar(const struct core *core, const struct job *job)
{
	const struct reservation *own = job_reservation(core, job);
	struct bitmap *barred = own && own->nodes ? all_but(own->nodes) : NULL;

	FOR_EACH_RESERVATION(other, core) {
		if (!is_in_the_way(core, other, own, job))
			continue;
		barred = barred ?: bitmap_create(core->conf->node_count);
		bitmap_or(barred, other->nodes);
	}
	return barred;
}

bool reservations_hinder(const struct core *core, const struct job *job)
{
	AUTO(bitmap) barred = reservations_bar(core, job);

	return barred && !fits_without(core, job, OUTLOOK_IN_TURN, barred);
}

/* The reservation whose start leaves it the longest, or NULL. The limit is in whole minutes. */
static const struct reservation *find_last_straw(const struct core *core, const struct job *job,
						 uint32_t *limit)
{
	const struct reservation *straw = NULL;
	struct job trial = *job;

	trial.time_limit = 1;
	int64_t overtime = job_span(core, &trial) - SECOND;

	*limit = 0;
	FOR_EACH_RESERVATION(each, core) {
		int64_t left = each->current.from - core->now.wall - overtime;

		trial.time_limit = MIN(MAX(left, 0) / (60 * SECOND), INT32_MAX / 60) * 60;
		if (trial.time_limit > *limit && trial.time_limit < job->time_limit &&
		    !reservations_hinder(core, &trial)) {
			*limit = trial.time_limit;
			straw = each;
		}
	}
	return straw;
}

uint32_t reservations_leave_time(const struct core *core, const struct job *job)
{
	uint32_t limit;

	find_last_straw(core, job, &limit);
	return limit;
}

static const struct reservation *find_first_in_the_way(const struct core *core,
						       const struct job *job)
{
	AUTO(bitmap) suitable = job_suitable_nodes(core, job_component(job, 0));
	const struct reservation *own = job_reservation(core, job), *first = NULL;

	FOR_EACH_RESERVATION(each, core)
		if (is_in_the_way(core, each, own, job) &&
		    bitmap_intersects(each->nodes, suitable) &&
		    (!first || each->current.from < first->current.from))
			first = each;
	return first;
}

char *reservations_explain(const struct core *core, const struct job *job)
{
	char date[DATE_TEXT_SIZE], text[DURATION_TEXT_SIZE];
	uint32_t limit;
	const struct reservation *culprit =
		find_last_straw(core, job, &limit) ?: find_first_in_the_way(core, job);

	if (!culprit)
		return xstrdup("Too few nodes that are in service are left to it by reservations");
	const char *kind = culprit->facts->flags & RESERVED(MAINT) ? "Maintenance" : "Reservation";

	if (limit)
		return xasprintf("%s %s begins at %s; a time limit of %s would fit before it", kind,
				 culprit->facts->name,
				 date_format(culprit->current.from / SECOND, date),
				 duration_format(limit, text));
	if (culprit->current.until == NEVER)
		return xasprintf("%s %s has its nodes, with no end set", kind,
				 culprit->facts->name);
	return xasprintf("%s %s has its nodes until %s", kind, culprit->facts->name,
			 date_format(culprit->current.until / SECOND, date));
}
