/* The fields of reports. Each has the report's manner for its `detail`. */
#include <pwd.h>
#include <string.h>

#include "base/clock.h"
#include "base/text/date.h"
#include "cli/acct/report/reports.h"

static void put_time(const struct sheet_field *field, struct cell *cell, double amount,
		     double whole)
{
	const struct time_unit *unit = ((const struct manner *)field->detail)->unit;

	if (unit->label)
		cell_number(cell, (int64_t)(amount / unit->seconds + 0.5));
	if (unit->with_share)
		buffer_printf(&cell->text, unit->label ? "(%.2f%%)" : "%.2f%%",
			      whole > 0 ? 100 * amount / whole : 0);
}

/* Only of CPUs is it known how many there were. Of any other resource, the whole is all use. */
static double whole_of(const struct sheet_field *field, const struct line *line)
{
	const struct survey *survey = ((const struct manner *)field->detail)->survey;

	return survey->resource == RESOURCE(CPUS) ? line->plant->total[PLANT_SIZE]
						  : line->plant->used;
}

static void put_proper_name(struct cell *cell, const char *user)
{
	const struct passwd *entry = *user ? getpwnam(user) : NULL;

	if (entry)
		buffer_append(&cell->text, entry->pw_gecos, strcspn(entry->pw_gecos, ","));
}

static void put_account(const struct manner *manner, const struct line *line, struct cell *cell)
{
	buffer_printf(&cell->text, "%*s%s", manner->is_tree ? (int)line->depth : 0, "",
		      line->account);
}

static void put_size_class(const struct sheet_field *field, const struct line *line,
			   struct cell *cell)
{
	if (((const struct manner *)field->detail)->survey->counts_jobs)
		cell_number(cell, (int64_t)line->by_size[field->subject]);
	else
		put_time(field, cell, line->by_size[field->subject], whole_of(field, line));
}

#define GETTER(name, body)                                                        \
	static void name(const struct sheet_field *field UNUSED, const void *row, \
			 struct cell *cell)                                       \
	{                                                                         \
		const struct line *line UNUSED = row;                             \
		body;                                                             \
	}

/* clang-format off */
GETTER(get_cluster, cell_text(cell, line->cluster))
GETTER(get_account, put_account(field->detail, line, cell))
GETTER(get_user, cell_text(cell, line->user))
GETTER(get_proper_name, put_proper_name(cell, line->user))
GETTER(get_wckey, cell_text(cell, line->wckey))
GETTER(get_used, put_time(field, cell, line->used, whole_of(field, line)))
GETTER(get_charged, put_time(field, cell, line->charged, whole_of(field, line)))
GETTER(get_jobs, cell_number(cell, (int64_t)line->jobs))
GETTER(get_energy, cell_absent(cell, "0"))
GETTER(get_total, put_time(field, cell, MAX(line->plant->total[field->subject], 0), whole_of(field, line)))
GETTER(get_idle, put_time(field, cell, plant_idle(line->plant->total, 1), whole_of(field, line)))
GETTER(get_size_class, put_size_class(field, line, cell))
GETTER(get_share, buffer_printf(&cell->text, "%.2f%%", line->plant->used > 0 ? 100 * (line->used - line->unused) / line->plant->used : 0))
GETTER(get_reservation, cell_text(cell, line->booking->event->name + 1))
GETTER(get_start, cell_moment(cell, line->booking->event->began, "Unknown"))
GETTER(get_end, cell_moment(cell, line->booking->event->ended, "Unknown"))
GETTER(get_drawn, put_time(field, cell, line->booking->whole - line->booking->unused, line->booking->whole))
GETTER(get_unused, put_time(field, cell, MAX(line->booking->unused, 0), line->booking->whole))

static const struct sheet_field of_clusters[] = {
	{"Cluster", 9, .get = get_cluster},
	{"Allocated", 12, .get = get_total, .subject = PLANT_ALLOCATED},
	{"Down", 10, .get = get_total, .subject = PLANT_DOWN},
	{"PlannedDown", 10, .get = get_total, .subject = PLANT_MAINTAINED, .header = "PLND Down"},
	{"Idle", 12, .get = get_idle},
	{"Reserved", 10, .get = get_total, .subject = PLANT_RESERVED, .aliases = "Planned"},
	{"Reported", 12, .get = get_total, .subject = PLANT_SIZE},
	{0},
}, of_reservations[] = {
	{"Cluster", 9, .get = get_cluster},
	{"Name", 15, .get = get_reservation},
	{"Start", 19, .get = get_start},
	{"End", 19, .get = get_end},
	{"Allocated", 12, .get = get_drawn},
	{"Idle", 12, .get = get_unused},
	{0},
}, of_users[] = {
	{"Cluster", 9, .get = get_cluster},
	{"Account", 15, .get = get_account, .aliases = "Accounts"},
	{"Login", 9, .get = get_user, .aliases = "User"},
	{"Proper", 15, .get = get_proper_name, .header = "Proper Name"},
	{"WCKey", 15, .get = get_wckey},
	{"Used", 10, .get = get_used},
	{"Charged", 10, .get = get_charged},
	{"Jobs", 8, .get = get_jobs},
	{"Energy", 8, .get = get_energy},
	{0},
};
/* clang-format on */

void report_fields_release(struct report_fields *fields)
{
	free(fields->all.items);
	strings_release(&fields->headers);
}

char *size_class_name(const struct survey *survey, size_t class)
{
	uint32_t first = class ? survey->bounds[class - 1] : 0;

	if (class + 1 == survey->class_count)
		return xasprintf(">= %u CPUs", first);
	return xasprintf("%u-%u CPUs", first, survey->bounds[class] - 1);
}

static void add_size_classes(const struct manner *manner, struct report_fields *fields)
{
	for (size_t class = 0; class < manner->survey->class_count; class ++) {
		strings_add(&fields->headers, size_class_name(manner->survey, class));
		sheet_fields_add(&fields->all, (struct sheet_field){fields->headers.items[class],
								    13, .get = get_size_class,
								    .subject = class, manner});
	}
	sheet_fields_add(&fields->all, (struct sheet_field){"% of cluster", 12, .get = get_share});
}

int report_choose_fields(const struct report *report, const struct manner *manner,
			 const char *format, struct report_fields *fields, struct sheet *sheet,
			 struct error *error)
{
	const struct sheet_field *of_cpus =
		report->is_of_reservations ? of_reservations : of_clusters;

	for (const struct sheet_field *each = report->is_of_cluster ? of_cpus : of_users;
	     each->name; each++) {
		struct sheet_field field = *each;

		field.detail = manner;
		if (manner->is_tree && field.get == get_account)
			field.width = -20;
		sheet_fields_add(&fields->all, field);
	}
	size_t named = fields->all.count;

	if (report->is_of_sizes)
		add_size_classes(manner, fields);
	*sheet = (struct sheet){"rows", fields->all.items, .takes_first_match = true};
	int result = sheet_choose(sheet, format ?: report->format, error);

	for (size_t i = named; i < fields->all.count; i++)
		sheet_add_column(sheet, &fields->all.items[i], 0);
	return result;
}

const char *resource_label(Yh__Limit__Resource resource)
{
	static const char *const labels[TRES_COUNT] = {[RESOURCE(CPUS)] = "CPU",
						       [RESOURCE(MEMORY)] = "Memory (MB)",
						       [RESOURCE(NODES)] = "Node",
						       [RESOURCE(GPUS)] = "GPU"};

	return labels[resource];
}

char *survey_describe_period(const struct survey *survey)
{
	char from[DATE_TEXT_SIZE], until[DATE_TEXT_SIZE];

	return xasprintf("%s - %s", date_format(survey->from / SECOND, from),
			 date_format((survey->until - 1) / SECOND, until));
}
