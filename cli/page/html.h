/* One self-contained page of figures, charts and tables. All text is escaped. It has no script. */
#pragma once

#include "cli/table/sheet.h"

void html_begin(struct buffer *page, const char *title, const char *subtitle);
/* Ends the page, and writes it to a file. */
int html_finish(struct buffer *page, const char *path, struct error *error);

void html_text(struct buffer *page, const char *text);
void html_heading(struct buffer *page, const char *text);
void html_note(struct buffer *page, const char *text);
/* With separators of thousands, and decimals only while it is small. */
void html_number(struct buffer *page, double value);

struct html_figure {
	const char *label;
	double value;
	const char *unit;
};

void html_figures(struct buffer *page, const struct html_figure *figures, size_t count);
/* Takes its rows as sheet_print does. */
void html_table(struct buffer *page, const struct sheet *sheet, const void *rows, size_t count,
		size_t size);

/* chart.c */

/* Each has the figure's own unit after its value. */
void html_bars(struct buffer *page, const struct html_figure *bars, size_t count);

enum { HTML_MOST_SERIES = 5 };

/* Values for equal parts of a while, stacked with the first series at the bottom. */
struct html_timeline {
	int64_t from, until; /* on the wall's clock */
	size_t count;
	const char *unit;
	struct {
		const char *name; /* NULL after the last */
		const double *values;
		bool is_faint;
	} series[HTML_MOST_SERIES + 1];
};

void html_timeline(struct buffer *page, const struct html_timeline *timeline);
