/*
 * What patrons have spent (manual, §12.4). It decays without a break and not by periods, so it is
 * worked out only when it is looked at, or when a rate changes.
 */
#include <math.h>
#include <string.h>
#include <time.h>

#include "ctl/core/effects/journal.h"
#include "ctl/core/policy/policy.h"
#include "wire/message.h"

/* What is left of `spent` after so long, with what has come in at `rate` meanwhile. */
static double carry(const struct core *core, double spent, double rate, int64_t time)
{
	double seconds = (double)MAX(time, 0) / SECOND;
	double mean_life = core->conf->accounting.half_life / M_LN2;

	if (!core->conf->accounting.half_life)
		return spent + rate * seconds;
	double lost = -expm1(-seconds / mean_life);

	return spent + (rate * mean_life - spent) * lost;
}

double patron_spent(const struct core *core, const struct patron *patron,
		    Yh__Limit__Resource resource)
{
	const struct spending *spending = &patron->spending;

	return carry(core, spending->spent[resource], spending->rate[resource],
		     core->now.wall - spending->as_of);
}

void patron_settle_up(const struct core *core, struct patron *patron)
{
	if (patron->spending.as_of == core->now.wall)
		return;
	for (int resource = 0; resource < RESOURCE_COUNT; resource++)
		patron->spending.spent[resource] = patron_spent(core, patron, resource);
	patron->spending.as_of = core->now.wall;
}

/* The number of the period that a moment is in, in local time. Weeks begin on Sunday. */
static int64_t period_of(enum conf_reset reset, int64_t moment)
{
	enum { DAY = 24 * 60 * 60, THURSDAY = 4 };
	time_t seconds = moment / SECOND;
	struct tm date;

	localtime_r(&seconds, &date);
	int64_t day = (seconds + date.tm_gmtoff) / DAY, month = date.tm_year * 12 + date.tm_mon;
	const int64_t periods[] = {
		[RESET_DAILY] = day,	     [RESET_WEEKLY] = (day + THURSDAY) / 7,
		[RESET_MONTHLY] = month,     [RESET_QUARTERLY] = month / 3,
		[RESET_YEARLY] = month / 12,
	};

	return periods[reset];
}

void spending_check_reset(struct core *core)
{
	struct policy *policy = core->policy;
	enum conf_reset reset = core->conf->accounting.reset;

	if (period_of(reset, core->now.wall) <= period_of(reset, policy->last_reset))
		return;
	FOR_EACH_PATRON(patron, policy) {
		memset(patron->spending.spent, 0, sizeof(patron->spending.spent));
		patron->spending.as_of = core->now.wall;
	}
	policy->last_reset = core->now.wall;
	journal_save(core, &policy->spending_record, CHANGES_LAZY);
	journal_remark(core, "usage is reset");
}

void spending_save(const struct core *core, record_sink *sink, void *owner)
{
	Yh__Store__Spending message = YH__STORE__SPENDING__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;
	size_t capacity = 0;

	FOR_EACH_PATRON(patron, core->policy) {
		Yh__Store__Spending__Item item = YH__STORE__SPENDING__ITEM__INIT;

		patron_settle_up(core, patron);
		item.key = patron->key;
		item.spent = patron->spending.spent;
		item.n_spent = RESOURCE_COUNT;
		if (patron->is_gone || item.spent[RESOURCE(JOBS)] <= 0)
			continue;
		RESERVE(message.items, capacity, message.n_items + 1);
		message.items[message.n_items++] = xmemdup(&item, sizeof(item));
	}
	message.as_of = core->policy->spending_saved = core->now.wall;
	message.last_reset = core->policy->last_reset;
	record.body_case = YH__STORE__RECORD__BODY_SPENDING;
	record.spending = &message;
	sink(owner, YH__STORE__KEY__KEY_SPENDING, &record);
	while (message.n_items)
		free(message.items[--message.n_items]);
	free(message.items);
}

void spending_restore(struct core *core, const Yh__Store__Spending *stored)
{
	core->policy->spending_saved = stored->as_of;
	if (core->conf->accounting.reset == RESET_AT_START) {
		core->policy->spending_saved = core->now.wall;
		return;
	}
	core->policy->last_reset = stored->last_reset;
	for (size_t i = 0; i < stored->n_items; i++) {
		const Yh__Store__Spending__Item *item = stored->items[i];
		struct spending *spending =
			&patron_get(core->policy, entity_key(*item->key))->spending;

		spending->as_of = stored->as_of;
		for (size_t resource = 0; resource < MIN(item->n_spent, RESOURCE_COUNT); resource++)
			spending->spent[resource] = item->spent[resource];
	}
}

void spending_catch_up(struct core *core, const struct job *job)
{
	int64_t until = job->ended ?: core->now.wall;
	int64_t time = MIN(until - core->policy->spending_saved, job_run_time(job, until));
	struct leaves leaves = job_find_leaves(core, job);
	struct amounts amounts = job_amounts(job);
	double factor = job_usage_factor(core, job);

	for (int leaf = 0; time > 0 && leaf < LEAF_COUNT; leaf++) {
		for (struct patron *patron = leaves.each[leaf]; patron; patron = patron->parent) {
			patron_settle_up(core, patron);
			for (int resource = 0; resource < RESOURCE_COUNT; resource++)
				patron->spending.spent[resource] +=
					carry(core, 0, factor * (double)amounts.of[resource], time);
		}
	}
}

void spending_secure(struct core *core, const struct job *job)
{
	if (job->started && job->ended > core->policy->spending_saved)
		journal_save(core, &core->policy->spending_record, CHANGES_LAZY);
}
