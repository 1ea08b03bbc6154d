/* The requests that make and end jobs and steps. */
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

static int check_store(const struct controller *controller, struct error *error)
{
	if (controller->store_trouble)
		return FAIL(error, EIO, "The controller cannot save its state: %s",
			    controller->store_trouble);
	return 0;
}

static int allocate(struct call *call, const Yh__Request *request, const struct user *user,
		    struct error *error)
{
	struct controller *controller = call->client->controller;
	struct applicant applicant = applicant_of(call, request);
	int result = check_store(controller, error);

	if (result < 0)
		return result;
	return core_allocate(controller_core(controller), &applicant, user, request->allocate,
			     error);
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

int handle_allocate(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	struct accounts *accounts = client->controller->accounts;

	if (reattach(call, request))
		return 0;
	const struct user *user = accounts_find(accounts, client->uid, client->gid);

	if (user)
		return allocate(call, request, user, error);
	call->postponed = message_copy(request);
	call->query.done = on_user_found;
	accounts_ask(accounts, &call->query, client->uid, client->gid);
	return 0;
}

int handle_create_step(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	struct applicant applicant = applicant_of(call, request);

	if (reattach(call, request))
		return 0;
	int result = check_store(controller, error);

	if (result < 0)
		return result;
	return core_create_step(controller_core(controller), &applicant, request->create_step,
				error);
}

/* Only three users may end a job, so its caller can be named without asking NSS. */
static const char *name_caller(const struct client *client, uint32_t job_id)
{
	const struct job *job = core_find_job(client->controller->core, job_id);

	if (job && job->identity->uid == client->uid)
		return job->identity->user;
	return client->uid == 0 ? "root" : client->controller->user;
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
	const char *by = name_caller(call->client, request->finish->job);

	return acknowledge(call, core_finish(core, request->finish, by, error));
}

int handle_cancel(struct call *call, const Yh__Request *request, struct error *error)
{
	struct core *core = controller_core(call->client->controller);
	const char *by = name_caller(call->client, request->cancel->job);

	return acknowledge(call, core_cancel(core, request->cancel, by, error));
}
