/* Bars are laid out by the browser, so that names of any length fit. A timeline is SVG. */
#include <time.h>

#include "base/clock.h"
#include "cli/page/html.h"

enum { WIDTH = 920, HEIGHT = 260, LEFT = 64, RIGHT = 8, TOP = 10, BOTTOM = 26, TIME_MARKS = 6 };

void html_bars(struct buffer *page, const struct html_figure *bars, size_t count)
{
	double most = 0;

	for (size_t i = 0; i < count; i++)
		most = MAX(most, bars[i].value);
	buffer_append_text(page, "<div class=\"bars\">\n");
	for (size_t i = 0; i < count; i++) {
		buffer_append_text(page, "<span>");
		html_text(page, bars[i].label);
		buffer_printf(page,
			      "</span><div><i style=\"width:%.1f%%\"></i></div><span class=\"n\">",
			      most > 0 ? 100 * bars[i].value / most : 0);
		html_number(page, bars[i].value);
		html_text(page, bars[i].unit);
		buffer_append_text(page, "</span>\n");
	}
	buffer_append_text(page, "</div>\n");
}

/* 1, 2 or 5 times a power of ten, such that five of it reach `most`. */
static double choose_step(double most)
{
	static const double factors[] = {2, 2.5, 2};
	double step = 0.01;

	for (size_t i = 0; step * 5 < most; i++)
		step *= factors[i % ARRAY_SIZE(factors)];
	return step;
}

static double find_peak(const struct html_timeline *timeline)
{
	double peak = 0;

	for (size_t part = 0; part < timeline->count; part++) {
		double sum = 0;

		for (size_t i = 0; timeline->series[i].name; i++)
			sum += timeline->series[i].values[part];
		peak = MAX(peak, sum);
	}
	return peak * (1 - 1e-9);
}

static double height_of(double value, double top)
{
	return HEIGHT - BOTTOM - value / top * (HEIGHT - BOTTOM - TOP);
}

static double place_of(double fraction)
{
	return LEFT + fraction * (WIDTH - LEFT - RIGHT);
}

/* Returns the value at the top. */
static double draw_scale(struct buffer *page, double peak)
{
	double step = choose_step(peak);
	int steps = (int)(peak / step) + 1;

	for (int i = 0; i <= steps; i++) {
		double y = height_of(i, steps);

		buffer_printf(page,
			      "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
			      "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
			      LEFT, WIDTH - RIGHT, y, y, LEFT - 6, y + 4);
		html_number(page, i * step);
		buffer_append_text(page, "</text>\n");
	}
	return steps * step;
}

static void draw_times(struct buffer *page, const struct html_timeline *timeline)
{
	int64_t length = (timeline->until - timeline->from) / SECOND;

	for (int mark = 0; mark <= TIME_MARKS; mark++) {
		time_t moment = timeline->from / SECOND + length * mark / TIME_MARKS;
		char text[32];
		struct tm date;

		strftime(text, sizeof(text),
			 length > 30 * 86400L ? "%Y-%m-%d"
			 : length > 1800      ? "%b %d %H:%M"
					      : "%H:%M:%S",
			 localtime_r(&moment, &date));
		buffer_printf(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n",
			      place_of((double)mark / TIME_MARKS), HEIGHT - 8,
			      mark == 0		   ? "start"
			      : mark == TIME_MARKS ? "end"
						   : "middle",
			      text);
	}
}

static void write_colour(struct buffer *page, const struct html_timeline *timeline, size_t series)
{
	if (timeline->series[series].is_faint)
		buffer_append_text(page, "var(--faint)");
	else
		buffer_printf(page, "var(--s%zu)", series);
}

/* Each covers the ones below it too, so they are drawn from the top down. */
static void draw_series(struct buffer *page, const struct html_timeline *timeline, size_t series,
			double top)
{
	buffer_printf(page, "<path d=\"M%d %d", LEFT, HEIGHT - BOTTOM);
	for (size_t part = 0; part < timeline->count; part++) {
		double sum = 0;

		for (size_t i = 0; i <= series; i++)
			sum += timeline->series[i].values[part];
		buffer_printf(page, "V%.1fH%.1f", height_of(sum, top),
			      place_of((double)(part + 1) / (double)timeline->count));
	}
	buffer_printf(page, "V%dZ\" fill=\"", HEIGHT - BOTTOM);
	write_colour(page, timeline, series);
	buffer_append_text(page, "\"/>\n");
}

void html_timeline(struct buffer *page, const struct html_timeline *timeline)
{
	size_t count = 0;

	buffer_append_text(page, "<p>");
	html_text(page, timeline->unit);
	for (; timeline->series[count].name; count++) {
		buffer_append_text(page, "<span class=\"key\" style=\"background:");
		write_colour(page, timeline, count);
		buffer_append_text(page, "\"></span>");
		html_text(page, timeline->series[count].name);
	}
	buffer_printf(page, "</p>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH,
		      HEIGHT);
	html_text(page, timeline->unit);
	buffer_append_text(page, " over time\">\n");
	double top = draw_scale(page, find_peak(timeline));

	while (count--)
		draw_series(page, timeline, count, top);
	draw_times(page, timeline);
	buffer_append_text(page, "</svg>\n");
}
