/* What a request does, whichever protocol carried it. */
#include "pmi/service.h"

#include <string.h>

#include "pmi/limits.h"

const struct pmi_command *pmi_command_find(const struct pmi_command *commands, size_t count,
					   const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(commands[i].name, name) == 0)
			return &commands[i];
	return NULL;
}

void pmi_task_send_reply(struct pmi_task *task)
{
	struct pmi_server *server = task->server;

	server->handlers->send(server->owner, task->index, buffer_bytes(&server->reply));
	buffer_clear(&server->reply);
}

static int store(struct pmi_table *table, const char *contents, const struct pmi_request *request,
		 struct error *error)
{
	const char *key, *value;

	if (pmi_request_require(request, "key", &key, error) < 0 ||
	    pmi_request_require(request, "value", &value, error) < 0)
		return -EPROTO;
	int result = pmi_table_put(table, key, value);

	if (result == -ENOSPC)
		return FAIL(error, EPROTO, "%s pass the limit of %zu MiB", contents,
			    table->limit / MIB);
	if (result < 0)
		return FAIL(
			error, EPROTO,
			"a PMI key has 1 to %zu bytes and its value at most %zu, not %zu and %zu",
			PMI_KEY_LIMIT, PMI_VALUE_LIMIT, strlen(key), strlen(value));
	return 0;
}

int pmi_task_put(struct pmi_task *task, const struct pmi_request *request, struct error *error)
{
	struct pmi_server *server = task->server;

	if (store(&server->unpublished, "the node's PMI values for one fence", request, error) < 0)
		return -EPROTO;
	return store(&server->known, "the step's PMI values", request, error);
}

int pmi_task_put_attribute(struct pmi_task *task, const struct pmi_request *request,
			   struct error *error)
{
	return store(&task->server->node_attributes, "the node's PMI attributes", request, error);
}

const char *pmi_task_get(const struct pmi_task *task, const char *key)
{
	const char *value = pmi_table_get(&task->server->known, key);

	return value ? value : pmi_table_get(&task->server->job_attributes, key);
}

int pmi_task_enter_fence(struct pmi_task *task, struct error *error)
{
	struct pmi_server *server = task->server;

	if (task->is_in_fence)
		return FAIL(error, EPROTO, "a task entered a PMI fence while already in one");
	task->is_in_fence = true;
	server->handlers->arrive(server->owner, task->index);
	if (++server->arrived_count < server->task_count)
		return 0;
	pmi_table_export(&server->unpublished, PMI_PIECE_SIZE, server->handlers->publish,
			 server->owner);
	pmi_table_clear(&server->unpublished);
	server->handlers->ready(server->owner);
	return 0;
}

int pmi_task_abort(struct pmi_task *task, const struct pmi_request *request,
		   struct error *error UNUSED)
{
	struct pmi_server *server = task->server;
	/* Client libraries disagree on the field's name, and some send no exit code. */
	const char *message = pmi_request_field(request, "message");
	int exit_code = pmi_request_number(request, "exitcode", 1);

	if (!message)
		message = pmi_request_field(request, "msg");
	server->handlers->abort(server->owner, task->index, exit_code, message ? message : "");
	return 0;
}
