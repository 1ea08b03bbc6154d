/* Notes what power.c will have to do, and when. */
#include "ctl/core/node/power.h"

/* Idle times run out on multiples of this, so that many nodes share a program. */
#define TICK SECOND

void power_watch_by(struct core *core, int64_t moment)
{
	if (conf_saves_power(core->conf))
		agenda_set_by(&core->agenda, &core->power_alarm, moment);
}

void power_review(struct core *core)
{
	power_watch_by(core, core->now.steady);
}

int64_t power_bedtime(const struct core *core, const struct node *node)
{
	uint32_t seconds = core->conf->power.idle_time;

	if (seconds == CONF_UNLIMITED || node->conf->stays_awake)
		return NEVER;
	return roundup(node->idle_since + seconds * SECOND, TICK);
}

void power_note_idle(struct core *core, const struct node *node)
{
	power_watch_by(core,
		       node->power == POWER_ON ? power_bedtime(core, node) : core->now.steady);
}

/* A program that is still due is called off, in place of running its opposite. */
void power_note_change(struct core *core, struct node *node, enum power power)
{
	struct slumber *slumber = &node->slumber;

	if (!slumber->is_managed)
		return;
	slumber->program_is_due = power != POWER_ON && !slumber->program_is_due &&
				  (power == POWER_SAVE || node->power == POWER_SAVE);
	if (power == POWER_ON) {
		slumber->deadline = 0;
		node->idle_since = core->now.steady;
	} else if (power == POWER_UP && !slumber->program_is_due) {
		slumber->deadline = core->now.steady + core->conf->power.resume_timeout * SECOND;
	}
	power_review(core);
}
