/* The commands of PMI-2.0. A reply is named for its request, and repeats its `thrid` (thread). */
#include "pmi/pmi2.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "pmi/limits.h"

/* A request for a node attribute that nobody has put yet. */
struct wait {
	struct list_item item;
	struct pmi_task *task;
	char *key, *thread;
};

static void append_escaped(struct buffer *reply, const char *text)
{
	for (const char *semicolon; (semicolon = strchr(text, ';')); text = semicolon + 1) {
		buffer_append(reply, text, (size_t)(semicolon - text));
		buffer_append_text(reply, ";;");
	}
	buffer_append_text(reply, text);
}

static void add_field(struct buffer *reply, const char *name, const char *value)
{
	buffer_append_text(reply, name);
	buffer_append_text(reply, "=");
	append_escaped(reply, value);
	buffer_append_text(reply, ";");
}

static struct buffer *begin_reply(struct pmi_task *task, const char *command, const char *thread)
{
	struct buffer *reply = &task->server->reply;

	buffer_append_text(reply, "LENGTHcmd=");
	append_escaped(reply, command);
	buffer_append_text(reply, "-response;");
	if (thread)
		add_field(reply, "thrid", thread);
	return reply;
}

static const char *thread_of(const struct pmi_request *request)
{
	return pmi_request_field(request, "thrid");
}

static struct buffer *begin_reply_to(struct pmi_task *task, const struct pmi_request *request)
{
	return begin_reply(task, request->command, thread_of(request));
}

/* Sends the reply, as a failure if there is a `reason`, and yields 0 for a command to return. */
static int end_reply(struct pmi_task *task, const char *reason)
{
	struct buffer *reply = &task->server->reply;
	char prefix[24];

	add_field(reply, "rc", reason ? "-1" : "0");
	if (reason)
		add_field(reply, "errmsg", reason);
	snprintf(prefix, sizeof(prefix), "%-6zu", buffer_size(reply) - PMI2_PREFIX_SIZE);
	memcpy(buffer_data(reply), prefix, PMI2_PREFIX_SIZE);
	pmi_task_send_reply(task);
	return 0;
}

static int acknowledge(struct pmi_task *task, const struct pmi_request *request)
{
	begin_reply_to(task, request);
	return end_reply(task, NULL);
}

/* Finding nothing is no failure. */
static int reply_with_value(struct pmi_task *task, const char *command, const char *thread,
			    const char *value)
{
	struct buffer *reply = begin_reply(task, command, thread);

	add_field(reply, "found", value ? "TRUE" : "FALSE");
	if (value)
		add_field(reply, "value", value);
	return end_reply(task, NULL);
}

static int handle_fullinit(struct pmi_task *task, const struct pmi_request *request,
			   struct error *error UNUSED)
{
	buffer_printf(begin_reply_to(task, request),
		      "pmi-version=2;pmi-subversion=0;rank=%u;size=%u;appnum=%u;"
		      "debugged=FALSE;pmiverbose=FALSE;",
		      task->server->ranks[task->index], task->server->rank_count,
		      task->server->application);
	return end_reply(task, NULL);
}

static int handle_finalize(struct pmi_task *task, const struct pmi_request *request,
			   struct error *error)
{
	if (task->is_in_fence || task->wait_count)
		return FAIL(error, EPROTO, "a task finalised PMI while it awaited a reply");
	task->protocol = PMI_NONE;
	return acknowledge(task, request);
}

static int handle_get_id(struct pmi_task *task, const struct pmi_request *request,
			 struct error *error UNUSED)
{
	add_field(begin_reply_to(task, request), "jobid", task->server->name);
	return end_reply(task, NULL);
}

static int handle_put(struct pmi_task *task, const struct pmi_request *request, struct error *error)
{
	if (pmi_task_put(task, request, error) < 0)
		return -EPROTO;
	return acknowledge(task, request);
}

static int handle_get(struct pmi_task *task, const struct pmi_request *request, struct error *error)
{
	const char *key;

	if (pmi_request_require(request, "key", &key, error) < 0)
		return -EPROTO;
	return reply_with_value(task, request->command, thread_of(request),
				pmi_task_get(task, key));
}

static int handle_fence(struct pmi_task *task, const struct pmi_request *request,
			struct error *error)
{
	if (pmi_task_enter_fence(task, error) < 0)
		return -EPROTO;
	task->fence_thread = xstrdup(thread_of(request));
	return 0;
}

static int handle_get_job_attribute(struct pmi_task *task, const struct pmi_request *request,
				    struct error *error)
{
	const char *key;

	if (pmi_request_require(request, "key", &key, error) < 0)
		return -EPROTO;
	return reply_with_value(task, request->command, thread_of(request),
				pmi_table_get(&task->server->job_attributes, key));
}

static int wait_begin(struct pmi_task *task, const char *key, const char *thread,
		      struct error *error)
{
	if (task->wait_count == PMI_WAIT_LIMIT)
		return FAIL(error, EPROTO, "a task waits for more than %zu PMI node attributes",
			    PMI_WAIT_LIMIT);
	struct wait *wait = NEW(struct wait);

	*wait = (struct wait){.task = task, .key = xstrdup(key), .thread = xstrdup(thread)};
	list_append(&task->server->waits, &wait->item);
	task->wait_count++;
	return 0;
}

static void wait_end(struct pmi_server *server, struct wait *wait)
{
	list_remove(&server->waits, &wait->item);
	wait->task->wait_count--;
	free(wait->key);
	free(wait->thread);
	free(wait);
}

static int handle_get_node_attribute(struct pmi_task *task, const struct pmi_request *request,
				     struct error *error)
{
	const char *wait = pmi_request_field(request, "wait");
	const char *key;

	if (pmi_request_require(request, "key", &key, error) < 0)
		return -EPROTO;
	const char *value = pmi_table_get(&task->server->node_attributes, key);

	if (!value && wait && strcasecmp(wait, "TRUE") == 0)
		return wait_begin(task, key, thread_of(request), error);
	return reply_with_value(task, request->command, thread_of(request), value);
}

static int handle_put_node_attribute(struct pmi_task *task, const struct pmi_request *request,
				     struct error *error)
{
	struct pmi_server *server = task->server;

	if (pmi_task_put_attribute(task, request, error) < 0)
		return -EPROTO;
	LIST_FOR_EACH(struct wait, wait, &server->waits, item) {
		const char *value = pmi_table_get(&server->node_attributes, wait->key);

		if (!value)
			continue;
		reply_with_value(wait->task, "info-getnodeattr", wait->thread, value);
		wait_end(server, wait);
	}
	return acknowledge(task, request);
}

static const struct pmi_command commands[] = {
	{"kvs-get", handle_get},
	{"kvs-put", handle_put},
	{"kvs-fence", handle_fence},
	{"fullinit", handle_fullinit},
	{"job-getid", handle_get_id},
	{"info-getjobattr", handle_get_job_attribute},
	{"info-getnodeattr", handle_get_node_attribute},
	{"info-putnodeattr", handle_put_node_attribute},
	{"finalize", handle_finalize},
	{"abort", pmi_task_abort},
};

int pmi2_serve(struct pmi_task *task, struct error *error)
{
	struct pmi_request request;
	int result = pmi2_request_read(&task->input, &request, error);

	if (result <= 0)
		return result;
	const struct pmi_command *command =
		pmi_command_find(commands, ARRAY_SIZE(commands), request.command);

	if (command)
		return command->handle(task, &request, error) < 0 ? -EPROTO : 1;
	/* Spawning, the name service, connecting jobs and any library's extensions. */
	begin_reply_to(task, &request);
	end_reply(task, "not supported");
	return 1;
}

void pmi2_leave_fence(struct pmi_task *task)
{
	AUTO_FREE char *thread = TAKE(task->fence_thread);

	begin_reply(task, "kvs-fence", thread);
	end_reply(task, NULL);
}

void pmi2_drop_waits(struct pmi_server *server)
{
	LIST_FOR_EACH(struct wait, wait, &server->waits, item)
		wait_end(server, wait);
}
