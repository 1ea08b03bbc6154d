/* yhcontrol show reservations, licenses and topology; and yhinfo -T. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/set/hostlist.h"
#include "base/text/duration.h"
#include "cli/control/control.h"
#include "cli/table/output.h"
#include "cli/table/record.h"
#include "cli/view/inspection.h"
#include "wire/message.h"

#define GETTER(type, name, body)                              \
	static void name(const void *item, struct cell *cell) \
	{                                                     \
		const type *row = *(const type *const *)item; \
		body;                                         \
	}

static void put_flags(struct cell *cell, uint32_t flags)
{
	const ProtobufCEnumDescriptor *all = &yh__reservation__flag__descriptor;

	for (unsigned i = 0; i < all->n_values; i++)
		if (flags & all->values[i].value)
			buffer_printf(&cell->text, "%s%s", buffer_size(&cell->text) ? "," : "",
				      all->values[i].name);
}

static uint32_t seconds_of(const Yh__Reservation *row)
{
	return row->end ? MIN((row->end - row->start) / SECOND, INT32_MAX) : DURATION_UNLIMITED;
}

/* The manual's, which are minutes. */
static void put_minutes(struct cell *cell, const Yh__Reservation *row)
{
	if (row->end)
		cell_number(cell, howmany(row->end - row->start, 60 * SECOND));
	else
		cell_absent(cell, "UNLIMITED");
}

/* clang-format off */
GETTER(Yh__Reservation, get_name, cell_text(cell, row->name))
GETTER(Yh__Reservation, get_start, cell_moment(cell, row->start, "Unknown"))
GETTER(Yh__Reservation, get_end, cell_moment(cell, row->end, "NONE"))
GETTER(Yh__Reservation, get_minutes, put_minutes(cell, row))
GETTER(Yh__Reservation, get_duration, cell_full_duration(cell, seconds_of(row), "UNLIMITED"))
GETTER(Yh__Reservation, get_nodes, cell_or_null(cell, row->nodes))
GETTER(Yh__Reservation, get_node_count, cell_number(cell, row->node_count))
GETTER(Yh__Reservation, get_cpu_count, cell_number(cell, (int64_t)row->cpu_count))
GETTER(Yh__Reservation, get_resources, buffer_printf(&cell->text, "cpu=%" PRIu64, row->cpu_count))
GETTER(Yh__Reservation, get_features, cell_or_null(cell, row->features))
GETTER(Yh__Reservation, get_partition, cell_or_null(cell, row->partition))
GETTER(Yh__Reservation, get_flags, put_flags(cell, row->flags))
GETTER(Yh__Reservation, get_users, cell_or_null(cell, row->users))
GETTER(Yh__Reservation, get_accounts, cell_or_null(cell, row->accounts))
GETTER(Yh__Reservation, get_licenses, cell_or_null(cell, row->licenses))
GETTER(Yh__Reservation, get_state, cell_text(cell, row->is_active ? "ACTIVE" : "INACTIVE"))

GETTER(Yh__Inspection__License, get_license, cell_text(cell, row->name))
GETTER(Yh__Inspection__License, get_total, cell_number(cell, row->total))
GETTER(Yh__Inspection__License, get_used, cell_number(cell, row->used))
GETTER(Yh__Inspection__License, get_free, cell_number(cell, row->total - MIN(row->used, row->total)))
GETTER(Yh__Inspection__License, get_reserved, cell_number(cell, row->reserved))

GETTER(Yh__Inspection__Switch, get_switch, cell_text(cell, row->name))
GETTER(Yh__Inspection__Switch, get_level, cell_number(cell, row->level))
GETTER(Yh__Inspection__Switch, get_speed, cell_number(cell, row->link_speed ?: 1))
GETTER(Yh__Inspection__Switch, get_beneath, cell_or_null(cell, row->nodes))
GETTER(Yh__Inspection__Switch, get_children, cell_text_or(cell, row->switches, ""))

#define NEW_LINE .traits = RECORD_NEW_LINE
static const struct column_set reservation_record = {"reservations", (const struct column[]){
	{"ReservationName", .get = get_name, .key = "name"},
	{"StartTime", .get = get_start, .key = "start_time"},
	{"EndTime", .get = get_end, .key = "end_time"},
	{"Duration", .get = get_minutes, .key = "duration_minutes"},
	{"Nodes", .get = get_nodes, .key = "nodes", NEW_LINE},
	{"NodeCnt", .get = get_node_count, .key = "node_count"},
	{"CoreCnt", .get = get_cpu_count, .key = "cpus"},
	{"Features", .get = get_features, .key = "features"},
	{"PartitionName", .get = get_partition, .key = "partition"},
	{"Flags", .get = get_flags, .key = "flags"},
	{"TRES", .get = get_resources, NEW_LINE},
	{"Users", .get = get_users, .key = "users", NEW_LINE},
	{"Accounts", .get = get_accounts, .key = "accounts"},
	{"Licenses", .get = get_licenses, .key = "licenses"},
	{"State", .get = get_state, .key = "state"},
	{0}}, .lacking = ""};

static const struct column_set reservation_table = {"reservations", (const struct column[]){
	{"Name", 'n', "RESV_NAME", .get = get_name},
	{"State", 't', "STATE", .get = get_state},
	{"Start", 's', "START_TIME", .get = get_start},
	{"End", 'e', "END_TIME", .get = get_end},
	{"Duration", 'd', "DURATION", .get = get_duration},
	{"Nodes", 'N', "NODELIST", .get = get_nodes},
	{0}}, .lacking = ""};

static const struct column_set license_record = {"licenses", (const struct column[]){
	{"LicenseName", .get = get_license, .key = "name"},
	{"Total", .get = get_total, .key = "total"},
	{"Used", .get = get_used, .key = "used"},
	{"Free", .get = get_free, .key = "free"},
	{"Reserved", .get = get_reserved, .key = "reserved"},
	{0}}, .lacking = ""};

static const struct column_set switch_record = {"switches", (const struct column[]){
	{"SwitchName", .get = get_switch, .key = "name"},
	{"Level", .get = get_level, .key = "level"},
	{"LinkSpeed", .get = get_speed, .key = "link_speed"},
	{"Nodes", .get = get_beneath, .key = "nodes"},
	{"Switches", .get = get_children, .key = "switches"},
	{0}}, .lacking = ""};
/* clang-format on */

static bool is_over_node(const void *row, const char *name)
{
	AUTO(hostlist) nodes = NULL;

	return hostlist_parse((*(const Yh__Inspection__Switch *const *)row)->nodes, &nodes, NULL) ==
		       0 &&
	       (hostlist_sort_unique(nodes), hostlist_find(nodes, name) >= 0);
}

/* Unlike other records, these have a deeper indent and no blank line between them. */
static void print_licenses(void *const *licenses, size_t count, bool one_line)
{
	AUTO_BUFFER struct buffer record = {0};

	for (size_t i = 0; i < count; i++) {
		buffer_clear(&record);
		record_append(&license_record, &licenses[i], true, &record);

		const char *text = buffer_text(&record), *figures = strstr(text, " Total=");

		printf("%.*s%s%s Remote=no\n", (int)(figures - text), text, one_line ? "" : "\n   ",
		       figures);
	}
}

/* `name`, unless it is NULL, chooses by the first column; or of switches, those over a node. */
static int show(const struct control_settings *settings, const struct column_set *set, void *list,
		size_t count, const char *name)
{
	AUTO_FREE void **chosen = xcalloc(count, sizeof(void *));
	AUTO_CELL struct cell cell = {0};
	size_t kept = 0;

	for (void **row = list; row && row < (void **)list + count; row++)
		if (!name || strcmp(column_read(set->columns, row, &cell), name) == 0 ||
		    (set == &switch_record && is_over_node(row, name)))
			chosen[kept++] = *row;
	if (name && !kept)
		return -ENOENT;
	if (settings->json)
		print_all_as_json(set, ROWS(chosen, kept), stdout);
	else if (kept && set == &license_record)
		print_licenses(chosen, kept, settings->one_line);
	else if (kept)
		print_records(set, ROWS(chosen, kept), settings->one_line || set == &switch_record,
			      stdout);
	else if (set == &switch_record)
		log_warning(
			"there are no switches to show: topology.conf is missing or not in use");
	else
		printf("No %s in the system\n", set->noun);
	return 0;
}

#define DEFINE_SHOW(function, subject, set, field, title)                                \
	int function(const struct control_settings *settings, const char *argument,      \
		     struct error *error)                                                \
	{                                                                                \
		AUTO_MESSAGE Yh__Reply *reply = NULL;                                    \
		int result = inspection_fetch(SUBJECT(subject), &reply, error);          \
                                                                                         \
		if (result == 0 && show(settings, &(set), reply->inspection->field,      \
					reply->inspection->n_##field, argument) < 0)     \
			return control_fail_not_found(settings, title, argument, error); \
		return result;                                                           \
	}

DEFINE_SHOW(control_show_reservations, RESERVATIONS, reservation_record, reservations,
	    "Reservation")
DEFINE_SHOW(control_show_licenses, LICENSES, license_record, licenses, "License")
DEFINE_SHOW(control_show_topology, SWITCHES, switch_record, switches, "Switch or node")

int control_list_reservations(bool with_header, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	struct format format = {0};
	int result = inspection_fetch(SUBJECT(RESERVATIONS), &reply, error)
			     ?: output_choose_format(
					&(struct output_options){0}, &reservation_table,
					"%#9n  %.8t  %.19s  %.19e  %.11d  %N", &format, error);

	if (result == 0 && reply->inspection->n_reservations)
		print_table(
			&format,
			ROWS(reply->inspection->reservations, reply->inspection->n_reservations),
			with_header, stdout);
	else if (result == 0 && with_header)
		printf("No reservations in the system\n");
	format_release(&format);
	return result;
}
