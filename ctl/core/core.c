/* Making and destroying the core. */
#include "ctl/core/core.h"

#include "ctl/core/backfill/backfill.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/configure.h"
#include "ctl/core/effects/errand.h"
#include "ctl/core/effects/outbox.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/node/node.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/step/step.h"
#include "ctl/core/trigger/trigger.h"

struct core *core_create(struct conf *conf, struct instant now)
{
	struct core *core = NEW(struct core);

	core->now = now;
	core->journal.next_key = YH__STORE__KEY__KEY_FIRST_JOB;
	core->lease_salt = index_mix(now.steady) ^ now.wall;
	core->commons.salt[0] = core->lease_salt;
	core->nodes = xcalloc(conf->node_count, sizeof(*core->nodes));
	for (uint32_t i = 0; i < conf->node_count; i++)
		core->nodes[i] = node_newcomer(core);
	core->policy = policy_create(core);
	core->priorities = priorities_create();
	core->reservations = reservations_create();
	core->triggers = triggers_create();
	core->backfill = backfill_create();
	core->power_alarm.kind = ALARM_POWER;
	core->retry_alarm.kind = ALARM_RETRY;
	configure_core(core, conf);
	core->node_alarm.kind = ALARM_NODES;
	node_start_rounds(core);
	idleness_plan(core);
	return core;
}

void core_observe(struct core *core, job_observer *observer, void *owner)
{
	core->observer = observer;
	core->observer_owner = owner;
}

/* Jobs are linked to each other, so all let go before any is freed. */
static void destroy_jobs(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		dependency_destroy(TAKE(job->dependency));
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		job_discharge(core, job);
		job_part_with_kin(core, job);
	}
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		LIST_FOR_EACH(struct step, step, &job->waiting_steps, item)
			step_destroy(step);
		LIST_FOR_EACH(struct step, step, &job->started_steps, item)
			step_destroy(step);
		job_destroy(job);
	}
}

void core_destroy(struct core *core)
{
	if (!core)
		return;
	destroy_jobs(core);
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		node_release(&core->nodes[i]);
	configure_release(core);
	backfill_destroy(core);
	priorities_destroy(core->priorities);
	reservations_destroy(core->reservations);
	triggers_destroy(core->triggers);
	rangeset_release(&core->displaced);
	policy_destroy(core->policy);
	outbox_release(&core->outbox);
	partition_edits_release(&core->edits.partitions);
	buffer_release(&core->edits.tokens);
	licenses_release(core);
	rangeset_release(&core->suspects);
	rangeset_release(&core->skipped_ids);
	rangeset_release(&core->duties_due);
	LIST_FOR_EACH(struct errand, errand, &core->errands, item)
		errand_destroy(errand);
	rangeset_release(&core->hooks_due);
	rangeset_release(&core->scripts_due);
	index_release(&core->job_index);
	index_release(&core->step_index);
	index_release(&core->lease_index);
	index_release(&core->array_index);
	index_release(&core->document_index);
	commons_release(&core->commons);
	agenda_release(&core->agenda);
	buffer_release(&core->remarks);
	buffer_release(&core->decisions);
	free(core->journal.deleted);
	free(core->nodes);
	free(core);
}
