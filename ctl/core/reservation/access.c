/* Who may run in a reservation, and how reservations stand in other jobs' way. */
#include <string.h>

#include "base/text/date.h"
#include "base/text/duration.h"
#include "base/text/nearest.h"
#include "ctl/acct/registry/lineage.h"
#include "ctl/acct/registry/names.h"
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/span.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/policy/patrons.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

/* An account stands for all below it too. */
static bool has_account(const struct core *core, const char *list, char *account)
{
	const struct registry *registry = &core->policy->registry;
	const Yh__Entity *association = registry_find(
		registry, KEY(ASSOCIATION, .cluster = core->policy->cluster, .account = account));
	AUTO_STRINGS struct strings names = {0};

	names_split(&names, list);
	for (size_t i = 0; account && i < names.count; i++)
		if (strcasecmp(names.items[i], account) == 0 ||
		    (association && association_is_within(registry, association, names.items[i])))
			return true;
	return false;
}

static int refuse_unknown(const struct core *core, const char *name, struct error *error)
{
	struct nearest nearest = {.typed = name};

	FOR_EACH_RESERVATION(each, core)
		nearest_offer(&nearest, each->facts->name);
	if (nearest.best && !(core->conf->accounting.privacy & PRIVATE_RESERVATIONS))
		return FAIL(error, ENOENT,
			    RESERVATION_INVALID ": there is no reservation %s; did you mean %s?",
			    name, nearest.best);
	return FAIL(error, ENOENT, RESERVATION_INVALID ": there is no reservation %s", name);
}

static int check_licenses(const struct reservation *reservation, const char *text,
			  struct error *error)
{
	AUTO_LICENSE_LIST struct license_list wanted = {0};

	license_list_parse(text, &wanted, NULL);
	for (size_t i = 0; i < wanted.count; i++) {
		int place = reservation_find_license(reservation, wanted.items[i].name);

		if (place >= 0 && wanted.items[i].count > reservation->licenses.items[place].count)
			return FAIL(
				error, EINVAL,
				"Invalid license specification: reservation %s has only %u of %s",
				reservation->facts->name, reservation->licenses.items[place].count,
				wanted.items[i].name);
	}
	return 0;
}

static int check_terms(const struct core *core, const char *user, const Yh__Terms *terms,
		       struct error *error)
{
	const struct reservation *reservation = reservation_find(core, terms->reservation);

	if (!reservation)
		return refuse_unknown(core, terms->reservation, error);
	const Yh__Reservation *facts = reservation->facts;

	if (facts->users && !text_list_has(facts->users, user))
		return FAIL(
			error, EACCES,
			"Access denied to requested reservation: %s is not among the users of %s",
			user, facts->name);
	if (facts->accounts && !has_account(core, facts->accounts, terms->account))
		return FAIL(error, EACCES,
			    "Access denied to requested reservation: %s is for the accounts %.200s",
			    facts->name, facts->accounts);
	return check_licenses(reservation, terms->licenses, error);
}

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
	for (uint32_t i = 0; i < (job->components ? job->components->count : 1); i++) {
		AUTO_SELECTION struct selection selection = {0};

		if (!job_fit_without(core, job_component(job, i), outlook, nodes, &selection))
			return false;
	}
	return true;
}

int reservation_check_job(const struct core *core, struct job *job, struct error *error)
{
	const struct reservation *reservation = job_reservation(core, job);
	int result = job_terms(job)->reservation
			     ? check_terms(core, job->identity->user, job_terms(job), error)
			     : 0;

	if (result || !reservation || !reservation->nodes)
		return result;
	AUTO(bitmap) outside = all_but(reservation->nodes);

	for (uint32_t i = job->ticket_count; i--;) {
		job_adapt(core, job, job->tickets[i].queue);
		if (fits_without(core, job, OUTLOOK_IN_THEORY, outside))
			return 0;
	}
	return FAIL(error, EINVAL,
		    UNAVAILABLE ": reservation %s has %.200s, and in partition %s the job does not "
				"fit there",
		    reservation->facts->name, reservation->facts->nodes, job_partition(job));
}

int reservation_check_started(const struct core *core, const struct job *job,
			      const Yh__Terms *terms, struct error *error)
{
	const struct reservation *reservation = reservation_find(core, terms->reservation);
	int result = terms->reservation ? check_terms(core, job->identity->user, terms, error) : 0;

	if (result || !reservation)
		return result;
	if (!reservation->is_active)
		return FAIL(error, EINVAL, RESERVATION_INVALID ": %s has not begun",
			    terms->reservation);
	for (uint32_t i = 0; reservation->nodes && i < job->claim.count; i++)
		if (!bitmap_test(reservation->nodes, job->claim.shares[i].node))
			return FAIL(error, EINVAL, RESERVATION_INVALID ": %s is not in %s",
				    core->conf->nodes[job->claim.shares[i].node].name,
				    terms->reservation);
	return 0;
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
