/* Reads the rules of preemption from the configuration and the registry. */
#include "ctl/core/preempt/rules.h"

#include "ctl/acct/registry/lineage.h"
#include "ctl/acct/registry/names.h"
#include "ctl/core/policy/patrons.h"
#include "ctl/core/support/text.h"

/* NULL unless preemption goes by QOS. */
static const Yh__Entity *find_qos(const struct core *core, const struct job *job)
{
	if (core->conf->scheduling.preempt_type != PREEMPT_BY_QOS)
		return NULL;
	return registry_find(&core->policy->registry, KEY(QOS, .name = job_terms(job)->qos));
}

static const char *of_qos(const struct core *core, const struct job *job, const char *attribute)
{
	const Yh__Entity *qos = find_qos(core, job);

	return (qos ? entity_text(qos, attribute) : NULL) ?: "";
}

enum preempt_mode victim_mode(const struct core *core, const struct job *victim)
{
	return preempt_mode_find(of_qos(core, victim, "PreemptMode"))
		       ?: (victim->queue ? victim->queue->partition->preempt_mode : 0)
				  ?: core->conf->scheduling.preempt_mode;
}

uint32_t victim_grace_time(const struct core *core, const struct job *victim)
{
	return strtoul(of_qos(core, victim, "GraceTime"), NULL, 10)
		       ?: victim->queue ? victim->queue->partition->grace_time
					: 0;
}

uint32_t victim_standing(const struct core *core, const struct job *victim)
{
	if (core->conf->scheduling.preempt_type == PREEMPT_BY_QOS)
		return strtoul(of_qos(core, victim, "Priority"), NULL, 10);
	return victim->queue ? victim->queue->partition->priority_tier : UINT32_MAX;
}

static bool outranks(const struct core *core, const struct job *job, const struct job *victim)
{
	const char *name = job_terms(victim)->qos;
	const Yh__Entity *qos = find_qos(core, job);
	AUTO_STRINGS struct strings victims = {0};

	if (core->conf->scheduling.preempt_type == PREEMPT_BY_PARTITION)
		return job->queue->partition->priority_tier > victim_standing(core, victim);
	if (!qos || !name || text_equals(name, qos->name))
		return false;
	qos_list_victims(&core->policy->registry, qos, &victims);
	return names_have(&victims, name);
}

bool job_may_preempt(const struct core *core, const struct job *job, const struct job *victim)
{
	return outranks(core, job, victim) && victim_mode(core, victim) > PREEMPT_OFF;
}
