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

GETTER(Yh__Inspection__License, get_remote, (void)row; cell_text(cell, "no"))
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
	{"Total", .get = get_total, .key = "total", .traits = RECORD_NEW_LINE | RECORD_DEEPER},
	{"Used", .get = get_used, .key = "used"},
	{"Free", .get = get_free, .key = "free"},
	{"Reserved", .get = get_reserved, .key = "reserved"},
	{"Remote", .get = get_remote},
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

/* One kind of thing that `show` lists. */
struct topic {
	const struct column_set *set;
	const char *title;
	bool (*is_also_named)(const void *row, const char *name); /* beside by its first column */
	bool is_compact;     /* no blank line parts its records */
	const char *absence; /* a warning for when there are none, or NULL */
};

static const struct topic reservations = {&reservation_record, .title = "Reservation"};
static const struct topic licenses = {&license_record, "License", .is_compact = true};
static const struct topic switches = {
	&switch_record, "Switch or node", is_over_node, .is_compact = true,
	.absence = "there are no switches to show: topology.conf is missing or not in use"};

/* All of them, if `name` is NULL. */
static int show(const struct control_settings *settings, const struct topic *topic, void *list,
		size_t count, const char *name, struct error *error)
{
	const struct column_set *set = topic->set;
	AUTO_FREE void **chosen = xcalloc(count, sizeof(void *));
	AUTO_CELL struct cell cell = {0};
	size_t kept = 0;

	for (void **row = list; row && row < (void **)list + count; row++)
		if (!name || strcmp(column_read(set->columns, row, &cell), name) == 0 ||
		    (topic->is_also_named && topic->is_also_named(row, name)))
			chosen[kept++] = *row;
	if (name && !kept)
		return control_fail_not_found(settings, topic->title, name, error);
	if (settings->json)
		print_all_as_json(set, ROWS(chosen, kept), stdout);
	else if (kept && topic->is_compact)
		print_compact_records(set, ROWS(chosen, kept), settings->one_line, stdout);
	else if (kept)
		print_records(set, ROWS(chosen, kept), settings->one_line, stdout);
	else if (topic->absence)
		log_warning("%s", topic->absence);
	else
		printf("No %s in the system\n", set->noun);
	return 0;
}

#define DEFINE_SHOW(function, subject, topic)                                          \
	int function(const struct control_settings *settings, const char *argument,    \
		     struct error *error)                                              \
	{                                                                              \
		AUTO_MESSAGE Yh__Reply *reply = NULL;                                  \
                                                                                       \
		return inspection_fetch(SUBJECT(subject), &reply, error)               \
			       ?: show(settings, &(topic), reply->inspection->topic,   \
				       reply->inspection->n_##topic, argument, error); \
	}

DEFINE_SHOW(control_show_reservations, RESERVATIONS, reservations)
DEFINE_SHOW(control_show_licenses, LICENSES, licenses)
DEFINE_SHOW(control_show_topology, SWITCHES, switches)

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
