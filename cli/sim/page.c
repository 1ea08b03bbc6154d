/* yhsim --html: utilisation, the queue's length and waits, over time. */
#include "base/clock.h"
#include "cli/page/html.h"
#include "cli/sim/sim.h"

enum { PARTS = 240 };
#define HOUR 3600.0

struct curves {
	double from, length; /* of one part */
	double used[PARTS], idle[PARTS], queued[PARTS];
	double submitted[PARTS], mean_wait[PARTS], further_wait[PARTS];
};

static size_t part_at(const struct curves *curves, double moment)
{
	return (size_t)MIN(MAX((moment - curves->from) / curves->length, 0), PARTS - 1);
}

static void spread(const struct curves *curves, double *values, double from, double until,
		   double amount)
{
	for (size_t part = part_at(curves, from); part <= part_at(curves, until); part++) {
		double begin = curves->from + (double)part * curves->length;

		values[part] += amount *
				MAX(MIN(until, begin + curves->length) - MAX(from, begin), 0) /
				curves->length;
	}
}

static void draw(struct curves *curves, const struct workload *workload, double cpus)
{
	for (const struct sim_job *job = workload->jobs; job < workload->jobs + workload->count;
	     job++) {
		double submitted = (double)job->submitted, wait = (double)sim_job_wait(job);
		size_t part = part_at(curves, submitted);

		if (job->fate < SIM_RAN)
			continue;
		spread(curves, curves->queued, submitted, submitted + wait, 1);
		spread(curves, curves->used, submitted + wait, (double)job->ended,
		       100 * job->cpus_had / cpus);
		curves->submitted[part]++;
		curves->mean_wait[part] += wait / HOUR;
		curves->further_wait[part] = MAX(curves->further_wait[part], wait / HOUR);
	}
	for (size_t part = 0; part < PARTS; part++) {
		curves->idle[part] = MAX(100 - curves->used[part], 0);
		curves->mean_wait[part] /= MAX(curves->submitted[part], 1);
		curves->further_wait[part] -= curves->mean_wait[part];
	}
}

static void show_spread_of_waits(struct buffer *page, const struct workload *workload)
{
	static const int64_t bounds[] = {1, 600, 3600, 21600, 86400, INT64_MAX};
	struct html_figure bars[] = {
		{"none", 0, " jobs"},	       {"under 10 minutes", 0, " jobs"},
		{"under an hour", 0, " jobs"}, {"under 6 hours", 0, " jobs"},
		{"under a day", 0, " jobs"},   {"a day or more", 0, " jobs"},
	};

	for (const struct sim_job *job = workload->jobs; job < workload->jobs + workload->count;
	     job++) {
		size_t class = 0;

		while (sim_job_wait(job) >= bounds[class])
			class ++;
		bars[class].value += job->fate >= SIM_RAN;
	}
	html_bars(page, bars, ARRAY_SIZE(bars));
}

int verdict_write_page(const struct verdict *verdict, const struct workload *workload,
		       const char *title, const struct strings *lines, const char *path,
		       struct error *error)
{
	struct curves curves = {.from = (double)verdict->from,
				.length = (double)(verdict->until - verdict->from) / PARTS};
	const struct html_figure figures[] = {
		{"jobs", (double)verdict->jobs, ""},
		{"utilisation", 100 * verdict->utilization, "%"},
		{"mean wait", verdict->mean_wait / HOUR, " h"},
		{"longest wait", verdict->max_wait / HOUR, " h"},
		{"mean bounded slowdown", verdict->mean_bounded_slowdown, ""},
	};
	int64_t from = (workload->beginning + verdict->from) * SECOND;
	int64_t until = (workload->beginning + verdict->until) * SECOND;
	AUTO_BUFFER struct buffer page = {0};

	draw(&curves, workload, MAX(verdict->cpus, 1));
	html_begin(&page, "Simulated schedule", title);
	for (size_t i = 0; i < lines->count; i++)
		html_note(&page, lines->items[i]);
	html_figures(&page, figures, ARRAY_SIZE(figures));
	html_heading(&page, "Utilisation");
	html_timeline(&page, &(struct html_timeline){from,
						     until,
						     PARTS,
						     "% of CPUs",
						     {{"allocated", curves.used, false},
						      {"idle", curves.idle, true}}});
	html_heading(&page, "Queue length");
	html_timeline(&page,
		      &(struct html_timeline){
			      from, until, PARTS, "Jobs", {{"waiting", curves.queued, false}}});
	html_heading(&page, "Waits, by time of submission");
	html_timeline(&page, &(struct html_timeline){from,
						     until,
						     PARTS,
						     "Hours",
						     {{"mean", curves.mean_wait, false},
						      {"longest", curves.further_wait, true}}});
	html_heading(&page, "Waits");
	show_spread_of_waits(&page, workload);
	return html_finish(&page, path, error);
}
