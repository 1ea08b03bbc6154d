/* yhprio: shows what pending jobs' priorities are made of. */
#include <string.h>

#include "cli/command.h"
#include "cli/table/output.h"
#include "cli/table/sort.h"
#include "cli/view/inspection.h"
#include "cli/view/jobs.h"
#include "wire/message.h"

struct settings {
	struct job_filter filter;
	struct output_options output;
	const char *sort;
	bool is_long, is_normalized, shows_weights, is_local;
};

/* With no job, it is the row of weights. */
struct row {
	const Yh__JobList__Job *job;
	const Yh__JobList__Standing *standing;
	const uint32_t *weights;
};

static void put_factor(const struct row *row, struct cell *cell, enum factor factor,
		       bool is_weighted)
{
	double value = !row->job			   ? 1
		       : factor < row->standing->n_factors ? row->standing->factors[factor]
							   : 0;

	if (is_weighted || !row->job)
		cell_number(cell, (int64_t)(value * row->weights[factor] + 0.5));
	else
		cell_fraction(cell, value, 7);
}

#define GETTER(name, body)                                    \
	static void name(const void *item, struct cell *cell) \
	{                                                     \
		const struct row *row = item;                 \
		body;                                         \
	}
#define OF_JOB(name, body) GETTER(name, if (row->job) body)
#define FACTOR(name, factor)                                    \
	GETTER(get_##name, put_factor(row, cell, factor, true)) \
	GETTER(get_bare_##name, put_factor(row, cell, factor, false))

/* clang-format off */
GETTER(get_id, row->job ? cell_number(cell, row->job->id) : cell_text(cell, "Weights"))
GETTER(get_site, cell_number(cell, !row->job))
OF_JOB(get_partition_name, cell_text(cell, row->standing->partition))
OF_JOB(get_user, cell_text(cell, row->job->user))
OF_JOB(get_account, cell_text_or(cell, row->job->terms ? row->job->terms->account : NULL, ""))
OF_JOB(get_qos_name, cell_text_or(cell, row->job->terms ? row->job->terms->qos : NULL, ""))
OF_JOB(get_nice, cell_number(cell, row->job->terms ? row->job->terms->nice : 0))
OF_JOB(get_priority, cell_number(cell, row->standing->priority))
OF_JOB(get_bare_priority, cell_fraction(cell, (double)row->standing->priority / UINT32_MAX, 8))
FACTOR(age, FACTOR_AGE)
FACTOR(fair_share, FACTOR_FAIR_SHARE)
FACTOR(size, FACTOR_SIZE)
FACTOR(partition, FACTOR_PARTITION)
FACTOR(qos, FACTOR_QOS)

static const struct column_set columns = {"jobs", (const struct column[]){
	{"JobID", 'i', "JOBID", "its id", get_id, "job_id", 0},
	{"PartitionName", 'r', "PARTITION", "the partition that the row is for", get_partition_name, "partition", 0},
	{"User", 'u', "USER", "its user", get_user, "user", 0},
	{"Account", 'o', "ACCOUNT", "its account", get_account, "account", 0},
	{"QOSName", 'n', "QOSNAME", "its QOS", get_qos_name, "qos", 0},
	{"Priority", 'Y', "PRIORITY", "the weighted factors, less Nice", get_priority, "priority", 0},
	{"Site", 'S', "SITE", "always 0", get_site, NULL, 0},
	{"Age", 'A', "AGE", "what its wait adds", get_age, "age_part", 0},
	{"FairShare", 'F', "FAIRSHARE", "what its association's standing adds", get_fair_share, "fair_share_part", 0},
	{"JobSize", 'J', "JOBSIZE", "what its size adds", get_size, "job_size_part", 0},
	{"Partition", 'P', "PARTITION", "what its partition adds", get_partition, "partition_part", 0},
	{"QOS", 'Q', "QOS", "what its QOS adds", get_qos, "qos_part", 0},
	{"Nice", 'N', "NICE", "its --nice", get_nice, "nice", 0},
	{"PriorityNorm", 'y', "PRIORITY", "over the greatest that there can be", get_bare_priority, NULL, 0},
	{"AgeNorm", 'a', "AGE", "the factor, from 0 to 1", get_bare_age, NULL, 0},
	{"FairShareNorm", 'f', "FAIRSHARE", "likewise", get_bare_fair_share, NULL, 0},
	{"JobSizeNorm", 'j', "JOBSIZE", "likewise", get_bare_size, NULL, 0},
	{"PartitionNorm", 'p', "PARTITION", "likewise", get_bare_partition, NULL, 0},
	{"QOSNorm", 'q', "QOS", "likewise", get_bare_qos, NULL, 0},
	{0}}, .lacking = ""};
/* clang-format on */

#define FLAG(member) SETS(option_set_flag, struct settings, member)

static const struct option_spec options[] = {
	{"jobs", 'j', "IDS", "only these jobs",
	 SETS(job_names_parse, struct settings, filter.jobs)},
	{"user", 'u', "USERS", "only these users' jobs",
	 SETS(option_add_list, struct settings, filter.users)},
	{"partition", 'p', "NAMES", "only in these partitions",
	 SETS(option_add_list, struct settings, filter.partitions)},
	{"long", 'l', NULL, "show all factors", FLAG(is_long)},
	{"norm", 'n', NULL, "show factors without their weights", FLAG(is_normalized)},
	{"weights", 'w', NULL, "show only the weights", FLAG(shows_weights)},
	{"sort", 'S', "FIELDS", "order rows by these, such as -Y,i",
	 SETS(option_set_text, struct settings, sort)},
	{"local", 0, NULL, "only this cluster, as always", FLAG(is_local)},
	{0},
};

static const struct option_group group = {"What to show", options, OPTIONS_OBEYED};

static char *usual_format(const struct settings *settings, const uint32_t *weights)
{
	bool is_bare = settings->is_normalized && !settings->shows_weights;
	struct buffer format = {0};

	buffer_printf(&format, "%%.15i %%#9r%s %%.10%c%s", settings->is_long ? " %#.8u" : "",
		      is_bare ? 'y' : 'Y', is_bare ? "" : " %.10S");
	for (int factor = 0; factor < FACTOR_COUNT; factor++)
		if (weights[factor] || settings->is_long)
			buffer_printf(&format, " %%.10%c", (is_bare ? "afjpq" : "AFJPQ")[factor]);
	if (settings->is_long && !is_bare)
		buffer_append_text(&format, " %.11N");
	return buffer_take_text(&format);
}

struct table {
	struct job_view view;
	struct row *rows;
	size_t count, capacity;
	struct format format;
	struct sort sort;
};

static void table_release(struct table *table)
{
	job_view_release(&table->view);
	free(table->rows);
	format_release(&table->format);
	sort_release(&table->sort);
}

static void add_row(struct table *table, struct row row)
{
	RESERVE(table->rows, table->capacity, table->count + 1);
	table->rows[table->count++] = row;
}

/* A held job has no priority. */
static int fetch_rows(struct table *table, struct job_filter *filter, const uint32_t *weights,
		      struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};

	filter->states = 1u << YH__JOB_STATE__JOB_PENDING;
	int result = contact_open(&contact, error)
			     ?: job_view_fetch(&table->view, &contact, filter,
					       JOB_PART(STANDINGS) | JOB_PART(TERMS), error);

	for (size_t i = 0; i < table->view.count; i++) {
		const Yh__JobList__Job *job = table->view.rows[i].job;

		for (size_t j = 0; job->priority && j < job->n_standings; j++)
			if ((!job->component || !job->component->offset) &&
			    (!filter->partitions.count ||
			     words_contain(&filter->partitions, job->standings[j]->partition)))
				add_row(table, (struct row){job, job->standings[j], weights});
	}
	if (result == 0 && filter->jobs.count && !table->count)
		return FAIL(error, ENOENT,
			    "Unable to find jobs matching user/id(s) specified: only "
			    "those that wait have a priority");
	return result
		       ?: job_filter_check_users(
				  filter, table->count ? table->rows->job->user : NULL, error);
}

static int show(struct settings *settings, struct error *error)
{
	__attribute__((cleanup(table_release))) struct table table = {0};
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	uint32_t weights[FACTOR_COUNT] = {0};
	int result = sort_parse(&table.sort, &columns, settings->sort ?: "", error)
			     ?: inspection_fetch(SUBJECT(WEIGHTS), &reply, error);

	if (result)
		return result;
	for (size_t i = 0; i < MIN(reply->inspection->n_weights, FACTOR_COUNT); i++)
		weights[i] = reply->inspection->weights[i];
	AUTO_FREE char *usual = usual_format(settings, weights);

	if (settings->shows_weights)
		add_row(&table, (struct row){.weights = weights});
	result = output_choose_format(&settings->output, &columns, usual, &table.format, error)
			 ?: settings->shows_weights
			    ? 0
			    : fetch_rows(&table, &settings->filter, weights, error);
	if (result)
		return result;
	sort_rows(&table.sort, table.rows, table.count, sizeof(*table.rows));
	output_rows(&settings->output, &table.format, ROWS(table.rows, table.count));
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	struct settings settings = {0};
	const struct command command = {
		.description = "Show what the priorities of pending jobs are made of.\n",
		.groups = {{&group, &settings}, {&output_group, &settings.output}},
		.variables =
			(const struct option_variable[]){{"SPRIO_FORMAT", "format", false}, {0}},
	};
	struct error error;
	int result = 0;

	command_start(&command, argv);
	if (settings.output.list_fields)
		output_list_fields(&columns);
	else
		result = show(&settings, &error);
	job_filter_release(&settings.filter);
	return command_finish(result, &error);
}
