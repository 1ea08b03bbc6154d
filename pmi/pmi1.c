/* The commands of PMI-1.1. */
#include "pmi/pmi1.h"

#include <string.h>

#include "pmi/limits.h"

/* What clients have always been told. The name itself is far shorter. */
enum { NAME_LIMIT = 256 };

/* Sends a line, and yields 0 for a command to return. */
#define REPLY(task, ...) (buffer_printf(&(task)->server->reply, __VA_ARGS__), end_reply(task))

static int end_reply(struct pmi_task *task)
{
	buffer_append_text(&task->server->reply, "\n");
	pmi_task_send_reply(task);
	return 0;
}

/* The reason is one word, since clients split a line at every space. */
static int refuse(struct pmi_task *task, const char *reply, const char *reason)
{
	return REPLY(task, "cmd=%s rc=-1 msg=%s", reply, reason);
}

static int handle_init(struct pmi_task *task, const struct pmi_request *request,
		       struct error *error UNUSED)
{
	int version = pmi_request_number(request, "pmi_version", 0);

	if (version < 1)
		return REPLY(task, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=-1");
	if (version == 1) {
		task->protocol = PMI_1;
		return REPLY(task, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0");
	}
	task->protocol = PMI_2;
	return REPLY(task, "cmd=response_to_init pmi_version=2 pmi_subversion=0 rc=0");
}

static int handle_finalize(struct pmi_task *task, const struct pmi_request *request UNUSED,
			   struct error *error)
{
	if (task->is_in_fence)
		return FAIL(error, EPROTO, "a task finalised PMI while in a fence");
	task->protocol = PMI_NONE;
	return REPLY(task, "cmd=finalize_ack rc=0");
}

static int handle_get_maxes(struct pmi_task *task, const struct pmi_request *request UNUSED,
			    struct error *error UNUSED)
{
	return REPLY(task, "cmd=maxes rc=0 kvsname_max=%d keylen_max=%zu vallen_max=%zu",
		     NAME_LIMIT, PMI_KEY_LIMIT, PMI_VALUE_LIMIT);
}

static int handle_get_universe_size(struct pmi_task *task, const struct pmi_request *request UNUSED,
				    struct error *error UNUSED)
{
	return REPLY(task, "cmd=universe_size rc=0 size=%u", task->server->rank_count);
}

static int handle_get_appnum(struct pmi_task *task, const struct pmi_request *request UNUSED,
			     struct error *error UNUSED)
{
	return REPLY(task, "cmd=appnum rc=0 appnum=%u", task->server->application);
}

static int handle_get_name(struct pmi_task *task, const struct pmi_request *request UNUSED,
			   struct error *error UNUSED)
{
	return REPLY(task, "cmd=my_kvsname rc=0 kvsname=%s", task->server->name);
}

static int handle_put(struct pmi_task *task, const struct pmi_request *request, struct error *error)
{
	if (pmi_task_put(task, request, error) < 0)
		return -EPROTO;
	return REPLY(task, "cmd=put_result rc=0 msg=success");
}

static int handle_get(struct pmi_task *task, const struct pmi_request *request, struct error *error)
{
	const char *key;

	if (pmi_request_require(request, "key", &key, error) < 0)
		return -EPROTO;
	const char *value = pmi_task_get(task, key);

	if (!value)
		return refuse(task, "get_result", "key_not_found");
	/* A PMI-2 task can put what a line cannot carry. */
	if (strchr(value, '\n'))
		return refuse(task, "get_result", "value_holds_a_newline");
	return REPLY(task, "cmd=get_result rc=0 msg=success value=%s", value);
}

static int handle_barrier(struct pmi_task *task, const struct pmi_request *request UNUSED,
			  struct error *error)
{
	return pmi_task_enter_fence(task, error);
}

/* Spawning several programs takes a request for each, and one reply after the last. */
static int handle_spawn(struct pmi_task *task, const struct pmi_request *request,
			struct error *error UNUSED)
{
	if (pmi_request_number(request, "spawnssofar", 1) <
	    pmi_request_number(request, "totspawns", 1))
		return 0;
	return refuse(task, "spawn_result", "not_supported");
}

/* "publish_name" is answered by "publish_result", and so on. */
static int handle_name_service(struct pmi_task *task, const struct pmi_request *request,
			       struct error *error UNUSED)
{
	int verb_length = (int)strcspn(request->command, "_");
	AUTO_FREE char *reply = xasprintf("%.*s_result", verb_length, request->command);

	return refuse(task, reply, "not_supported");
}

static const struct pmi_command commands_at_any_time[] = {
	{"init", handle_init},
	{"abort", pmi_task_abort},
};

static const struct pmi_command commands_after_init[] = {
	{"get", handle_get},
	{"put", handle_put},
	{"barrier_in", handle_barrier},
	{"get_maxes", handle_get_maxes},
	{"get_appnum", handle_get_appnum},
	{"get_my_kvsname", handle_get_name},
	{"get_universe_size", handle_get_universe_size},
	{"finalize", handle_finalize},
	{"spawn", handle_spawn},
	{"publish_name", handle_name_service},
	{"unpublish_name", handle_name_service},
	{"lookup_name", handle_name_service},
};

int pmi1_serve(struct pmi_task *task, struct error *error)
{
	struct pmi_request request;
	int result = pmi1_request_read(&task->input, &request, error);

	if (result <= 0)
		return result;
	const struct pmi_command *command = pmi_command_find(
		commands_after_init, ARRAY_SIZE(commands_after_init), request.command);

	if (command && task->protocol == PMI_NONE)
		return FAIL(error, EPROTO, "the PMI request '%s' came before 'init'",
			    command->name);
	if (!command)
		command = pmi_command_find(commands_at_any_time, ARRAY_SIZE(commands_at_any_time),
					   request.command);
	/* A reply's name does not follow from the request's, so there is no refusal to send. */
	if (!command)
		return FAIL(error, EPROTO, "'%.64s' is not a PMI-1 command", request.command);
	return command->handle(task, &request, error) < 0 ? -EPROTO : 1;
}

void pmi1_leave_fence(struct pmi_task *task)
{
	REPLY(task, "cmd=barrier_out rc=0");
}
