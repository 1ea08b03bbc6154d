/* The requests of yhcontrol checkpoint. */
#include "ctl/core/support/text.h"
#include "ctl/daemon/checkpoint/checkpoints.h"
#include "ctl/daemon/checkpoint/saved.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

int handle_checkpoint(struct call *call, const Yh__Request *request, struct error *error)
{
	if (request->resumed)
		return FAIL(error, ECONNRESET, "Contact with the controller was lost. Ask again");
	return checkpoints_take(call->client->controller->checkpoints, request->checkpoint, call,
				error);
}

/* What it waited for the first time is behind it. */
static void adapt(Yh__Store__SavedJob *saved, const Yh__Restart *request)
{
	Yh__Terms *terms = saved->request->terms;

	if (terms) {
		free(TAKE(terms->dependency));
		terms->has_hold = terms->has_begin = terms->has_job_id = terms->hold = false;
		terms->begin = 0;
	}
	if (request->sticks_to_nodes)
		text_replace(&saved->request->demand->include_nodes, saved->nodes);
	if (request->directory) {
		free(saved->image);
		saved->image = xasprintf("%s/%u", request->directory, request->job);
	}
}

/* Nodes refuse a run that they have seen, so its number is noted before it is used. */
static int restart(struct call *call, const Yh__Request *request, const struct user *user,
		   struct error *error)
{
	struct controller *controller = call->client->controller;
	const struct applicant applicant = {call->client->uid, request->token.data, &call->holder};
	uint32_t id = request->restart->job;
	const struct job *last = core_find_job(controller->core, id);
	AUTO_MESSAGE Yh__Store__SavedJob *saved = NULL;
	struct user owner = *user;
	int result = controller_check_store(controller, error)
			     ?: saved_read(controller->conf, id, &saved, error);

	if (result)
		return result;
	if (last && !last->concluded)
		return FAIL(error, EEXIST, "Duplicate job id: job %u has not ended", id);
	saved->run = MAX(saved->run, last ? last->run : 0) + 1;
	result = saved_write(controller->conf, id, saved, error);
	adapt(saved, request->restart);
	owner.is_sent_by_root = call->client->uid == 0;
	return result
		       ?: core_revive(controller_core(controller), &applicant, &owner, id, saved,
				      error);
}

static void on_user_found(struct account_query *query, const struct user *user, const char *failure)
{
	struct call *call = CONTAINER_OF(query, struct call, query);
	AUTO_MESSAGE Yh__Request *request = TAKE(call->postponed);
	struct error error;
	int result =
		user ? restart(call, request, user, &error) : FAIL(&error, ENOENT, "%s", failure);

	if (result < 0)
		call_fail(call, result, error.text);
}

int handle_restart(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	struct accounts *accounts = client->controller->accounts;
	AUTO_MESSAGE Yh__Store__SavedJob *saved = NULL;
	int result = saved_read(client->controller->conf, request->restart->job, &saved, error);

	if (result)
		return result;
	const Yh__Identity *owner = saved->identity;
	const struct user *user = accounts_find(accounts, owner->uid, owner->gid);

	if (owner->uid != client->uid && !access_is_administrator(client))
		return FAIL(error, EACCES, "Access/permission denied: job %u belongs to %s",
			    request->restart->job, owner->user);
	if (user)
		return restart(call, request, user, error);
	call_postpone(call, request, owner->uid, owner->gid, on_user_found);
	return 0;
}
