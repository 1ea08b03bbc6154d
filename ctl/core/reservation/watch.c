/* Reservations begin, end and come again. */
#include "ctl/core/backfill/backfill.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

static void drop_ended(struct core *core)
{
	struct reservations *all = core->reservations;
	size_t kept = 0;

	for (size_t i = 0; i < all->count; i++) {
		struct reservation *each = all->items[i];

		each->current = recurrence_after(&each->times, core->now.wall);
		each->is_active = each->current.from <= core->now.wall;
		if (each->current.from != NEVER) {
			all->items[kept++] = each;
			each->number = kept;
			continue;
		}
		journal_remark(core, "reservation %s has ended", each->facts->name);
		journal_save(core, &all->record, CHANGES_LAZY);
		reservation_destroy(each);
	}
	all->count = kept;
}

static void mark_nodes(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		core->nodes[i].is_reserved = core->nodes[i].is_in_maintenance = false;
	FOR_EACH_RESERVATION(each, core) {
		if (!each->is_active || !each->nodes)
			continue;
		BITMAP_FOR_EACH(node, each->nodes) {
			core->nodes[node].is_reserved = true;
			core->nodes[node].is_in_maintenance |= each->facts->flags & RESERVED(MAINT);
		}
	}
}

void reservations_watch(struct core *core)
{
	int64_t next = NEVER;

	drop_ended(core);
	mark_nodes(core);
	licenses_configure(core);
	backfill_reset(core);
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (job_terms(job)->reservation)
			job_reconsider(core, job);
	core->nodes_changed = core->journal.census_dirty = true;
	FOR_EACH_RESERVATION(each, core)
		next = MIN(next, each->is_active ? each->current.until : each->current.from);
	agenda_set(&core->agenda, &core->reservations->alarm, core_steady_time(core, next));
}

void reservations_configure(struct core *core)
{
	struct reservations *all = core->reservations;

	for (size_t i = 0; i < all->count; i++) {
		AUTO(reservation) old = all->items[i];

		all->items[i] = reservation_create(core, old->facts);
	}
	reservations_watch(core);
}
