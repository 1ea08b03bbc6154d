/* Reads the Standard Workload Format: a line of 18 numbers for each job, with -1 for unknown. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "cli/sim/sim.h"

#define LIMIT_TRACE (1024 * MIB)
#define BLANKS " \t\v\f"

enum { SUBMIT = 1, RUN = 3, ALLOCATED, REQUESTED = 7, LIMIT, USER = 11, GROUP, FIELD_COUNT = 18 };

static const char *const field_names[FIELD_COUNT] = {
	"job number",
	"submit time",
	"wait time",
	"run time",
	"allocated processors",
	"average CPU time",
	"used memory",
	"requested processors",
	"requested time",
	"requested memory",
	"status",
	"user",
	"group",
	"executable",
	"queue",
	"partition",
	"preceding job",
	"think time",
};

static double read_header_number(const char *comment, const char *key)
{
	size_t length = strlen(key);

	comment += strspn(comment, ";#" BLANKS);
	if (strncasecmp(comment, key, length) != 0)
		return 0;
	double number = strtod(comment + length + strspn(comment + length, ":" BLANKS), NULL);

	return number >= 1 && number < UINT32_MAX ? number : 0;
}

static void read_comment(struct workload *workload, const char *comment)
{
	workload->beginning =
		(int64_t)read_header_number(comment, "UnixStartTime") ?: workload->beginning;
	workload->processors = (uint32_t)read_header_number(comment, "MaxProcs")
				       ?: workload->processors
				       ?: (uint32_t)read_header_number(comment, "MaxNodes");
}

static int read_fields(char *line, double fields[FIELD_COUNT], struct error *error)
{
	size_t count = 0;

	line[strcspn(line, ";#")] = '\0';
	for (char *word, *end; (word = strsep(&line, BLANKS));) {
		if (!*word || count++ >= FIELD_COUNT)
			continue;
		double number = fields[count - 1] = strtod(word, &end);

		if (*end || !isfinite(number))
			return FAIL(error, EINVAL,
				    "field %zu (%s) is \"%.32s\", which is not a number", count,
				    field_names[count - 1], word);
	}
	if (count != FIELD_COUNT)
		return FAIL(error, EINVAL, "it has %zu field%s, and a job has %d", count,
			    plural(count), FIELD_COUNT);
	return 0;
}

static int read_job(struct workload *workload, char *line, uint32_t number, struct error *error)
{
	static const int used[] = {SUBMIT, RUN, ALLOCATED, REQUESTED, LIMIT, USER, GROUP};
	double fields[FIELD_COUNT] = {0};
	int result = read_fields(line, fields, error);

	for (const int *field = used; result == 0 && field < used + ARRAY_SIZE(used); field++)
		if (fields[*field] < (*field == SUBMIT ? 0 : -1) || fields[*field] > INT32_MAX)
			return FAIL(error, ERANGE, "field %d (%s) is %g, which is out of range",
				    *field + 1, field_names[*field], fields[*field]);
	if (result)
		return result;
	double cpus = fields[REQUESTED] >= 1 ? fields[REQUESTED] : fields[ALLOCATED];

	if (cpus < 1 || fields[RUN] < 0) {
		workload->skipped++;
		return 0;
	}
	workload_add(workload, (struct sim_job){
				       .number = number,
				       .submitted = (int64_t)fields[SUBMIT],
				       .run_time = (uint32_t)ceil(fields[RUN]),
				       .time_limit = (uint32_t)ceil(MAX(fields[LIMIT], 0)),
				       .cpus = (uint32_t)cpus,
				       .user = (uint32_t)MAX(fields[USER], 0),
				       .group = (uint32_t)MAX(fields[GROUP], 0),
			       });
	return 0;
}

int workload_parse_trace(struct workload *workload, const char *name, char *text,
			 struct error *error)
{
	uint32_t number = 1;

	workload->beginning = 946684800; /* 2000, unless the header says */
	for (char *line; (line = strsep(&text, "\n")); number++) {
		line += strspn(line, BLANKS);
		if (*line == ';' || *line == '#') {
			read_comment(workload, line);
		} else if (*line && read_job(workload, line, number, error) < 0) {
			error_prefix(error, "%s:%u", name, number);
			return -EINVAL;
		}
	}
	workload_sort(workload);
	return workload->count ? 0
			       : FAIL(error, EINVAL, "%s has no job that can be replayed", name);
}

int workload_read_trace(struct workload *workload, const char *path, struct error *error)
{
	const char *suffix = strrchr(path, '.');
	AUTO_FREE char *text = NULL;

	if (suffix && strcmp(suffix, ".gz") == 0)
		return FAIL(error, EINVAL, "%s is compressed: pipe it from zcat, and give '-'",
			    path);
	return file_read_text(strcmp(path, "-") ? path : "/dev/stdin", LIMIT_TRACE, &text, error)
		       ?: workload_parse_trace(workload, path, text, error);
}
