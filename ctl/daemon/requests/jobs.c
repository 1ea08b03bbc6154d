/* The requests that make and end jobs and steps. */
#include "ctl/core/advice/advice.h"
#include "ctl/daemon/admin/caller.h"
#include "ctl/daemon/filter/filter.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

static struct applicant applicant_of(struct call *call, const Yh__Request *request)
{
	return (struct applicant){call->client->uid, request->token.data, &call->holder};
}

static bool reattach(struct call *call, const Yh__Request *request)
{
	struct applicant applicant = applicant_of(call, request);

	return core_reattach(controller_core(call->client->controller), &applicant, request);
}

static int rehearse(struct call *call, const Yh__Allocate *request, const struct user *user,
		    struct error *error)
{
	AUTO_MESSAGE Yh__Forecast *forecast = NULL;
	Yh__Reply reply = YH__REPLY__INIT;
	int result = job_rehearse(controller_core(call->client->controller), user, request,
				  &forecast, error);

	if (result < 0)
		return result;
	reply.body_case = YH__REPLY__BODY_FORECAST;
	reply.forecast = forecast;
	call_reply(call, &reply);
	return 0;
}

static int submit(struct call *call, const Yh__Request *request, const struct user *user,
		  struct error *error)
{
	struct controller *controller = call->client->controller;
	struct applicant applicant = applicant_of(call, request);
	struct user owner = *user;

	owner.is_sent_by_root = call->client->uid == 0;
	if (request->body_case == YH__REQUEST__BODY_REHEARSE)
		return rehearse(call, request->rehearse, &owner, error);
	int result = controller_check_store(controller, error);

	if (result < 0)
		return result;
	/* A controller that was stopped wakes to submissions whose makers have reported failure. */
	if (request->allocate->batch && rpc_session_has_hung_up(call->client->session))
		return FAIL(error, EPIPE, "The submitter has given up");
	return core_allocate(controller_core(controller), &applicant, &owner, request->allocate,
			     error);
}

static int allocate(struct call *call, const Yh__Request *request, const struct user *user,
		    struct error *error)
{
	const struct controller *controller = call->client->controller;
	const struct filter_case subject = {controller->conf, call->client->uid, user->identity,
					    &call->remarks};
	AUTO_MESSAGE Yh__Allocate *amended = NULL;
	Yh__Request filtered = *request;

	if (!controller->conf->extensions.filters_jobs)
		return submit(call, request, user, error);
	int result =
		filter_submission(controller->filter, &subject, request->allocate, &amended, error);

	filtered.allocate = amended;
	return result ?: submit(call, &filtered, user, error);
}

static void on_user_found(struct account_query *query, const struct user *user, const char *failure)
{
	struct call *call = CONTAINER_OF(query, struct call, query);
	AUTO_MESSAGE Yh__Request *request = TAKE(call->postponed);
	struct error error;

	/* The same request may have come on another connection in the meantime. */
	if (reattach(call, request))
		return;
	int result =
		user ? allocate(call, request, user, &error) : FAIL(&error, ENOENT, "%s", failure);

	if (result < 0)
		call_fail(call, result, error.text);
}

/* The terms that not everyone may ask for. */
static int check_rights(const struct client *client, const Yh__Terms *terms, struct error *error)
{
	bool is_administrator = access_is_administrator(client);
	const struct {
		bool is_asked, is_for_root;
		const char *what;
	} rights[] = {
		{terms->has_uid && terms->uid != client->uid, true, "submit for another user"},
		{terms->has_gid && terms->gid != client->gid, true, "submit for another group"},
		{terms->has_job_id, true,
		 "choose a job's id (yhrun --jobid runs in a job that exists)"},
		{terms->has_priority, false, "set a job's priority"},
		{terms->nice < 0, false, "raise a job's priority with a negative nice value"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(rights); i++)
		if (rights[i].is_asked && (rights[i].is_for_root ? client->uid : !is_administrator))
			return FAIL(error, EACCES, "Access/permission denied: only root%s may %s",
				    rights[i].is_for_root ? "" : " and SlurmUser", rights[i].what);
	return 0;
}

/* A rehearsal too, whose body is of the same type. */
int handle_allocate(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	struct accounts *accounts = client->controller->accounts;
	const Yh__Terms *terms = request->allocate->terms;
	uid_t uid = terms && terms->has_uid ? terms->uid : client->uid;
	gid_t gid = terms && terms->has_gid ? terms->gid : client->gid;

	if (reattach(call, request))
		return 0;
	int result = terms ? check_rights(client, terms, error) : 0;

	if (result < 0)
		return result;
	const struct user *user = accounts_find(accounts, uid, gid);

	if (user)
		return allocate(call, request, user, error);
	call_postpone(call, request, uid, gid, on_user_found);
	return 0;
}

int handle_create_step(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	struct applicant applicant = applicant_of(call, request);

	if (reattach(call, request))
		return 0;
	int result = controller_check_store(controller, error);

	if (result < 0)
		return result;
	return core_create_step(controller_core(controller), &applicant, request->create_step,
				error);
}

/* Only three users may end a job, so its caller can be named without asking NSS. */
static const char *name_caller(const struct call *call, uint32_t job_id)
{
	const struct client *client = call->client;
	const struct job *job = core_find_job(client->controller->core, job_id);

	if (job && job->identity->uid == client->uid)
		return job->identity->user;
	return administrator_name(call);
}

static int acknowledge(struct call *call, int result)
{
	Yh__Reply reply = YH__REPLY__INIT;

	if (result >= 0)
		call_reply_when_committed(call, &reply);
	return result;
}

int handle_finish(struct call *call, const Yh__Request *request, struct error *error)
{
	struct core *core = controller_core(call->client->controller);
	struct person by = {call->client->uid, name_caller(call, request->finish->job)};

	return acknowledge(call, core_finish(core, request->finish, by, error));
}

int handle_cancel(struct call *call, const Yh__Request *request, struct error *error)
{
	struct core *core = controller_core(call->client->controller);
	struct person by = {call->client->uid, name_caller(call, request->cancel->job)};

	return acknowledge(call, core_cancel(core, request->cancel, by, error));
}
