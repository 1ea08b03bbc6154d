/* Draws the gaps that running jobs and reservations leave. */
#include "ctl/core/backfill/timetable.h"
#include "ctl/core/claim.h"
#include "ctl/core/job/span.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"

/* Reservations that come again are followed so far. No job is planned for later on their nodes. */
enum { MOST_OCCURRENCES = 16 };

/* A while in which a kind of node is open to all, or to one reservation's jobs. */
struct spell {
	struct interval during;
	uint32_t owner;
};

struct drawing {
	const struct core *core;
	struct timetable *table;
	struct spell *spells;
	size_t spell_count, spell_capacity;
	size_t *first_spell; /* by kind, and one more */
	/* Neighbours that have become free alike, and are yet to be added. */
	struct slot slot;
	struct range nodes;
};

static bool are_alike(const struct node *a, const struct node *b)
{
	const struct conf_node *one = a->conf, *other = b->conf;

	return one->cpus == other->cpus && one->sockets == other->sockets &&
	       one->cores_per_socket == other->cores_per_socket && one->memory == other->memory &&
	       one->generics == other->generics && one->temporary_disk == other->temporary_disk &&
	       node_weight(a) == node_weight(b) && text_equals(node_features(a), node_features(b));
}

static void mark_edges(struct bitmap *edges, const struct bitmap *set)
{
	for (int first = bitmap_next(set, 0); first >= 0;) {
		uint32_t end = bitmap_next_clear(set, first);

		bitmap_set(edges, first);
		bitmap_set(edges, end);
		first = end < bitmap_size(set) ? bitmap_next(set, end) : -1;
	}
}

/* A kind is a run of like nodes that no partition or reservation parts. Returns their number. */
static uint32_t sort_nodes(const struct core *core, struct timetable *table)
{
	const struct conf *conf = core->conf;
	AUTO(bitmap) edges = bitmap_create(conf->node_count + 1);
	size_t count = 0, capacity = 0;

	FOR_EACH_QUEUE(queue, core)
		mark_edges(edges, queue->partition->nodes);
	FOR_EACH_RESERVATION(each, core)
		if (each->nodes)
			mark_edges(edges, each->nodes);
	table->kind_of = xcalloc(conf->node_count, sizeof(*table->kind_of));
	for (uint32_t i = 0; i < conf->node_count; i++) {
		const struct node *node = &core->nodes[i];

		if (!i || bitmap_test(edges, i) || !are_alike(node - 1, node)) {
			RESERVE(table->kinds, capacity, count + 1);
			table->kinds[count++] = (struct node_kind){
				i, node_weight(node),
				portion_of_node(node->conf, conf->consumable_memory)};
			table->most_cpus = MAX(table->most_cpus, node->conf->cpus);
		}
		table->kind_of[i] = count - 1;
	}
	return count;
}

static void add_spell(struct drawing *drawing, int64_t from, int64_t until, uint32_t owner)
{
	RESERVE(drawing->spells, drawing->spell_capacity, drawing->spell_count + 1);
	drawing->spells[drawing->spell_count++] = (struct spell){{from, until}, owner};
}

/* A reservation's job may have any time limit, since it is ended with it. */
static void find_spells(struct drawing *drawing, uint32_t node)
{
	const struct core *core = drawing->core;
	int64_t moment = core->now.wall;

	FOR_EACH_RESERVATION(each, core)
		if (each->nodes && bitmap_test(each->nodes, node))
			add_spell(drawing, each->current.from, NEVER, each->number);
	for (int count = 0; count < MOST_OCCURRENCES && moment != NEVER; count++) {
		struct interval next = {NEVER, NEVER};

		FOR_EACH_RESERVATION(each, core) {
			struct interval its = each->nodes && bitmap_test(each->nodes, node)
						      ? recurrence_after(&each->times, moment)
						      : next;

			next = its.from < next.from ? its : next;
		}
		add_spell(drawing, moment, next.from, 0);
		moment = next.until;
	}
}

static void flush(struct drawing *drawing)
{
	const size_t *first = &drawing->first_spell[drawing->slot.kind];

	for (size_t i = first[0]; drawing->nodes.first < drawing->nodes.end && i < first[1]; i++) {
		const struct spell *spell = &drawing->spells[i];
		struct slot slot = drawing->slot;

		slot.during = (struct interval){MAX(slot.during.from, spell->during.from),
						spell->during.until};
		slot.owner = spell->owner;
		gaps_add(&drawing->table->plan.gaps, &slot, &drawing->nodes, 1);
	}
}

/*
 * plan.free has what a node has left by that moment, and plan.wanted what of that is in gaps. What
 * is left beside no CPU is of no use yet, and is held back so that the node comes free in one
 * piece.
 */
static void open_node(struct drawing *drawing, uint32_t index, int64_t moment)
{
	struct plan *plan = &drawing->table->plan;
	const struct node *node = &drawing->core->nodes[index];
	uint32_t kind = plan->kind_of[index];
	struct portion more = portion_common(&plan->free[index], &plan->kinds[kind].whole);

	if (!more.of[PORTION_CPUS] || !node_is_expected(node))
		return;
	portion_add(&more, &plan->wanted[index], -1);
	portion_add(&plan->wanted[index], &more, 1);
	if (node->completing.users)
		moment = MAX(moment, drawing->table->drawn + SECOND);
	if (drawing->nodes.end != index || drawing->slot.kind != kind ||
	    drawing->slot.during.from != moment || !portion_equals(&drawing->slot.portion, &more)) {
		flush(drawing);
		drawing->slot = (struct slot){{moment, NEVER}, kind, 0, more};
		drawing->nodes.first = index;
	}
	drawing->nodes.end = index + 1;
}

struct ending {
	int64_t moment;
	const struct job *job;
};

static int soonest_first(const void *left, const void *right)
{
	const struct ending *a = left, *b = right;

	return (a->moment > b->moment) - (a->moment < b->moment);
}

static void count_shares(struct drawing *drawing, const struct ending *ending, int sign)
{
	const struct claim *claim = &ending->job->claim;
	struct plan *plan = &drawing->table->plan;
	struct portion portion = {0};

	for (const struct share *share = claim->shares; share < claim->shares + claim->count;
	     share++) {
		if (share == claim->shares || share->holding != share[-1].holding ||
		    share->state != share[-1].state)
			portion = share_portion(drawing->core, claim, share);
		portion_add(&plan->free[share->node], &portion, sign);
		if (sign > 0)
			open_node(drawing, share->node, ending->moment);
	}
	plan->effort += 8 + claim->count;
}

static void draw_nodes(struct drawing *drawing, const struct ending *endings, size_t count)
{
	struct plan *plan = &drawing->table->plan;
	uint32_t node_count = drawing->core->conf->node_count;

	for (uint32_t i = 0; i < node_count; i++)
		plan->free[i] = plan->kinds[plan->kind_of[i]].whole;
	for (size_t i = 0; i < count; i++)
		count_shares(drawing, &endings[i], -1);
	for (uint32_t i = 0; i < node_count; i++)
		open_node(drawing, i, drawing->table->drawn);
	for (size_t i = 0; i < count; i++)
		count_shares(drawing, &endings[i], 1);
	flush(drawing);
	memset(plan->free, 0, node_count * sizeof(*plan->free));
	memset(plan->wanted, 0, node_count * sizeof(*plan->wanted));
	plan->effort += 2 * node_count;
}

struct profile *timetable_find_license(const struct core *core, const struct timetable *table,
				       const struct job *job, const char *name)
{
	const struct reservation *own = job_reservation(core, job);
	int place = license_list_find(&core->licenses, name);
	size_t owner = own && reservation_find_license(own, name) >= 0 ? own->number : 0;

	return place < 0 ? NULL : &table->licenses[owner * core->licenses.count + place];
}

static void reserve_licenses(const struct core *core, struct timetable *table,
			     const struct reservation *reservation)
{
	for (size_t i = 0; i < reservation->licenses.count; i++) {
		const struct license_count *item = &reservation->licenses.items[i];
		int place = license_list_find(&core->licenses, item->name);
		struct interval during = reservation->current;

		if (place < 0)
			continue;
		profile_add(&table->licenses[reservation->number * core->licenses.count + place],
			    (struct interval){during.from, NEVER}, item->count);
		for (int count = 0; count < MOST_OCCURRENCES && during.from != NEVER; count++) {
			profile_add(&table->licenses[place], during, -(int64_t)item->count);
			during = during.until == NEVER
					 ? (struct interval){NEVER, NEVER}
					 : recurrence_after(&reservation->times, during.until);
		}
	}
}

static void draw_licenses(const struct core *core, struct timetable *table,
			  const struct ending *endings, size_t count)
{
	table->profile_count = (core->reservations->count + 1) * core->licenses.count;
	table->licenses = xcalloc(table->profile_count, sizeof(*table->licenses));
	for (size_t i = 0; i < core->licenses.count; i++)
		profile_add(&table->licenses[i], (struct interval){0, NEVER},
			    core->licenses.items[i].count);
	FOR_EACH_RESERVATION(each, core)
		reserve_licenses(core, table, each);
	for (const struct ending *ending = endings; ending < endings + count; ending++) {
		AUTO_LICENSE_LIST struct license_list list = {0};

		license_list_parse(job_terms(ending->job)->licenses, &list, NULL);
		for (size_t i = 0; i < list.count; i++) {
			struct profile *profile = timetable_find_license(core, table, ending->job,
									 list.items[i].name);

			if (profile)
				profile_add(profile, (struct interval){0, ending->moment},
					    -(int64_t)list.items[i].count);
		}
	}
}

struct timetable *timetable_draw(const struct core *core)
{
	struct timetable *table = NEW(struct timetable);
	uint32_t kind_count = sort_nodes(core, table);
	AUTO_FREE size_t *first_spell = xcalloc(kind_count + 2, sizeof(*first_spell));
	struct drawing drawing = {core, table, .first_spell = first_spell};
	AUTO_FREE struct ending *endings = NULL;
	size_t count = 0, capacity = 0;

	table->drawn = core->now.wall;
	plan_prepare(&table->plan, table->kinds, table->kind_of, core->conf->node_count);
	for (uint32_t kind = 0; kind < kind_count; kind++) {
		find_spells(&drawing, table->kinds[kind].node);
		first_spell[kind + 1] = drawing.spell_count;
	}
	RESERVE(endings, capacity, 1);
	LIST_FOR_EACH(struct job, job, &core->running, item) {
		RESERVE(endings, capacity, count + 1);
		endings[count++] = (struct ending){job_expected_end(core, job), job};
	}
	qsort(endings, count, sizeof(*endings), soonest_first);
	draw_nodes(&drawing, endings, count);
	if (core->licenses.count)
		draw_licenses(core, table, endings, count);
	free(drawing.spells);
	return table;
}

void timetable_destroy(struct timetable *table)
{
	if (!table)
		return;
	while (table->profile_count)
		profile_release(&table->licenses[--table->profile_count]);
	plan_release(&table->plan);
	index_release(&table->shapes);
	arena_release(&table->arena);
	free(table->licenses);
	free(table->kinds);
	free(table->kind_of);
	free(table);
}
