/* Who may run in a reservation. */
#include <string.h>

#include "base/text/nearest.h"
#include "ctl/acct/registry/lineage.h"
#include "ctl/acct/registry/names.h"
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/patrons.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"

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

int reservation_check_job(const struct core *core, struct job *job, struct error *error)
{
	const struct reservation *reservation = job_reservation(core, job);
	int result = job_terms(job)->reservation
			     ? check_terms(core, job->identity->user, job_terms(job), error)
			     : 0;

	if (result || !reservation || !reservation->nodes)
		return result;
	for (uint32_t i = job->ticket_count; i--;) {
		job_adapt(core, job, job->tickets[i].queue);
		if (reservation_could_hold(core, reservation, job))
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
		if (job->claim.shares[i].state == SHARE_IN_USE &&
		    !bitmap_test(reservation->nodes, job->claim.shares[i].node))
			return FAIL(error, EINVAL, RESERVATION_INVALID ": %s is not in %s",
				    core->conf->nodes[job->claim.shares[i].node].name,
				    terms->reservation);
	return 0;
}
