/* Keeps the list of records to write. One that changes twice between commits is written once. */
#include "ctl/core/effects/journal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REMARK_SIZE = 1024 };

void journal_save(struct core *core, struct record *record, enum urgency urgency)
{
	if (!record->dirty)
		list_append(&core->journal.dirty, &record->item);
	record->dirty = true;
	core->journal.urgent |= urgency == CHANGES_URGENT;
}

void journal_save_nodes(struct core *core, enum urgency urgency)
{
	core->journal.nodes_dirty = true;
	core->journal.urgent |= urgency == CHANGES_URGENT;
}

void journal_save_edits(struct core *core)
{
	core->journal.edits_dirty = core->journal.urgent = true;
}

void journal_delete(struct core *core, struct record *record, enum urgency urgency)
{
	struct journal *journal = &core->journal;

	if (record->dirty)
		list_remove(&journal->dirty, &record->item);
	if (record->stored) {
		RESERVE(journal->deleted, journal->deleted_capacity, journal->deleted_count + 1);
		journal->deleted[journal->deleted_count++] = record->key;
		journal->urgent |= urgency == CHANGES_URGENT;
	}
	record->dirty = record->stored = false;
	journal->counters_dirty |= record->kind != RECORD_STEP;
}

void journal_discard(struct core *core, int64_t key, enum record_kind kind)
{
	struct record record = {.key = key, .kind = kind, .stored = true};

	journal_delete(core, &record, CHANGES_URGENT);
}

enum urgency core_changes(const struct core *core)
{
	const struct journal *journal = &core->journal;

	if (list_is_empty(&journal->dirty) && !journal->deleted_count && !journal->counters_dirty &&
	    !journal->nodes_dirty && !journal->states_dirty && !journal->edits_dirty &&
	    !(core->outbox.is_open && journal->census_dirty) && !core->outbox.count)
		return CHANGES_NONE;
	return journal->urgent ? CHANGES_URGENT : CHANGES_LAZY;
}

bool core_hasten(struct core *core)
{
	return core->journal.urgent = core_changes(core) != CHANGES_NONE;
}

void journal_remark(struct core *core, const char *format, ...)
{
	char line[REMARK_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	buffer_append(&core->remarks, line, strlen(line) + 1);
}

void core_take_remarks(struct core *core, void (*sink)(const char *line))
{
	while (buffer_size(&core->remarks)) {
		const char *line = (const char *)buffer_data(&core->remarks);

		sink(line);
		buffer_consume(&core->remarks, strlen(line) + 1);
	}
}

void journal_note_decision(struct core *core, const struct job *job)
{
	struct buffer *lines = &core->decisions;

	if (!core->logs_decisions)
		return;
	buffer_printf(lines, "JobId=%u Partition=%s Priority=%u ", job->id, job_partition(job),
		      job_priority(job));
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		buffer_printf(lines, "waits: Reason=%s%s%s", reason_name(job->reason),
			      job->why ? ": " : "", job->why ?: "");
	else
		buffer_printf(lines, "starts: NodeList=%s CPUs=%u", job->claim.nodes,
			      job->cpu_count);
	buffer_append(lines, "", 1);
}

void core_take_decisions(struct core *core, void (*sink)(void *owner, const char *line),
			 void *owner)
{
	while (buffer_size(&core->decisions)) {
		const char *line = (const char *)buffer_data(&core->decisions);

		sink(owner, line);
		buffer_consume(&core->decisions, strlen(line) + 1);
	}
}
