/*
 * The controller's copy of the registry. It is stored with the jobs, so that they go on under the
 * last known limits while yhdbd is away, even across a restart.
 */
#include <ctype.h>

#include "ctl/core/effects/journal.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "wire/message.h"

struct policy *policy_create(struct core *core)
{
	struct policy *policy = NEW(struct policy);

	policy->record =
		(struct record){.key = YH__STORE__KEY__KEY_REGISTRY, .kind = RECORD_POLICY};
	policy->spending_record =
		(struct record){.key = YH__STORE__KEY__KEY_SPENDING, .kind = RECORD_POLICY};
	policy->alarm.kind = ALARM_POLICY;
	policy->last_reset = core->now.wall;
	return policy;
}

void policy_destroy(struct policy *policy)
{
	sidings_release(policy);
	patrons_release(policy);
	registry_release(&policy->registry);
	free(policy->cluster);
	free(policy);
}

/* Any job's patrons may be others now, and any limit too. */
static void charge_anew(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		job_discharge(core, job);
	patrons_refresh(core->policy);
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		job_recharge(core, job);
	if (!list_is_empty(&core->running) || core->policy->siding_count)
		agenda_set(&core->agenda, &core->policy->alarm, core->now.steady);
}

void policy_configure(struct core *core)
{
	free(core->policy->cluster);
	core->policy->cluster = xstrdup(core->conf->cluster_name ?: "");
	for (char *letter = core->policy->cluster; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
}

void core_take_registry(struct core *core, const Yh__RegistryNews *news)
{
	struct policy *policy = core->policy;

	if (!news->is_whole && !news->n_entities)
		return;
	registry_update(&policy->registry, news);
	journal_save(core, &policy->record, CHANGES_URGENT);
	priorities_expire(core);
	charge_anew(core);
	if (core->conf->accounting.enforced)
		LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
			job_reconsider(core, job);
}

void policy_save(const struct core *core, const struct record *record, record_sink *sink,
		 void *owner)
{
	const struct registry *registry = &core->policy->registry;
	Yh__Store__Record stored = YH__STORE__RECORD__INIT;
	Yh__RegistryNews whole = YH__REGISTRY_NEWS__INIT;
	AUTO_ENTITIES struct entities entities = {0};

	if (record->key == YH__STORE__KEY__KEY_SPENDING) {
		spending_save(core, sink, owner);
		return;
	}
	for (int kind = 0; kind <= KIND(WCKEY); kind++)
		REGISTRY_FOR_EACH(entity, registry, kind)
			entities_add(&entities, entity);
	whole.identity = registry->identity;
	whole.version = registry->version;
	whole.is_whole = true;
	whole.entities = (Yh__Entity **)entities.items;
	whole.n_entities = entities.count;
	stored.body_case = YH__STORE__RECORD__BODY_REGISTRY;
	stored.registry = &whole;
	sink(owner, record->key, &stored);
}

int policy_restore(struct core *core, const Yh__Store__Record *record)
{
	if (record->body_case == YH__STORE__RECORD__BODY_SPENDING)
		spending_restore(core, record->spending);
	else
		registry_update(&core->policy->registry, record->registry);
	return 0;
}

void policy_finish_restoring(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (job->started)
			spending_catch_up(core, job);
	spending_check_reset(core);
	charge_anew(core);
}
