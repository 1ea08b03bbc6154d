/* The table of requests, each with the role that it requires. */
#include "ctl/daemon/requests/dispatch.h"

#include "base/log.h"
#include "ctl/core/limits.h"
#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/daemon/tenure.h"
#include "wire/message.h"

/* For how long after a takeover the old controller may still answer what changes nothing. */
#define STALENESS (10 * MILLISECOND)

static int handle_ping(struct call *call, const Yh__Request *request UNUSED,
		       struct error *error UNUSED)
{
	Yh__Reply reply = YH__REPLY__INIT;

	call_reply(call, &reply);
	return 0;
}

static uint32_t job_of_create_step(const Yh__Request *request)
{
	return request->create_step->job;
}

static uint32_t job_of_attach(const Yh__Request *request)
{
	return request->attach->job;
}

static uint32_t job_of_broadcast(const Yh__Request *request)
{
	return request->broadcast->job;
}

static uint32_t job_of_finish(const Yh__Request *request)
{
	return request->finish->job;
}

static uint32_t job_of_cancel(const Yh__Request *request)
{
	return request->cancel->job;
}

static uint32_t job_of_still_here(const Yh__Request *request)
{
	return request->still_here->job;
}

static uint32_t job_of_signal(const Yh__Request *request)
{
	return request->signal->job;
}

static uint32_t job_of_checkpoint(const Yh__Request *request)
{
	return request->checkpoint->job;
}

static uint32_t job_of_script(const Yh__Request *request)
{
	return request->fetch_script->job;
}

static uint32_t job_of_stat(const Yh__Request *request)
{
	return request->stat->job;
}

static const struct route {
	request_handler *handle;
	enum role role;
	uint32_t (*job)(const Yh__Request *request); /* for the roles that are about one */
} routes[] = {
	[YH__REQUEST__BODY_PING] = {handle_ping, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_REGISTER_NODE] = {handle_register, ROLE_NODE, NULL},
	[YH__REQUEST__BODY_FETCH_CONF] = {handle_fetch_conf, ROLE_NODE, NULL},
	[YH__REQUEST__BODY_REPORT_SCRIPT] = {handle_report_script, ROLE_NODE, NULL},
	[YH__REQUEST__BODY_UPDATE_NODES] = {handle_update_nodes, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_EDIT_PARTITION] = {handle_edit_partition, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_EDIT_RESERVATION] = {handle_edit_reservation, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_INSPECT] = {handle_inspect, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_SET_LOG_LEVELS] = {handle_set_log_levels, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_STOP] = {handle_stop, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_TAKEOVER] = {handle_takeover, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_BACK_UP] = {handle_back_up, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_FILE_SYSTEM] = {handle_file_system, ROLE_ROOT, NULL},
	[YH__REQUEST__BODY_ALLOCATE] = {handle_allocate, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_REHEARSE] = {handle_allocate, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_EXPLAIN] = {handle_explain, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_CREATE_STEP] = {handle_create_step, ROLE_JOB_OWNER, job_of_create_step},
	[YH__REQUEST__BODY_ATTACH] = {handle_attach, ROLE_JOB_OWNER, job_of_attach},
	[YH__REQUEST__BODY_BROADCAST] = {handle_broadcast, ROLE_JOB_OWNER, job_of_broadcast},
	[YH__REQUEST__BODY_FINISH] = {handle_finish, ROLE_JOB_MANAGER, job_of_finish},
	[YH__REQUEST__BODY_CANCEL] = {handle_cancel, ROLE_JOB_MANAGER, job_of_cancel},
	/* Each of its jobs is held against the caller in turn. */
	[YH__REQUEST__BODY_MANAGE_JOBS] = {handle_manage_jobs, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_STILL_HERE] = {handle_still_here, ROLE_JOB_MANAGER, job_of_still_here},
	[YH__REQUEST__BODY_SET_TRIGGER] = {handle_set_trigger, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_CLEAR_TRIGGERS] = {handle_clear_triggers, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_LIST_TRIGGERS] = {handle_list_triggers, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_CHECKPOINT] = {handle_checkpoint, ROLE_JOB_MANAGER, job_of_checkpoint},
	[YH__REQUEST__BODY_RESTART] = {handle_restart, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_FETCH_SCRIPT] = {handle_fetch_script, ROLE_JOB_MANAGER, job_of_script},
	[YH__REQUEST__BODY_LOCATE] = {handle_locate, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_LIST_JOBS] = {handle_list_jobs, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_AWAIT_JOBS] = {handle_await_jobs, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_LIST_NODES] = {handle_list_nodes, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_LIST_SETTINGS] = {handle_list_settings, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_DIAGNOSE] = {handle_diagnose, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_RESET_DIAGNOSIS] = {handle_reset_diagnosis, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_SIGNAL] = {handle_signal, ROLE_JOB_MANAGER, job_of_signal},
	[YH__REQUEST__BODY_LIST_STEPS] = {handle_list_steps, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_RECONFIGURE] = {handle_reconfigure, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_TIME_FANOUT] = {handle_time_fanout, ROLE_ADMINISTRATOR, NULL},
	[YH__REQUEST__BODY_PLAN_TREE] = {handle_plan_tree, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_ACCOUNTING] = {handle_accounting, ROLE_ANYONE, NULL},
	[YH__REQUEST__BODY_STAT] = {handle_stat, ROLE_JOB_OWNER, job_of_stat},
};

_Static_assert(ARRAY_SIZE(routes) <= METERED_TYPES, "each request needs a meter");

static bool needs_name(const struct client *client, const Yh__Request *request)
{
	switch (request->body_case) {
	case YH__REQUEST__BODY_ACCOUNTING:
		return true;
	case YH__REQUEST__BODY_LIST_JOBS:
	case YH__REQUEST__BODY_LIST_STEPS:
	case YH__REQUEST__BODY_AWAIT_JOBS:
	case YH__REQUEST__BODY_EXPLAIN:
	case YH__REQUEST__BODY_LIST_NODES:
		return access_is_restricted(client, PRIVATE_JOBS | PRIVATE_NODES);
	case YH__REQUEST__BODY_INSPECT:
		return access_is_restricted(client, PRIVATE_RESERVATIONS | PRIVATE_USAGE);
	default:
		return false;
	}
}

static int handle_by_name(struct call *call, const Yh__Request *request, const struct user *user,
			  struct error *error)
{
	call->client->name = call->client->name ?: xstrdup(user->identity->user);
	return routes[request->body_case].handle(call, request, error);
}

static void on_user_found(struct account_query *query, const struct user *user, const char *failure)
{
	struct call *call = CONTAINER_OF(query, struct call, query);
	AUTO_MESSAGE Yh__Request *request = TAKE(call->postponed);
	struct error error;
	int result = user ? handle_by_name(call, request, user, &error)
			  : FAIL(&error, ENOENT, "%s", failure);

	if (result < 0)
		call_fail(call, result, error.text);
}

static int name_caller(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	struct accounts *accounts = client->controller->accounts;
	const struct user *user = accounts_find(accounts, client->uid, client->gid);

	if (user)
		return handle_by_name(call, request, user, error);
	call_postpone(call, request, client->uid, client->gid, on_user_found);
	return 0;
}

static int dispatch(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	const struct controller *controller = client->controller;

	if (client->call_count > LIMIT_OPEN_REQUESTS)
		return FAIL(error, EAGAIN, "A connection may have %d requests in progress",
			    LIMIT_OPEN_REQUESTS);
	if ((size_t)request->body_case >= ARRAY_SIZE(routes) || !routes[request->body_case].handle)
		return FAIL(error, EOPNOTSUPP,
			    "The controller, of version " YH_VERSION
			    ", does not know this request");
	const struct route *route = &routes[request->body_case];
	const struct job *job =
		route->job ? core_find_job(controller->core, route->job(request)) : NULL;
	int result = access_check(&controller->trust, route->role, client->uid, job, error);

	if (result < 0) {
		log_info("refused uid %u: %s", client->uid, error->text);
		return result;
	}
	return (!client->name && needs_name(client, request) ? name_caller
							     : route->handle)(call, request, error);
}

static void on_request(void *owner, struct rpc_session *session, const Yh__Request *request)
{
	void **client = rpc_session_slot(session);
	struct error error;

	if (!tenure_holds(((struct controller *)owner)->tenure, STALENESS))
		return;
	if (!*client)
		*client = client_create(owner, session);
	struct call *call = call_create(*client, request->id);
	uid_t uid = call->client->uid;
	int64_t began = clock_monotonic();

	call->type = request->body_case;
	int result = dispatch(call, request, &error);

	if (result < 0)
		call_fail(call, result, error.text);
	meters_note_request(((struct controller *)owner)->meters, request->body_case, uid,
			    result < 0 ? REQUEST_REFUSED : REQUEST_TAKEN,
			    clock_monotonic() - began);
}

static void on_drained(void *owner UNUSED, struct rpc_session *session)
{
	struct client *client = *rpc_session_slot(session);

	if (client)
		client_drained(client);
}

static void on_closed(void *owner UNUSED, struct rpc_session *session)
{
	struct client *client = *rpc_session_slot(session);

	if (client)
		client_close(client);
}

static void on_node_refused(void *owner, const char *node, const char *cause)
{
	core_suspect_node(controller_core(owner), node, cause);
}

const struct rpc_server_handlers dispatch_handlers = {
	.request = on_request,
	.drained = on_drained,
	.closed = on_closed,
	.node_refused = on_node_refused,
};
