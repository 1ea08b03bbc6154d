/* When HealthCheckProgram is due, and on which nodes (manual, §2.2.5). */
#include "ctl/core/node/node.h"

void node_plan_health_check(struct core *core)
{
	const struct conf_life *life = &core->conf->life;
	int64_t due = life->health_program && life->health_interval
			      ? core->now.steady + life->health_interval * SECOND
			      : NEVER;
	int64_t planned = alarm_time(&core->health_alarm);

	/* Otherwise a site that reconfigures often would never have a check. */
	core->health_alarm.kind = ALARM_HEALTH;
	agenda_set(&core->agenda, &core->health_alarm, due == NEVER ? NEVER : MIN(due, planned));
}

static uint32_t health_state(const struct node *node)
{
	if (node->running.users)
		return node->running.cpus < node->conf->cpus ? HEALTH_MIXED : HEALTH_ALLOCATED;
	if (node->completing.users)
		return HEALTH_COMPLETING;
	return node_is_drained(node) ? HEALTH_DRAINED_IDLE : HEALTH_IDLE;
}

bool node_wants_health_check(const struct core *core, const struct node *node)
{
	return node->known && !node->silent && !node_down_reason(node) &&
	       core->conf->life.health_states & health_state(node);
}
