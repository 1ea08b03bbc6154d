/* Asks for the controller's figures, and prints them as tables or as JSON. */
#include "cli/diag/statistics.h"

#include <inttypes.h>
#include <pwd.h>
#include <string.h>

#include "base/text/date.h"
#include "cli/contact.h"
#include "cli/options/values.h"
#include "cli/table/json.h"
#include "wire/message.h"

#define SETS_ORDER(name, order)                                                            \
	static int name(void *field, const char *value UNUSED, struct error *error UNUSED) \
	{                                                                                  \
		*(enum request_order *)field = order;                                      \
		return 0;                                                                  \
	}
SETS_ORDER(sort_by_name, BY_NAME)
SETS_ORDER(sort_by_total, BY_TOTAL_TIME)
SETS_ORDER(sort_by_mean, BY_MEAN_TIME)

static const struct option_spec specs[] = {
	{"all", 'a', NULL, "show the figures, which is the default",
	 SETS(option_clear_flag, struct statistics_options, reset)},
	{"reset", 'r', NULL, "start counting afresh; for administrators",
	 SETS(option_set_flag, struct statistics_options, reset)},
	{"sort-by-id", 'i', NULL, "list requests by name or uid, not by count",
	 SETS(sort_by_name, struct statistics_options, order)},
	{"sort-by-time", 't', NULL, "by total time",
	 SETS(sort_by_total, struct statistics_options, order)},
	{"sort-by-time2", 'T', NULL, "by mean time",
	 SETS(sort_by_mean, struct statistics_options, order)},
	{"json", 0, NULL, "print JSON", SETS(option_set_flag, struct statistics_options, json)},
	{0},
};

const struct option_group statistics_group = {"Statistics", specs, OPTIONS_OBEYED};

/* The labels that sdiag has too are the same, since monitoring scripts look for them. */
static const struct job_count {
	const char *label, *key;
	size_t offset;
} job_counts[] = {
	{"Jobs submitted:", "submitted", offsetof(Yh__Diagnosis__Jobs, submitted)},
	{"Jobs started:", "started", offsetof(Yh__Diagnosis__Jobs, started)},
	{"Jobs completed:", "completed", offsetof(Yh__Diagnosis__Jobs, completed)},
	{"Jobs canceled:", "cancelled", offsetof(Yh__Diagnosis__Jobs, cancelled)},
	{"Jobs failed:", "failed", offsetof(Yh__Diagnosis__Jobs, failed)},
	{"Jobs requeued:", "requeued", offsetof(Yh__Diagnosis__Jobs, requeued)},
	{"Jobs running:", "running", offsetof(Yh__Diagnosis__Jobs, running)},
	{"Jobs in memory:", "in_memory", offsetof(Yh__Diagnosis__Jobs, known)},
};

static const struct measure {
	const char *label, *key;
	size_t offset;
} measures[] = {
	{"Loop turns (us)", "loop_turns_us", offsetof(Yh__Diagnosis, turns)},
	{"Scheduling passes (us)", "scheduling_passes_us", offsetof(Yh__Diagnosis, passes)},
	{"Commits (us)", "commits_us", offsetof(Yh__Diagnosis, commit_times)},
	{"Commits (bytes)", "commits_bytes", offsetof(Yh__Diagnosis, commit_sizes)},
};

static uint64_t read_count(const Yh__Diagnosis *diagnosis, const struct job_count *count)
{
	return *(const uint64_t *)((const char *)diagnosis->jobs + count->offset);
}

static const Yh__Diagnosis__Spread *read_spread(const Yh__Diagnosis *diagnosis,
						const struct measure *measure)
{
	return *(Yh__Diagnosis__Spread *const *)((const char *)diagnosis + measure->offset);
}

static uint64_t mean(uint64_t total, uint64_t count)
{
	return count ? total / count : 0;
}

static uint64_t weigh(const Yh__Diagnosis__Requests *row, enum request_order order)
{
	if (order == BY_NAME)
		return 0;
	if (order == BY_COUNT)
		return row->count;
	return order == BY_TOTAL_TIME ? row->total : mean(row->total, row->count);
}

static int compare_requests(const void *first, const void *second, void *context)
{
	const Yh__Diagnosis__Requests *a = *(Yh__Diagnosis__Requests *const *)first;
	const Yh__Diagnosis__Requests *b = *(Yh__Diagnosis__Requests *const *)second;
	enum request_order order = *(enum request_order *)context;

	if (weigh(a, order) != weigh(b, order))
		return weigh(a, order) > weigh(b, order) ? -1 : 1;
	return strcmp(a->type ?: "", b->type ?: "") ?: (a->uid > b->uid) - (a->uid < b->uid);
}

static void sort_requests(Yh__Diagnosis__Requests **rows, size_t count, enum request_order order)
{
	if (count)
		qsort_r(rows, count, sizeof(Yh__Diagnosis__Requests *), compare_requests, &order);
}

/* NULL for a uid that has no name here. */
static const char *name_of(const Yh__Diagnosis__Requests *row)
{
	if (!row->has_uid)
		return row->type ?: "(others)";
	const struct passwd *account = getpwuid(row->uid);

	return account ? account->pw_name : NULL;
}

static void print_requests(const char *title, Yh__Diagnosis__Requests *const *rows, size_t count)
{
	printf("\n%-24s %10s %10s %10s %10s %12s\n", title, "COUNT", "REFUSED", "MEAN_US", "MAX_US",
	       "TOTAL_US");
	for (size_t i = 0; i < count; i++) {
		const Yh__Diagnosis__Requests *row = rows[i];
		AUTO_FREE char *label = row->has_uid
						? xasprintf("%s(%u)", name_of(row) ?: "", row->uid)
						: xstrdup(name_of(row));

		printf("%-24s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %12" PRIu64
		       "\n",
		       label, row->count, row->refused, mean(row->total, row->count), row->longest,
		       row->total);
	}
}

static void print_text(const Yh__Diagnosis *diagnosis)
{
	char date[DATE_TEXT_SIZE];

	printf("%-15s %s\n", "Data as of", date_format(diagnosis->now / SECOND, date));
	printf("%-15s %s\n\n", "Data since", date_format(diagnosis->since / SECOND, date));
	for (size_t i = 0; i < ARRAY_SIZE(job_counts); i++)
		printf("%-15s %" PRIu64 "\n", job_counts[i].label,
		       read_count(diagnosis, &job_counts[i]));
	printf("\n%-24s %10s %10s %10s %10s %10s %12s\n", "WORK", "COUNT", "MEAN", "MEDIAN", "99%",
	       "MAX", "TOTAL");
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++) {
		const Yh__Diagnosis__Spread *spread = read_spread(diagnosis, &measures[i]);

		printf("%-24s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64
		       " %12" PRIu64 "\n",
		       measures[i].label, spread->count, mean(spread->total, spread->count),
		       spread->median, spread->percentile_99, spread->most, spread->total);
	}
	print_requests("REQUEST", diagnosis->by_type, diagnosis->n_by_type);
	print_requests("USER", diagnosis->by_user, diagnosis->n_by_user);
}

static void put_number(json_t *object, const char *key, uint64_t number)
{
	json_object_set_new(object, key, json_integer((json_int_t)number));
}

static json_t *list_requests(Yh__Diagnosis__Requests *const *rows, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		const Yh__Diagnosis__Requests *row = rows[i];
		json_t *object = json_object();

		json_object_set_new(object, row->type ? "type" : "user",
				    json_from_text(name_of(row)));
		if (!row->type)
			json_object_set_new(object, "uid",
					    row->has_uid ? json_integer(row->uid) : json_null());
		put_number(object, "count", row->count);
		put_number(object, "refused", row->refused);
		put_number(object, "max_us", row->longest);
		put_number(object, "total_us", row->total);
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *describe_spread(const Yh__Diagnosis__Spread *spread)
{
	json_t *object = json_object();

	put_number(object, "count", spread->count);
	put_number(object, "median", spread->median);
	put_number(object, "percentile_99", spread->percentile_99);
	put_number(object, "max", spread->most);
	put_number(object, "total", spread->total);
	return object;
}

static void print_as_json(const Yh__Diagnosis *diagnosis)
{
	json_t *report = json_object(), *jobs = json_object();

	put_number(report, "time", diagnosis->now / SECOND);
	put_number(report, "since", diagnosis->since / SECOND);
	for (size_t i = 0; i < ARRAY_SIZE(job_counts); i++)
		put_number(jobs, job_counts[i].key, read_count(diagnosis, &job_counts[i]));
	json_object_set_new(report, "jobs", jobs);
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		json_object_set_new(report, measures[i].key,
				    describe_spread(read_spread(diagnosis, &measures[i])));
	json_object_set_new(report, "requests_by_type",
			    list_requests(diagnosis->by_type, diagnosis->n_by_type));
	json_object_set_new(report, "requests_by_user",
			    list_requests(diagnosis->by_user, diagnosis->n_by_user));
	json_print(report);
}

static int reset(struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__ResetDiagnosis body = YH__RESET_DIAGNOSIS__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_RESET_DIAGNOSIS;
	request.reset_diagnosis = &body;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}

int diag_statistics(const struct statistics_options *options, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Diagnose body = YH__DIAGNOSE__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	if (options->reset && options->json)
		return FAIL(error, EINVAL, "--reset shows nothing, so it takes no --json");
	if (options->reset)
		return reset(error);
	request.body_case = YH__REQUEST__BODY_DIAGNOSE;
	request.diagnose = &body;
	int result = contact_consult(&request, YH__REPLY__BODY_DIAGNOSIS, &reply, error);

	if (result < 0)
		return result;
	Yh__Diagnosis *diagnosis = reply->diagnosis;

	sort_requests(diagnosis->by_type, diagnosis->n_by_type, options->order);
	sort_requests(diagnosis->by_user, diagnosis->n_by_user, options->order);
	(options->json ? print_as_json : print_text)(diagnosis);
	return 0;
}
