/*
 * Finds the events that triggers wait for. Nodes are compared with how they last stood, so that no
 * other code has to know what is an event, and a cluster with no triggers pays nothing.
 */
#include <string.h>

#include "base/io/hook.h"
#include "base/text/duration.h"
#include "ctl/core/effects/errand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/support/text.h"
#include "ctl/core/trigger/trigger.h"
#include "wire/message.h"

enum { TIMEOUT_SECONDS = 300 };

/* Something that has happened to a node. */
struct happening {
	uint32_t node, events;
};

struct news {
	struct core *core;
	struct happening *each;
	size_t count, capacity;
	int64_t next; /* when to look again, on the steady clock */
};

static uint32_t conditions_of(const struct node *node)
{
	return (node_down_reason(node) ? ON(DOWN) : ON(UP)) |
	       (node_is_drained(node) && node_is_unused(node) ? ON(DRAINED) : 0) |
	       (node_is_failing(node) ? ON(FAIL) : 0);
}

static void survey(struct news *news)
{
	for (uint32_t i = 0; i < news->core->conf->node_count; i++) {
		struct node *node = &news->core->nodes[i];
		uint32_t conditions = conditions_of(node);
		/* A node that a reconfiguration has added has not come back from anything. */
		uint32_t events = conditions & ~(node->conditions ?: ON(UP));

		node->conditions = conditions;
		if (!events)
			continue;
		RESERVE(news->each, news->capacity, news->count + 1);
		news->each[news->count++] = (struct happening){i, events};
	}
}

void triggers_take_stock(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		core->nodes[i].conditions = conditions_of(&core->nodes[i]);
}

/* A job that has lost the node is owed its release, in a run that may have been superseded. */
static bool is_about(const struct core *core, const struct trigger *trigger, uint32_t node)
{
	if (!trigger->facts->has_job)
		return !trigger->nodes ||
		       hostlist_find(trigger->nodes, core->conf->nodes[node].name) >= 0;
	FOR_EACH_RUN(entry, core, trigger->facts->job) {
		const struct job *job = CONTAINER_OF(entry, struct job, entry);
		AUTO(hostlist) names = NULL;

		if (job->claim.nodes && (!job->superseded || claim_find(&job->claim, node)) &&
		    hostlist_parse(job->claim.nodes, &names, NULL) == 0 &&
		    hostlist_find(names, core->conf->nodes[node].name) >= 0)
			return true;
	}
	return false;
}

static void set_due(struct core *core, struct trigger *trigger, int64_t delay)
{
	if (!trigger->facts->has_due)
		MESSAGE_SET(trigger->facts, due, core->now.wall + delay);
	journal_save(core, &core->triggers->record, CHANGES_URGENT);
}

static void blame(struct core *core, struct trigger *trigger, struct hostlist *culprits,
		  int64_t delay)
{
	AUTO(hostlist) earlier = NULL;
	char name[HOST_NAME_SIZE];

	if (!hostlist_count(culprits))
		return;
	hostlist_parse(trigger->facts->culprits ?: "", &earlier, NULL);
	for (uint32_t i = 0; earlier && i < hostlist_count(earlier); i++)
		hostlist_append(culprits, hostlist_name(earlier, i, name));
	hostlist_sort_unique(culprits);
	AUTO_FREE char *names = hostlist_format(culprits);
	Yh__Trigger facts = *trigger->facts;
	AUTO_MESSAGE Yh__Trigger *old UNUSED = trigger->facts;

	facts.culprits = names;
	trigger->facts = message_copy(&facts);
	set_due(core, trigger, delay);
}

static void hear_of_nodes(struct news *news, struct trigger *trigger)
{
	struct core *core = news->core;
	AUTO(hostlist) culprits = hostlist_create();

	for (const struct happening *each = news->each; each < news->each + news->count; each++)
		if (each->events & trigger->facts->events && is_about(core, trigger, each->node))
			hostlist_append(culprits, core->conf->nodes[each->node].name);
	blame(core, trigger, culprits, trigger->facts->offset * SECOND);
}

/* Whole seconds, so that nodes go together and a program that sets its trigger again cannot spin.
 */
static int64_t idle_moment(const struct trigger *trigger, const struct node *node)
{
	return roundup(MAX(node->idle_since, trigger->armed) + trigger->facts->offset * SECOND + 1,
		       SECOND);
}

static void find_idlers(struct news *news, struct trigger *trigger)
{
	struct core *core = news->core;
	AUTO(hostlist) culprits = hostlist_create();

	for (uint32_t i = 0; i < core->conf->node_count; i++) {
		const struct node *node = &core->nodes[i];
		int64_t moment = idle_moment(trigger, node);

		if (moment <= trigger->swept || !node_is_unused(node) || node->power != POWER_ON ||
		    !node_is_expected(node) || !is_about(core, trigger, i))
			continue;
		if (moment <= core->now.steady)
			hostlist_append(culprits, node->conf->name);
		else
			news->next = MIN(news->next, moment);
	}
	trigger->swept = core->now.steady;
	blame(core, trigger, culprits, 0);
}

/* Returns whether the job is over. */
static bool follow_job(struct news *news, struct trigger *trigger)
{
	struct core *core = news->core;
	const Yh__Trigger *facts = trigger->facts;
	const struct job *job = core_find_job(core, facts->job);
	bool is_over = !job || job->concluded;

	if (is_over && facts->events & ON(FINI) && !facts->has_due)
		set_due(core, trigger, facts->offset * SECOND);
	if (is_over || facts->events != ON(TIME) || facts->has_due ||
	    job->time_limit == DURATION_UNLIMITED)
		return is_over;
	int64_t left = job->time_limit * SECOND - job_run_time(job, core->now.wall);

	if (job->state == YH__JOB_STATE__JOB_TIMEOUT)
		set_due(core, trigger, MAX(facts->offset, 0) * SECOND);
	if (job->state != YH__JOB_STATE__JOB_RUNNING)
		return false;
	left += facts->offset * SECOND;
	if (left <= 0)
		set_due(core, trigger, 0);
	else
		news->next = MIN(news->next, core->now.steady + left);
	return false;
}

static void fire(struct core *core, const Yh__Trigger *facts)
{
	AUTO_FREE char *words = xstrdup(facts->program);
	char *rest = words;
	struct errand *errand = errand_add(core, ERRAND_TRIGGER, strsep(&rest, " "),
					   xasprintf("trigger %u failed", facts->id));
	char *subject = facts->has_job ? xasprintf("%u", facts->job)
				       : xstrdup(facts->culprits ?: "reconfig");

	for (const char *word; (word = strsep(&rest, " "));)
		if (*word)
			strings_add(&errand->command, xstrdup(word));
	journal_remark(core, "trigger %u runs %s %s", facts->id, facts->program, subject);
	strings_add(&errand->command, subject);
	errand->timeout = TIMEOUT_SECONDS;
	errand->user = xasprintf("%u", facts->uid);
	hook_begin_environment(&errand->environment, "trigger_slurmctld", core->conf->cluster_name,
			       core->conf->path);
}

static void rearm(struct core *core, struct trigger *trigger)
{
	AUTO_MESSAGE Yh__Trigger *old = trigger->facts;
	Yh__Trigger facts = *old;

	facts.has_due = false;
	facts.culprits = NULL;
	trigger->facts = message_copy(&facts);
	journal_save(core, &core->triggers->record, CHANGES_URGENT);
}

static void review(struct news *news, struct trigger *trigger, bool has_news)
{
	struct core *core = news->core;

	if (news->count)
		hear_of_nodes(news, trigger);
	if (has_news && trigger->facts->events == ON(IDLE))
		find_idlers(news, trigger);
	bool is_over = trigger->facts->has_job && follow_job(news, trigger);
	const Yh__Trigger *facts = trigger->facts;

	if (facts->has_due && facts->due > core->now.wall) {
		news->next = MIN(news->next, core_steady_time(core, facts->due));
		return;
	}
	if (facts->has_due)
		fire(core, facts);
	if (is_over || (facts->has_due && (!facts->is_permanent || facts->events == ON(TIME))))
		trigger_remove(core, trigger);
	else if (facts->has_due)
		rearm(core, trigger);
}

static void watch_by(struct core *core, int64_t moment)
{
	agenda_set_by(&core->agenda, &core->triggers->alarm, moment);
}

/* Whatever matters to a job's trigger changes that job's record. */
void triggers_watch(struct core *core)
{
	struct triggers *triggers = core->triggers;
	bool has_news = triggers->have_news;
	struct news news = {core, .next = NEVER};

	if (!triggers->count || (!has_news && core_changes(core) == CHANGES_NONE))
		return;
	triggers->have_news = false;
	if (has_news)
		survey(&news);
	LIST_FOR_EACH(struct trigger, trigger, &triggers->all, item)
		review(&news, trigger, has_news);
	watch_by(core, news.next);
	free(news.each);
}

void triggers_note_idle(struct core *core, const struct node *node)
{
	if (node_is_drained(node))
		core->triggers->have_news = true;
	else if (core->triggers->count)
		watch_by(core, roundup(core->now.steady + 1, SECOND));
}

void triggers_note_reconfiguration(struct core *core)
{
	core->triggers->have_news = true;
	LIST_FOR_EACH(struct trigger, trigger, &core->triggers->all, item)
		if (trigger->facts->events == ON(RECONFIG))
			set_due(core, trigger, trigger->facts->offset * SECOND);
}
