/* yhreport --html: each cluster's use over time, and then who has used it, and with which jobs. */
#include <string.h>

#include "base/clock.h"
#include "cli/acct/report/reports.h"
#include "cli/page/html.h"

enum { MOST_BARS = 15 };
#define HOUR 3600.0

static void show_plant(struct buffer *page, const struct survey *survey, const struct plant *plant)
{
	double length = (double)(survey->until - survey->from) / SECOND / TIME_PARTS;
	double cpus[PLANT_SERIES][TIME_PARTS], idle[TIME_PARTS];
	const double *total = plant->total;
	double percent = total[PLANT_SIZE] > 0 ? 100 / total[PLANT_SIZE] : 0;
	const struct html_figure figures[] = {
		{"allocated", total[PLANT_ALLOCATED] * percent, "%"},
		{"idle", plant_idle(total, 1) * percent, "%"},
		{"down", total[PLANT_DOWN] * percent, "%"},
		{"planned down", MAX(total[PLANT_MAINTAINED], 0) * percent, "%"},
		{"reserved", MAX(total[PLANT_RESERVED], 0) * percent, "%"},
		{"CPU hours in all", total[PLANT_SIZE] / HOUR, ""},
	};
	AUTO_FREE char *heading = xasprintf("Utilisation of %s", plant->cluster);

	for (size_t i = 0; i < TIME_PARTS; i++) {
		for (int series = 0; series < PLANT_SERIES; series++)
			cpus[series][i] = MAX(plant->parts[series][i], 0) / length;
		idle[i] = plant_idle((const double *)cpus + i, TIME_PARTS);
	}
	html_heading(page, heading);
	html_figures(page, figures, ARRAY_SIZE(figures));
	html_timeline(page,
		      &(struct html_timeline){survey->from,
					      survey->until,
					      TIME_PARTS,
					      "CPUs",
					      {{"allocated", cpus[PLANT_ALLOCATED], false},
					       {"down", cpus[PLANT_DOWN], false},
					       {"planned down", cpus[PLANT_MAINTAINED], false},
					       {"reserved", cpus[PLANT_RESERVED], false},
					       {"idle", idle, true}}});
}

static int by_value(const void *left, const void *right)
{
	const struct html_figure *a = left, *b = right;

	return (a->value < b->value) - (a->value > b->value) ?: strcmp(a->label, b->label);
}

/* `member` is the offset of the name in a line by which to sum. */
static void show_ranking(struct buffer *page, const struct survey *survey, size_t member)
{
	AUTO_LINES struct lines sums = {0};

	for (size_t i = 0; i < survey->lines.count; i++) {
		struct line part = survey->lines.items[i];
		const char *name = *(const char **)((char *)&part + member);

		part.order = xstrdup(*name ? name : "(none)");
		lines_add(&sums, part);
	}
	AUTO_FREE struct html_figure *bars = xcalloc(sums.count + 1, sizeof(*bars));

	for (size_t i = 0; i < sums.count; i++)
		bars[i] =
			(struct html_figure){sums.items[i].order, sums.items[i].used / HOUR, " h"};
	qsort(bars, sums.count, sizeof(*bars), by_value);
	html_bars(page, bars, MIN(sums.count, MOST_BARS));
}

static void show_sizes(struct buffer *page, const struct survey *survey)
{
	struct html_figure bars[MOST_SIZE_CLASSES] = {0};
	AUTO_STRINGS struct strings names = {0};

	for (size_t class = 0; class < survey->class_count; class ++) {
		strings_add(&names, size_class_name(survey, class));
		bars[class] = (struct html_figure){names.items[class], 0,
						   survey->counts_jobs ? " jobs" : " h"};
		for (size_t i = 0; i < survey->lines.count; i++)
			bars[class].value += survey->lines.items[i].by_size[class] /
					     (survey->counts_jobs ? 1 : HOUR);
	}
	html_bars(page, bars, survey->class_count);
}

static void show_table(struct buffer *page, const struct manner *manner,
		       const struct report *report, const char *format)
{
	AUTO_REPORT_FIELDS struct report_fields fields = {0};
	AUTO_SHEET struct sheet sheet = {0};
	AUTO_LINES struct lines lines = {0};

	report->gather(manner, &lines);
	report_choose_fields(report, manner, format, &fields, &sheet, NULL);
	html_table(page, &sheet, lines.items, lines.count, sizeof(*lines.items));
}

static bool has_wckeys(const struct survey *survey)
{
	for (size_t i = 0; i < survey->lines.count; i++)
		if (*survey->lines.items[i].wckey)
			return true;
	return false;
}

static void show_users(struct buffer *page, const struct manner *manner)
{
	const struct survey *survey = manner->survey;

	html_heading(page, "Accounts");
	show_ranking(page, survey, offsetof(struct line, account));
	show_table(page, manner, report_find("cluster", "AccountUtilizationByUser"),
		   "Cluster,Account,Login,Jobs,Used,Charged");
	html_heading(page, "Top users");
	show_ranking(page, survey, offsetof(struct line, user));
	show_table(page, manner, report_find("cluster", "UserUtilizationByAccount"),
		   "Cluster,Login,Proper,Account,Jobs,Used,Charged");
	if (has_wckeys(survey)) {
		html_heading(page, "Workload keys");
		show_ranking(page, survey, offsetof(struct line, wckey));
		show_table(page, manner, report_find("cluster", "WCKeyUtilizationByUser"),
			   "Cluster,WCKey,Login,Jobs,Used,Charged");
	}
	html_heading(page, "Job sizes");
	show_sizes(page, survey);
	show_table(page, manner, report_find("job", "SizesByAccount"), NULL);
}

int report_write_page(const struct manner *manner, const char *path, struct error *error)
{
	const struct survey *survey = manner->survey;
	AUTO_FREE char *period = survey_describe_period(survey);
	AUTO_FREE char *subtitle = xasprintf("%s. Bars are in %s hours, and tables in %s.", period,
					     resource_label(survey->resource), manner->unit->name);
	AUTO_BUFFER struct buffer page = {0};

	html_begin(&page, "Cluster usage", subtitle);
	if (survey->is_partial)
		html_note(&page, "PrivateData is set: only what you may see is counted.");
	LIST_FOR_EACH(struct plant, plant, &survey->plants, item)
		show_plant(&page, survey, plant);
	if (survey->lines.count)
		show_users(&page, manner);
	else
		html_note(&page, "No job ran in this period.");
	return html_finish(&page, path, error);
}
