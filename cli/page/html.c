/* The frame of a page, its text and its tables. */
#include "cli/page/html.h"

#include <string.h>

#include "base/file.h"
#include "cli/table/text.h"

static const char style[] =
	":root{color-scheme:light dark;--ink:#1c2430;--soft:#5b6675;--line:#dde2e9;--paper:#fff;"
	"--faint:#d9dee6;--s0:#2f6fc4;--s1:#d1495b;--s2:#e0a030;--s3:#3d9a73;--s4:#8566b8}"
	"@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9aa5b4;--line:#333c49;"
	"--paper:#171c24;--faint:#39424f;--s0:#5b9bf0}}"
	"body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:60rem;margin:2rem auto;padding:0 1rem}"
	"h1{margin:0}h2{font-size:1.15rem;margin:2.2rem 0 .6rem}p{color:var(--soft);margin:.3rem 0}"
	".figures{display:flex;flex-wrap:wrap;gap:.8rem 2.5rem;margin:1rem 0}"
	".figures b{display:block;font-size:1.6rem;color:var(--ink)}.figures{color:var(--soft)}"
	".bars{display:grid;grid-template-columns:minmax(5rem,12rem) 1fr auto;gap:.3rem .8rem;"
	"align-items:center}.bars span{overflow:hidden;text-overflow:ellipsis;white-space:nowrap}"
	".bars i{display:block;height:1rem;min-width:1px;background:var(--s0)}"
	".key{display:inline-block;width:.8rem;height:.8rem;margin:0 .35rem 0 1rem}"
	"svg{width:100%}svg text{font-size:12px;fill:var(--soft)}svg line{stroke:var(--line)}"
	"details{margin-top:.8rem;overflow-x:auto}summary{color:var(--soft);cursor:pointer}"
	"table{border-collapse:collapse}th,td{padding:.2rem .8rem;text-align:left;white-space:pre;"
	"border-bottom:1px solid "
	"var(--line)}.n{text-align:right;font-variant-numeric:tabular-nums}";

void html_text(struct buffer *page, const char *text)
{
	AUTO_BUFFER struct buffer printable = {0};

	text_append_printable(&printable, text, SIZE_MAX);
	for (const char *letter = buffer_text(&printable); *letter; letter++) {
		if (strchr("&<>\"'", *letter))
			buffer_printf(page, "&#%d;", *letter);
		else
			buffer_append(page, letter, 1);
	}
}

static void element(struct buffer *page, const char *tag, const char *text)
{
	buffer_printf(page, "<%s>", tag);
	html_text(page, text);
	buffer_printf(page, "</%s>\n", tag);
}

void html_begin(struct buffer *page, const char *title, const char *subtitle)
{
	buffer_append_text(page,
			   "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
			   "<meta name=\"viewport\" content=\"width=device-width\">\n");
	element(page, "title", title);
	buffer_printf(page, "<style>%s</style></head><body>\n", style);
	element(page, "h1", title);
	element(page, "p", subtitle);
}

int html_finish(struct buffer *page, const char *path, struct error *error)
{
	buffer_append_text(page, "</body></html>\n");
	return file_write_whole(path, buffer_bytes(page), error);
}

void html_heading(struct buffer *page, const char *text)
{
	element(page, "h2", text);
}

void html_note(struct buffer *page, const char *text)
{
	element(page, "p", text);
}

void html_number(struct buffer *page, double value)
{
	AUTO_FREE char *digits =
		xasprintf(value < 100 ? "%.3g" : "%.0f", value < 0.001 ? 0 : value);
	size_t length = strlen(digits);

	for (size_t i = 0; i < length; i++)
		buffer_printf(page, i && value >= 100 && (length - i) % 3 == 0 ? ",%c" : "%c",
			      digits[i]);
}

void html_figures(struct buffer *page, const struct html_figure *figures, size_t count)
{
	buffer_append_text(page, "<div class=\"figures\">");
	for (size_t i = 0; i < count; i++) {
		buffer_append_text(page, "<div><b>");
		html_number(page, figures[i].value);
		html_text(page, figures[i].unit);
		buffer_append_text(page, "</b>");
		html_text(page, figures[i].label);
		buffer_append_text(page, "</div>");
	}
	buffer_append_text(page, "</div>\n");
}

/* A heading is aligned as the first row's value is. */
static void table_line(struct buffer *page, const struct sheet *sheet, const void *row,
		       bool is_head)
{
	AUTO_CELL struct cell cell = {0};

	buffer_append_text(page, "<tr>");
	for (size_t i = 0; i < sheet->count; i++) {
		const struct sheet_field *field = sheet->columns[i].field;
		const char *text = sheet_field_read(field, row, &cell),
			   *tag = is_head ? "th" : "td";

		buffer_printf(page, "<%s%s>", tag, cell.kind == CELL_NUMBER ? " class=\"n\"" : "");
		html_text(page, is_head ? field->header ?: field->name : text);
		buffer_printf(page, "</%s>", tag);
	}
	buffer_append_text(page, "</tr>\n");
}

void html_table(struct buffer *page, const struct sheet *sheet, const void *rows, size_t count,
		size_t size)
{
	if (!count)
		return;
	buffer_printf(page, "<details><summary>Table of %zu row%s</summary><table>\n", count,
		      plural(count));
	table_line(page, sheet, rows, true);
	for (size_t i = 0; i < count; i++)
		table_line(page, sheet, (const char *)rows + i * size, false);
	buffer_append_text(page, "</table></details>\n");
}
