/* A suggestion is what was used and a quarter more, or twice what has proved too little. */
#include "cli/acct/efficiency.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text/duration.h"
#include "cli/acct/fields.h"
#include "cli/table/text.h"
#include "cli/view/job_states.h"

#define MARGIN 1.25
/* A request of which so much was used is left as it is. */
#define WELL_USED 0.7

struct review {
	const Yh__Annal__Job *job;
	int64_t elapsed;
	uint64_t cpu;
	uint64_t peak; /* bytes on a node */
	bool has_usage;
	struct buffer text, advice;
};

/* A step's tasks are taken to peak together, and its steps to run one after another. */
static void add_step(struct review *review, const Yh__Usage *usage)
{
	const Yh__Usage__Figure *peaks = usage->figures[YH__MEASURE__MEASURE_PEAK_RSS];

	review->has_usage = true;
	review->peak =
		MAX(review->peak, MAX(peaks->most->value, peaks->total / MAX(usage->nodes, 1)));
}

static void write_span(struct buffer *text, int64_t time)
{
	AUTO_CELL struct cell cell = {0};

	cell_full_duration(&cell, MIN((time + SECOND / 2) / SECOND, DURATION_UNLIMITED - 1), "");
	buffer_append_text(text, buffer_text(&cell.text));
}

static void review_cpus(struct review *review)
{
	const Yh__Annal__Job *job = review->job;
	double busy = (double)review->cpu / (double)MAX(review->elapsed, 1);
	uint32_t tasks =
		job->demand->tasks ?: job->node_count * MAX(job->demand->tasks_per_node, 1);
	uint32_t enough = (uint32_t)(busy * MARGIN) + 1;

	buffer_printf(&review->text, "  CPU     %3.0f%%  kept %.2f of %u CPU%s busy\n",
		      100 * busy / MAX(job->cpu_count, 1), busy, job->cpu_count,
		      plural(job->cpu_count));
	if (busy >= WELL_USED * job->cpu_count || enough >= job->cpu_count)
		return;
	if (job->demand->cpus_per_task > howmany(enough, MAX(tasks, 1)))
		buffer_printf(&review->advice, " --cpus-per-task=%u",
			      howmany(enough, MAX(tasks, 1)));
	else if (enough < tasks)
		buffer_printf(&review->advice, " --ntasks=%u", enough);
}

static void review_memory(struct review *review)
{
	const Yh__Annal__Job *job = review->job;
	uint64_t asked = job->memory / MAX(job->node_count, 1), used = howmany(review->peak, MIB);
	uint64_t enough = roundup((uint64_t)((double)used * MARGIN) + 1, 16);

	if (asked) {
		buffer_printf(&review->text, "  Memory  %3.0f%%  peaked at %" PRIu64 "M of ",
			      100 * (double)used / (double)asked, used);
		write_memory(&review->text, asked * MIB, 0);
		buffer_append_text(&review->text, " on a node\n");
	} else {
		buffer_printf(&review->text,
			      "  Memory        peaked at %" PRIu64
			      "M on a node, and asked for no amount\n",
			      used);
	}
	if (job->state == YH__JOB_STATE__JOB_OUT_OF_MEMORY)
		enough = 2 * MAX(asked, used);
	else if (asked && ((double)used >= WELL_USED * (double)asked || enough >= asked))
		return;
	buffer_append_text(&review->advice, " --mem=");
	write_memory(&review->advice, enough * MIB, 0);
}

static void review_time(struct review *review)
{
	const Yh__Annal__Job *job = review->job;
	int64_t limit = job->time_limit * SECOND;
	int64_t enough = roundup((int64_t)((double)review->elapsed * MARGIN) + 1, 60 * SECOND);
	bool has_limit = job->time_limit != DURATION_UNLIMITED;

	if (has_limit)
		buffer_printf(&review->text, "  Time    %3.0f%%  ran ",
			      100 * (double)review->elapsed / (double)MAX(limit, 1));
	else
		buffer_append_text(&review->text, "  Time          ran ");
	write_span(&review->text, review->elapsed);
	buffer_append_text(&review->text, has_limit ? " of " : ", with no limit");
	if (has_limit)
		write_span(&review->text, limit);
	buffer_append_text(&review->text, "\n");
	if (job->state == YH__JOB_STATE__JOB_TIMEOUT)
		enough = roundup(2 * review->elapsed + 1, 60 * SECOND);
	else if (job->state != YH__JOB_STATE__JOB_COMPLETED || enough >= limit ||
		 (double)review->elapsed >= WELL_USED * (double)limit)
		return;
	buffer_append_text(&review->advice, " --time=");
	write_span(&review->advice, enough);
}

static void write_verdict(struct review *review)
{
	if (!review->job->ended) {
		buffer_append_text(
			&review->text,
			"  It has not ended. yhstat shows what a running job is using.\n");
		return;
	}
	if (!review->job->started) {
		buffer_append_text(&review->text, "  It never started.\n");
		return;
	}
	if (review->has_usage) {
		review_cpus(review);
		review_memory(review);
	} else {
		buffer_append_text(&review->text, "  No node has reported what it used.\n");
	}
	review_time(review);
	if (buffer_size(&review->advice))
		buffer_printf(&review->text, "  Next time, try:%s\n", buffer_text(&review->advice));
	else
		buffer_append_text(&review->text, "  Nothing suggests another request.\n");
}

void efficiency_print(const struct acct_rows *rows)
{
	for (const struct acct_row *row = rows->items, *end = row + rows->count; row < end;) {
		struct acct_row whole = *row;
		struct review review = {row->job, acct_row_elapsed(row), .cpu = row->cpu};

		whole.component = -1;
		buffer_append_text(&review.text, row == rows->items ? "Job " : "\nJob ");
		acct_row_write_id(&whole, false, &review.text);
		buffer_append_text(&review.text, " (");
		text_append_printable(&review.text, row->job->demand->name, SIZE_MAX);
		buffer_printf(&review.text, "): %s, %u node%s\n", job_state_name(row->job->state),
			      row->job->node_count, plural(row->job->node_count));
		for (; row < end && row->job == review.job; row++)
			if (row->stat.usage)
				add_step(&review, row->stat.usage);
		write_verdict(&review);
		fputs(buffer_text(&review.text), stdout);
		buffer_release(&review.text);
		buffer_release(&review.advice);
	}
}
