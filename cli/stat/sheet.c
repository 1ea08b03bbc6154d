/* Choosing fields by name, and printing them. */
#include "cli/stat/sheet.h"

#include <stdio.h>
#include <string.h>

#include "base/text/nearest.h"
#include "base/text/number.h"
#include "cli/table/json.h"

enum { MOST_WIDTH = 1024 };

/* The manual's up to NTasks, then the rest of sstat's, so that each has the place that it has
 * there. */
static const char usual_fields[] =
	"JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,"
	"MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,"
	"AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,ConsumedEnergy,"
	"MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,"
	"MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,"
	"TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,"
	"TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,"
	"TRESUsageOutAve,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,"
	"TRESUsageOutMin,TRESUsageOutMinNode,TRESUsageOutMinTask,TRESUsageOutTot,Source";

void sheet_release(struct sheet *sheet)
{
	free(sheet->columns);
}

static void add_column(struct sheet *sheet, const struct stat_field *field, int width)
{
	int usual = field == stat_fields ? -(int)field->width : (int)field->width;

	RESERVE(sheet->columns, sheet->capacity, sheet->count + 1);
	sheet->columns[sheet->count++] = (struct sheet_column){field, width ?: usual};
}

/* By its name, or by a beginning that no other has. */
static int find_field(const char *name, const struct stat_field **found, struct error *error)
{
	struct nearest nearest = {.typed = name};
	size_t matches = 0;

	for (const struct stat_field *field = stat_fields; field->name; field++) {
		nearest_offer(&nearest, field->name);
		if (strncasecmp(field->name, name, strlen(name)) != 0)
			continue;
		*found = field;
		matches++;
		if (strlen(field->name) == strlen(name))
			return 0;
	}
	if (matches == 1)
		return 0;
	if (strcasecmp(name, "AllocTRES") == 0)
		return FAIL(error, ENOTSUP, "the field %s is not supported; see --helpformat",
			    name);
	if (nearest.best)
		return FAIL(error, EINVAL, "unknown field '%s'; did you mean %s?", name,
			    nearest.best);
	return FAIL(error, EINVAL, "unknown field '%s'; see --helpformat", name);
}

static int choose_one(struct sheet *sheet, char *item, struct error *error)
{
	const char *name = strsep(&item, "%");
	bool is_left = item && *item == '-';
	const struct stat_field *field = stat_fields;
	uint64_t width = 0;
	int result = item ? number_parse(item + is_left, 1, MOST_WIDTH, &width, error) : 0;
	int signed_width = is_left ? -(int)width : (int)width;

	if (result < 0) {
		error_prefix(error, "the width of %s", name);
	} else if (strcasecmp(name, "all") == 0) {
		for (; field->name; field++)
			add_column(sheet, field, signed_width);
	} else if ((result = find_field(name, &field, error)) == 0) {
		add_column(sheet, field, signed_width);
		sheet->is_by_node |= stat_field_is_by_node(field);
	}
	return result;
}

int sheet_choose(struct sheet *sheet, const char *names, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(names ?: usual_fields);
	int result = 0;

	for (char *rest = copy, *item; result == 0 && (item = strsep(&rest, ", "));) {
		if (*item)
			result = choose_one(sheet, item, error);
	}
	if (result == 0 && !sheet->count)
		return FAIL(error, EINVAL, "the format names no field");
	return result;
}

/* Text that is too long ends in '+'. A number is never cut: the rest would read as another. */
static void print_aligned(const char *text, int width, bool may_cut)
{
	if (may_cut && strlen(text) > (size_t)abs(width))
		printf("%.*s+ ", abs(width) - 1, text);
	else
		printf("%*s ", width, text);
}

/* The header, for no row. */
static void print_line(const struct sheet *sheet, struct sheet_style style,
		       const struct stat_row *row)
{
	AUTO_CELL struct cell cell = {0};

	for (size_t i = 0; i < sheet->count; i++) {
		const struct stat_field *field = sheet->columns[i].field;
		const char *text = row ? stat_field_read(field, row, &cell) : field->name;

		if (style.parsable_bare)
			printf("%s%s", i ? "|" : "", text);
		else if (style.parsable)
			printf("%s|", text);
		else
			print_aligned(text, sheet->columns[i].width, cell.kind != CELL_NUMBER);
	}
	putchar('\n');
}

static void print_rule(const struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->count; i++) {
		for (int left = abs(sheet->columns[i].width); left; left--)
			putchar('-');
		putchar(' ');
	}
	putchar('\n');
}

void sheet_print(const struct sheet *sheet, struct sheet_style style, const struct stat_row *rows,
		 size_t count)
{
	if (!style.no_header)
		print_line(sheet, style, NULL);
	if (!style.no_header && !style.parsable && !style.parsable_bare)
		print_rule(sheet);
	for (size_t i = 0; i < count; i++)
		print_line(sheet, style, &rows[i]);
}

static json_t *value_as_json(const struct stat_field *field, const struct stat_row *row)
{
	AUTO_CELL struct cell cell = {0};
	const char *text = stat_field_read(field, row, &cell);

	if (cell.kind == CELL_NUMBER)
		return json_integer(cell.number);
	return json_from_text(cell.kind == CELL_ABSENT ? NULL : text);
}

void sheet_print_json(const struct sheet *sheet, const struct stat_row *rows, size_t count)
{
	json_t *steps = json_array();

	for (size_t row = 0; row < count; row++) {
		json_t *step = json_object();

		for (size_t i = 0; i < sheet->count; i++) {
			const struct stat_field *field = sheet->columns[i].field;

			json_object_set_new(step, field->name, value_as_json(field, &rows[row]));
		}
		json_array_append_new(steps, step);
	}
	json_print(json_pack("{s:o}", "steps", steps));
}

void sheet_list_fields(void)
{
	for (const struct stat_field *field = stat_fields; field->name; field++)
		printf("%-20s %s\n", field->name, field->help);
}
