/* The events by which users set and clear triggers. */
#include "ctl/core/admin/edits.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"
#include "ctl/core/trigger/trigger.h"
#include "wire/message.h"

enum { MOST_TRIGGERS = 10000, MOST_OF_A_USER = 1000, LONGEST_OFFSET = 366 * 24 * 3600 };

#define OF_NODES (ON(DOWN) | ON(UP) | ON(DRAINED) | ON(FAIL) | ON(IDLE))
#define OF_JOBS (ON(DOWN) | ON(DRAINED) | ON(FAIL) | ON(FINI) | ON(TIME))

static int check_events(const Yh__Trigger *request, struct error *error)
{
	uint32_t events = request->events;

	if (!events)
		return FAIL(error, EINVAL, "A trigger needs an event, such as --down or --fini");
	if (request->has_job && (request->nodes || events & ~OF_JOBS))
		return FAIL(
			error, EINVAL,
			"A job's trigger takes --fini, --time, --down, --drained or --fail, and "
			"no nodes");
	if (!request->has_job && events & (ON(FINI) | ON(TIME)))
		return FAIL(error, EINVAL, "--fini and --time need --jobid");
	if (!request->has_job && events & ~OF_NODES && (events != ON(RECONFIG) || request->nodes))
		return FAIL(error, EINVAL, "--reconfig goes with no other event, and no nodes");
	if (events & (ON(IDLE) | ON(TIME)) && events & (events - 1))
		return FAIL(error, EINVAL, "--idle and --time each need a trigger of their own");
	if (request->offset < 0 && events != ON(TIME))
		return FAIL(error, EINVAL, "Only --time can have a negative offset");
	if (request->offset < -LONGEST_OFFSET || request->offset > LONGEST_OFFSET)
		return FAIL(error, ERANGE, "An offset is at most %d seconds", LONGEST_OFFSET);
	return 0;
}

static int check_subject(const struct core *core, const Yh__Trigger *request, struct error *error)
{
	AUTO(bitmap) nodes = NULL;
	struct job *job = NULL;

	if (request->nodes &&
	    (text_check_length(request->nodes, LIMIT_PATH, "The list of nodes", error) < 0 ||
	     conf_parse_nodes(core->conf, request->nodes, &nodes, error) < 0)) {
		error_prefix(error, "Invalid node name specified");
		return -EINVAL;
	}
	if (request->has_job && job_lookup(core, request->job, &job, error) < 0)
		return -ESRCH;
	if (job && state_has_ended(job->state))
		return FAIL(error, EALREADY, "Job/step already completing or completed");
	return 0;
}

static int check_program(const char *program, struct error *error)
{
	if (*program != '/')
		return FAIL(error, EINVAL, "A trigger's program needs an absolute path");
	for (const char *at = program; *at; at++)
		if ((unsigned char)*at < ' ')
			return FAIL(error, EINVAL, "A trigger's program has a control character");
	return text_check_length(program, LIMIT_PATH, "The program", error);
}

static int check_room(const struct core *core, uint32_t uid, struct error *error)
{
	uint32_t owned = 0;

	LIST_FOR_EACH(struct trigger, trigger, &core->triggers->all, item)
		owned += trigger->facts->uid == uid;
	if (core->triggers->count >= MOST_TRIGGERS || (uid && owned >= MOST_OF_A_USER))
		return FAIL(error, EDQUOT, "There can be %d triggers, and %d of one user",
			    MOST_TRIGGERS, MOST_OF_A_USER);
	return 0;
}

int core_set_trigger(struct core *core, const Yh__Trigger *request, uint32_t uid,
		     const uint8_t *token, struct error *error)
{
	Yh__Trigger facts = *request;

	if (edits_know_token(core, token))
		return 0;
	int result = check_events(request, error)
			     ?: check_subject(core, request, error)
			     ?: check_program(request->program, error)
			     ?: check_room(core, uid, error);

	if (result < 0)
		return result;
	/* What has happened so far is for those that were there. */
	triggers_watch(core);
	triggers_take_stock(core);
	core->triggers->latest_id++;
	MESSAGE_SET(&facts, id, core->triggers->latest_id);
	MESSAGE_SET(&facts, uid, uid);
	facts.has_due = false;
	facts.due = 0;
	facts.culprits = NULL;
	facts.base.n_unknown_fields = 0;
	edits_commit(core, token);
	journal_save(core, &core->triggers->record, CHANGES_URGENT);
	return trigger_add(core, &facts);
}

int core_clear_triggers(struct core *core, const Yh__ClearTriggers *request, uint32_t uid,
			bool is_administrator, struct error *error)
{
	uint32_t before = core->triggers->count;
	bool is_denied = false;

	if (!request->has_id && !request->has_job && !request->has_uid)
		return FAIL(error, EINVAL, "--clear needs --id, --jobid or --user");
	LIST_FOR_EACH(struct trigger, trigger, &core->triggers->all, item) {
		const Yh__Trigger *facts = trigger->facts;

		if ((request->has_id && facts->id != request->id) ||
		    (request->has_job && (!facts->has_job || facts->job != request->job)) ||
		    (request->has_uid && facts->uid != request->uid))
			continue;
		if (is_administrator || facts->uid == uid)
			trigger_remove(core, trigger);
		else
			is_denied = true;
	}
	if (core->triggers->count < before)
		return 0;
	return is_denied ? FAIL(error, EACCES, "Access/permission denied: it is another user's")
			 : FAIL(error, ESRCH, "There is no such trigger");
}
