/* Turns what the journal lists into records. ctl/core/restore.c does the reverse. */
#include "base/set/rangeset.h"
#include "ctl/core/admin/edits.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/documents.h"
#include "ctl/core/effects/annals.h"
#include "ctl/core/effects/outbox.h"
#include "ctl/core/het/record.h"
#include "ctl/core/job/tally.h"
#include "ctl/core/node/node.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/shares.h"
#include "ctl/core/trigger/trigger.h"
#include "wire/message.h"

/* A claim's message, with the memory that it borrows. */
struct stored_claim {
	Yh__Store__Claim message;
	struct runs tasks, cpus, components;
	struct rangeset released;
	struct share_list shares;
};

static void stored_claim_release(struct stored_claim *stored)
{
	runs_release(&stored->tasks);
	runs_release(&stored->cpus);
	runs_release(&stored->components);
	rangeset_release(&stored->released);
	share_list_release(&stored->shares);
}
#define AUTO_STORED_CLAIM __attribute__((cleanup(stored_claim_release)))

static Yh__Store__Claim *describe_claim(const struct claim *claim, struct stored_claim *stored)
{
	Yh__Store__Claim *message = &stored->message;

	if (!claim->nodes)
		return NULL;
	claim_to_runs(claim, &stored->tasks, &stored->cpus);
	for (uint32_t i = 0; i < claim->count; i++)
		if (claim->shares[i].state == SHARE_FREE)
			rangeset_add(&stored->released, i);
	yh__store__claim__init(message);
	message->nodes = claim->nodes;
	message->tasks_per_node = runs_words(&stored->tasks, &message->n_tasks_per_node);
	message->cpus_per_node = runs_words(&stored->cpus, &message->n_cpus_per_node);
	message->released = rangeset_words(&stored->released, &message->n_released);
	message->has_depth = claim->depth > 0;
	message->depth = claim->depth;
	claim_list_components(claim, &stored->components);
	message->component_of_node = runs_words(&stored->components, &message->n_component_of_node);
	shares_save(claim, &stored->shares);
	message->shares = stored->shares.items;
	message->n_shares = stored->shares.count;
	return message;
}

static Yh__Store__Lease describe_lease(const struct lease *lease)
{
	Yh__Store__Lease message = YH__STORE__LEASE__INIT;

	message.uid = lease->uid;
	message.token = bytes_field((struct bytes){lease->token, sizeof(lease->token)});
	message.waived = lease->waived;
	return message;
}

static ProtobufCBinaryData name_document(const struct document *document)
{
	return bytes_field((struct bytes){document->digest, sizeof(document->digest)});
}

static void save_job(struct core *core, const struct job *job, record_sink *sink, void *owner)
{
	AUTO_STORED_CLAIM struct stored_claim claim = {0};
	Yh__Store__Lease lease = describe_lease(&job->lease);
	AUTO_MESSAGE Yh__Store__Dependency *dependency =
		job->dependency ? dependency_describe(job->dependency) : NULL;
	Yh__Store__Part part = job->part ? array_describe(job->part) : (Yh__Store__Part){0};
	AUTO_MESSAGE Yh__Components *components = het_describe_job(job);
	Yh__Store__Job message = YH__STORE__JOB__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	message.id = job->id;
	message.run = job->run;
	message.request = job->request;
	message.identity = job->identity;
	message.lease = job->lease.open ? &lease : NULL;
	message.state = job->state;
	message.reason = job->reason;
	message.why = state_has_ended(job->state) ? job->why : NULL;
	message.time_limit = job->time_limit;
	message.submitted = job->submitted;
	message.started = job->started;
	message.ended = job->ended;
	message.wait_status = job->wait_status;
	message.node_count = job->node_count;
	message.cpu_count = job->cpu_count;
	message.has_memory = job->memory > 0;
	message.memory = job->memory;
	message.has_gpu_count = job->gpu_count > 0;
	message.gpu_count = job->gpu_count;
	message.next_step = job->next_step;
	message.hook = job->hook;
	message.has_hook = job->hook;
	message.partition = job->partition;
	MESSAGE_SET(&message, priority, job->priority);
	MESSAGE_SET(&message, hold, job->hold);
	MESSAGE_SET(&message, eligible, job->eligible);
	MESSAGE_SET(&message, concluded, job->concluded);
	MESSAGE_SET(&message, superseded, job->superseded);
	message.part = job->part ? &part : NULL;
	message.dependency = dependency;
	message.course = job->course;
	message.components = components;
	if (job->script) {
		message.has_launched = message.launched = job->launched;
		MESSAGE_SET(&message, script, name_document(job->script));
		MESSAGE_SET(&message, surroundings, name_document(job->surroundings));
	}
	message.claim = describe_claim(&job->claim, &claim);
	record.body_case = YH__STORE__RECORD__BODY_JOB;
	record.job = &message;
	sink(owner, job->record.key, &record);
	annals_note_job(core, job);
}

static void save_step(const struct step *step, record_sink *sink, void *owner)
{
	AUTO_STORED_CLAIM struct stored_claim claim = {0};
	Yh__Store__Lease lease = describe_lease(&step->lease);
	AUTO_MESSAGE Yh__Components *components = het_describe_step(step);
	Yh__Store__Step message = YH__STORE__STEP__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	message.job = step->job->id;
	message.id = step->id;
	message.demand = step->demand;
	message.lease = step->lease.open ? &lease : NULL;
	message.state = step->state;
	message.why = state_has_ended(step->state) ? step->why : NULL;
	message.started = step->started;
	message.uses_aes = step->uses_aes;
	message.reserves = step->reserves;
	message.has_paused = step->paused > 0;
	message.paused = step->paused;
	message.has_group = step->group > 0;
	message.group = step->group;
	message.components = components;
	message.claim = describe_claim(&step->claim, &claim);
	record.body_case = YH__STORE__RECORD__BODY_STEP;
	record.step = &message;
	sink(owner, step->record.key, &record);
}

static void save_counters(const struct core *core, record_sink *sink, void *owner)
{
	Yh__Store__Counters message = YH__STORE__COUNTERS__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	message.next_key = core->journal.next_key;
	message.next_job = core->next_job;
	message.skipped_ids = rangeset_words(&core->skipped_ids, &message.n_skipped_ids);
	record.body_case = YH__STORE__RECORD__BODY_COUNTERS;
	record.counters = &message;
	sink(owner, YH__STORE__KEY__KEY_COUNTERS, &record);
}

static void save_nodes(const struct core *core, record_sink *sink, void *owner)
{
	Yh__Store__Nodes message = YH__STORE__NODES__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;
	size_t capacity = 0;

	for (uint32_t first = 0; first < core->conf->node_count;) {
		const struct node *node = &core->nodes[first];

		if (!node->paths) {
			first++;
			continue;
		}
		Yh__Store__Nodes__Group *group = NEW(Yh__Store__Nodes__Group);

		yh__store__nodes__group__init(group);
		group->has_aes = node->has_aes;
		group->paths = node->paths;
		first = core_group_nodes(core, first, node_has_same_traits, &group->nodes);
		RESERVE(message.groups, capacity, message.n_groups + 1);
		message.groups[message.n_groups++] = group;
	}
	record.body_case = YH__STORE__RECORD__BODY_NODES;
	record.nodes = &message;
	sink(owner, YH__STORE__KEY__KEY_NODES, &record);

	for (size_t i = 0; i < message.n_groups; i++) {
		free(message.groups[i]->nodes);
		free(message.groups[i]);
	}
	free(message.groups);
}

static void save_record(struct core *core, const struct record *record, record_sink *sink,
			void *owner)
{
	switch (record->kind) {
	case RECORD_JOB:
		save_job(core, CONTAINER_OF(record, struct job, record), sink, owner);
		break;
	case RECORD_STEP:
		save_step(CONTAINER_OF(record, struct step, record), sink, owner);
		break;
	case RECORD_TALLY:
		tally_save(core, CONTAINER_OF(record, struct tally, record), sink, owner);
		annals_note_usage(core, CONTAINER_OF(record, struct tally, record));
		break;
	case RECORD_DOCUMENT:
		document_save(CONTAINER_OF(record, struct document, record), sink, owner);
		break;
	case RECORD_POLICY:
		policy_save(core, record, sink, owner);
		break;
	case RECORD_RESERVATIONS:
		reservations_save(core, sink, owner);
		break;
	case RECORD_TRIGGERS:
		triggers_save(core, sink, owner);
		break;
	}
}

void core_take_changes(struct core *core, record_sink *sink, void *owner)
{
	struct journal *journal = &core->journal;

	for (size_t i = 0; i < journal->deleted_count; i++)
		sink(owner, journal->deleted[i], NULL);
	LIST_FOR_EACH(struct record, record, &journal->dirty, item) {
		save_record(core, record, sink, owner);
		list_remove(&journal->dirty, &record->item);
		record->dirty = false;
		record->stored = true;
	}
	if (journal->counters_dirty)
		save_counters(core, sink, owner);
	if (journal->nodes_dirty)
		save_nodes(core, sink, owner);
	if (journal->states_dirty)
		node_save_states(core, sink, owner);
	if (journal->edits_dirty)
		edits_save(core, sink, owner);
	if (journal->states_dirty || journal->census_dirty)
		annals_note_census(core);
	outbox_save(core, sink, owner);
	journal->edits_dirty = journal->census_dirty = false;
	journal->deleted_count = 0;
	journal->counters_dirty = journal->nodes_dirty = journal->states_dirty = journal->urgent =
		false;
}
