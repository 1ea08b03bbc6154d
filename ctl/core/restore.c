/* Rebuilds the core from its records, each of which goes to the part that it is about. */
#include <inttypes.h>

#include "ctl/core/admin/edits.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/documents.h"
#include "ctl/core/effects/annals.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/outbox.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/restore.h"
#include "ctl/core/job/tally.h"
#include "ctl/core/node/node.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "ctl/core/trigger/trigger.h"
#include "wire/message.h"

#define BODY(name) YH__STORE__RECORD__BODY_##name

static int restore_nodes(struct core *core, const Yh__Store__Nodes *stored)
{
	for (size_t i = 0; i < stored->n_groups; i++) {
		const Yh__Store__Nodes__Group *group = stored->groups[i];
		AUTO_RANGESET struct rangeset nodes = {0};

		if (core_find_nodes(core, group->nodes, &nodes) < 0)
			return -EBADMSG;
		RANGESET_FOR_EACH(node, &nodes) {
			core->nodes[node].has_aes = group->has_aes;
			text_replace(&core->nodes[node].paths, group->paths);
		}
	}
	return 0;
}

/* Ids are never used twice, even those of discarded jobs: nodes remember which they revoked. */
static void note_counters(struct core *core, int64_t key, const Yh__Store__Record *record)
{
	uint32_t first = core->conf->first_job_id;
	struct rangeset skipped;

	if (record->body_case == BODY(COUNTERS)) {
		core->journal.next_key = MAX(core->journal.next_key, record->counters->next_key);
		core->next_job = MAX(record->counters->next_job, first);
		if (rangeset_view(&skipped, record->counters->skipped_ids,
				  record->counters->n_skipped_ids, core->next_job) == 0)
			rangeset_add_set(&core->skipped_ids, &skipped);
	} else if (key >= core->journal.next_key) {
		core->journal.next_key = key + 1;
		if (record->body_case == BODY(JOB))
			core->next_job = MAX(record->job->id + 1, core->next_job);
	}
}

static int discard(struct core *core, int64_t key, enum record_kind kind)
{
	journal_discard(core, key, kind);
	return 0;
}

static int take_up(struct core *core, int64_t key, const Yh__Store__Record *record, bool keep_jobs)
{
	if (record->body_case == BODY(ANNALS)) {
		outbox_restore(core, key);
		return 0;
	}
	core->tokens_kept_until = core->now.steady + core->conf->controller_timeout * SECOND;
	note_counters(core, key, record);
	switch (record->body_case) {
	case BODY(COUNTERS):
		return 0;
	case BODY(NODES):
		return restore_nodes(core, record->nodes);
	case BODY(NODE_STATES):
		return node_restore_states(core, record->node_states);
	case BODY(EDITS):
		return edits_restore(core, record->edits, keep_jobs);
	case BODY(REGISTRY):
	case BODY(SPENDING):
		return policy_restore(core, record);
	case BODY(RESERVATIONS):
		reservations_restore(core, record->reservations);
		return 0;
	case BODY(TRIGGERS):
		return triggers_restore(core, record->triggers, keep_jobs);
	case BODY(TALLY):
		return tally_restore(core, key, record->tally);
	case BODY(DOCUMENT):
		return keep_jobs ? document_restore(core, key, record->document)
				 : discard(core, key, RECORD_DOCUMENT);
	case BODY(JOB):
		return keep_jobs ? job_restore(core, key, record->job)
				 : discard(core, key, RECORD_JOB);
	case BODY(STEP):
		return keep_jobs ? step_restore(core, key, record->step)
				 : discard(core, key, RECORD_STEP);
	default:
		return -EBADMSG;
	}
}

static int read_record(struct core *core, int64_t key, struct bytes packed, bool keep_jobs,
		       struct error *error)
{
	AUTO_MESSAGE Yh__Store__Record *record =
		message_unpack(&yh__store__record__descriptor, packed);

	if (!record || take_up(core, key, record, keep_jobs) < 0)
		return FAIL(error, EBADMSG, "record %" PRId64 " is damaged", key);
	return 0;
}

int core_restore(struct core *core, int64_t key, struct bytes record, struct error *error)
{
	return read_record(core, key, record, true, error);
}

int core_discard(struct core *core, int64_t key, struct bytes record, struct error *error)
{
	return read_record(core, key, record, false, error);
}

/* Pending jobs come last, since what they depend on may have a later record than their own. */
void core_finish_restoring(struct core *core)
{
	if (list_is_empty(&core->jobs))
		annals_note_fresh_start(core);
	policy_finish_restoring(core);
	priorities_expire(core);
	reservations_watch(core);
	triggers_take_stock(core);
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		dependency_attach(core, job);
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (job->state == YH__JOB_STATE__JOB_PENDING)
			job_readmit(core, job);
}
