/* A job keeps only the text of its licences, which costs nothing to the many that have none. */
#include "ctl/core/queue/licenses.h"

#include <string.h>

#include "base/text/nearest.h"
#include "ctl/core/job/span.h"
#include "ctl/core/limits.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"

#define INVALID "Invalid license specification"

/* A licence that has left the configuration is not counted. */
static void count(struct core *core, const struct job *job, int sign)
{
	AUTO_LICENSE_LIST struct license_list list = {0};
	struct reservation *own = job_reservation(core, job);

	license_list_parse(job_terms(job)->licenses, &list, NULL);
	for (size_t i = 0; i < list.count; i++) {
		int place = license_list_find(&core->licenses, list.items[i].name);
		int reserved = reservation_find_license(own, list.items[i].name);

		if (place >= 0)
			core->licenses_used[place] += (int64_t)sign * list.items[i].count;
		if (reserved >= 0)
			own->licenses_used[reserved] += (int64_t)sign * list.items[i].count;
	}
	core->plan_is_outdated |= sign < 0 && list.count && core->contested;
}

void licenses_release(struct core *core)
{
	license_list_release(&core->licenses);
	free(TAKE(core->licenses_used));
}

void licenses_configure(struct core *core)
{
	licenses_release(core);
	license_list_parse(core->conf->licenses, &core->licenses, NULL);
	core->licenses_used = xcalloc(core->licenses.count, sizeof(*core->licenses_used));
	FOR_EACH_RESERVATION(each, core)
		memset(each->licenses_used, 0, each->licenses.count * sizeof(int64_t));
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (job->has_licenses)
			count(core, job, 1);
}

static int refuse_unknown(const struct core *core, const char *name, struct error *error)
{
	struct nearest nearest = {.typed = name};

	for (size_t i = 0; i < core->licenses.count; i++)
		nearest_offer(&nearest, core->licenses.items[i].name);
	if (nearest.best)
		return FAIL(error, EINVAL,
			    INVALID ": the cluster has no license '%s'; did you mean %s?", name,
			    nearest.best);
	return FAIL(error, EINVAL, INVALID ": the cluster has no license '%s'", name);
}

int licenses_check(const struct core *core, const char *text, struct error *error)
{
	AUTO_LICENSE_LIST struct license_list list = {0};

	if (text_check_length(text, LIMIT_NAME, "The list of licenses", error) < 0)
		return -E2BIG;
	if (license_list_parse(text, &list, error) < 0) {
		error_prefix(error, INVALID);
		return -EINVAL;
	}
	for (size_t i = 0; i < list.count; i++) {
		const struct license_count *item = &list.items[i];
		int place = license_list_find(&core->licenses, item->name);

		if (place < 0)
			return refuse_unknown(core, item->name, error);
		if (item->count > core->licenses.items[place].count)
			return FAIL(error, EINVAL,
				    INVALID ": %u of %s %s asked for, and the cluster has %u",
				    item->count, item->name, was_or_were(item->count),
				    core->licenses.items[place].count);
	}
	return 0;
}

/* A job in a reservation that has the licence draws on that alone. */
uint32_t licenses_free(const struct core *core, const struct job *job, uint32_t license)
{
	const struct license_count *all = &core->licenses.items[license];
	const struct reservation *own = job_reservation(core, job);
	struct interval run = {core->now.wall, core->now.wall + job_span(core, job)};
	int64_t idle = all->count - core->licenses_used[license], open = idle;

	FOR_EACH_RESERVATION(each, core) {
		int place = reservation_find_license(each, all->name);
		int64_t kept =
			place < 0 ? 0
				  : each->licenses.items[place].count - each->licenses_used[place];

		if (each == own && place >= 0)
			return MAX(MIN(idle, kept), 0);
		if (intervals_overlap(each->current, run))
			open -= MAX(kept, 0);
	}
	return MAX(open, 0);
}

bool licenses_lacking(const struct core *core, const struct job *job, const char *text,
		      license_bar *bar, const void *asker, struct license_want *want)
{
	AUTO_LICENSE_LIST struct license_list list = {0};

	license_list_parse(text, &list, NULL);
	for (size_t i = 0; i < list.count; i++) {
		int place = license_list_find(&core->licenses, list.items[i].name);

		if (place >= 0 && (list.items[i].count > licenses_free(core, job, place) ||
				   (bar && bar(asker, place)))) {
			*want = (struct license_want){place, list.items[i].count};
			return true;
		}
	}
	return false;
}

void licenses_take(struct core *core, struct job *job)
{
	if (!job->has_licenses && job_terms(job)->licenses)
		count(core, job, 1);
	job->has_licenses = true;
}

void licenses_give_back(struct core *core, struct job *job)
{
	if (job->has_licenses && job_terms(job)->licenses)
		count(core, job, -1);
	job->has_licenses = false;
}
