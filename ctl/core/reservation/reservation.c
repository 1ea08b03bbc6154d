/* Making, finding and storing reservations. One record holds them all. */
#include "ctl/core/reservation/reservation.h"

#include <string.h>

#include "wire/message.h"

struct reservations *reservations_create(void)
{
	struct reservations *reservations = NEW(struct reservations);

	reservations->record = (struct record){.key = YH__STORE__KEY__KEY_RESERVATIONS,
					       .kind = RECORD_RESERVATIONS};
	reservations->alarm.kind = ALARM_RESERVATIONS;
	return reservations;
}

void reservations_destroy(struct reservations *reservations)
{
	while (reservations->count)
		reservation_destroy(reservations->items[--reservations->count]);
	free(reservations->items);
	free(reservations->latest_name);
	free(reservations);
}

static struct bitmap *find_nodes(const struct core *core, const char *list)
{
	struct bitmap *nodes = bitmap_create(core->conf->node_count);
	AUTO_RANGESET struct rangeset found = {0};

	if (strcmp(list, "ALL") == 0)
		bitmap_set_range(nodes, 0, core->conf->node_count);
	else
		core_find_nodes(core, list, &found);
	RANGESET_FOR_EACH(node, &found)
		bitmap_set(nodes, node);
	return nodes;
}

struct reservation *reservation_create(const struct core *core, const Yh__Reservation *facts)
{
	struct reservation *reservation = NEW(struct reservation);

	reservation->facts = message_copy(facts);
	reservation->times.first = (struct interval){facts->start, facts->end ?: NEVER};
	reservation->times.days = facts->flags & RESERVED(DAILY)    ? 1
				  : facts->flags & RESERVED(WEEKLY) ? 7
								    : 0;
	reservation->current = recurrence_after(&reservation->times, core->now.wall);
	reservation->is_active = reservation->current.from <= core->now.wall;
	reservation->nodes = *facts->nodes ? find_nodes(core, facts->nodes) : NULL;
	license_list_parse(facts->licenses, &reservation->licenses, NULL);
	reservation->licenses_used = xcalloc(reservation->licenses.count, sizeof(int64_t));
	return reservation;
}

void reservation_destroy(struct reservation *reservation)
{
	if (!reservation)
		return;
	message_free(reservation->facts);
	bitmap_destroy(reservation->nodes);
	license_list_release(&reservation->licenses);
	free(reservation->licenses_used);
	free(reservation);
}

struct reservation *reservation_find(const struct core *core, const char *name)
{
	if (!name)
		return NULL;
	FOR_EACH_RESERVATION(each, core)
		if (strcmp(each->facts->name, name) == 0)
			return each;
	return NULL;
}

int reservation_find_license(const struct reservation *reservation, const char *name)
{
	return reservation ? license_list_find(&reservation->licenses, name) : -ENOENT;
}

void reservations_save(const struct core *core, record_sink *sink, void *owner)
{
	const struct reservations *all = core->reservations;
	AUTO_FREE Yh__Reservation **each = xcalloc(all->count, sizeof(void *));
	Yh__Store__Reservations stored = YH__STORE__RESERVATIONS__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	FOR_EACH_RESERVATION(reservation, core)
		each[stored.n_each++] = reservation->facts;
	stored.each = each;
	stored.made = all->made;
	MESSAGE_SET(&stored, latest_token,
		    bytes_field((struct bytes){all->latest_token, RPC_TOKEN_SIZE}));
	stored.latest_name = all->latest_name;
	record.body_case = YH__STORE__RECORD__BODY_RESERVATIONS;
	record.reservations = &stored;
	sink(owner, all->record.key, &record);
}

void reservations_restore(struct core *core, const Yh__Store__Reservations *stored)
{
	struct reservations *all = core->reservations;

	RESERVE(all->items, all->capacity, all->count + stored->n_each);
	for (size_t i = 0; i < stored->n_each; i++)
		all->items[all->count++] = reservation_create(core, stored->each[i]);
	all->made = stored->made;
	if (stored->latest_token.len == RPC_TOKEN_SIZE)
		memcpy(all->latest_token, stored->latest_token.data, RPC_TOKEN_SIZE);
	all->latest_name = xstrdup(stored->latest_name);
}
