/* The server's life, and the way from a task's bytes to the protocol that it speaks. */
#include "pmi/server.h"

#include <assert.h>

#include "pmi/limits.h"
#include "pmi/mapping.h"
#include "pmi/pmi1.h"
#include "pmi/pmi2.h"

/* An attribute that is absent or too long for a value is one that tasks do not find. */
static void offer(struct pmi_table *attributes, const char *key, const char *value)
{
	if (value)
		pmi_table_put(attributes, key, value);
}

static void describe_job(struct pmi_server *server, const struct layout *layout)
{
	AUTO_FREE char *mapping = pmi_mapping_of(layout);
	AUTO_FREE char *size = xasprintf("%u", server->rank_count);

	offer(&server->job_attributes, "PMI_process_mapping", mapping);
	offer(&server->job_attributes, "universeSize", size);
}

static void describe_node(struct pmi_server *server)
{
	AUTO_FREE char *count = xasprintf("%u", server->task_count);
	AUTO_BUFFER struct buffer ranks = {0};

	for (uint32_t i = 0; i < server->task_count; i++)
		buffer_printf(&ranks, i ? ",%u" : "%u", server->ranks[i]);
	offer(&server->node_attributes, "localRanksCount", count);
	offer(&server->node_attributes, "localRanks", buffer_text(&ranks));
}

struct pmi_server *pmi_server_create(const struct pmi_step *step,
				     const struct pmi_handlers *handlers, void *owner)
{
	const struct runs *tasks = &layout_plan(step->layout)->tasks;
	struct pmi_server *server = NEW(struct pmi_server);

	*server = (struct pmi_server){
		.handlers = handlers,
		.owner = owner,
		.name = xasprintf("yhrm.%u.%u", step->job, step->step),
		.ranks = layout_list_ranks(step->layout, step->node),
		.rank_count = runs_sum(tasks),
		.application = step->application,
		.task_count = runs_value(tasks, step->node),
		.known.limit = PMI_STEP_LIMIT,
		.unpublished.limit = PMI_FENCE_LIMIT,
		.job_attributes.limit = PMI_ATTRIBUTES_LIMIT,
		.node_attributes.limit = PMI_ATTRIBUTES_LIMIT,
	};
	server->tasks = xcalloc(server->task_count, sizeof(*server->tasks));
	for (uint32_t i = 0; i < server->task_count; i++)
		server->tasks[i] = (struct pmi_task){.server = server, .index = i};
	describe_job(server, step->layout);
	describe_node(server);
	return server;
}

void pmi_server_destroy(struct pmi_server *server)
{
	if (!server)
		return;
	pmi2_drop_waits(server);
	free(server->ranks);
	for (uint32_t i = 0; i < server->task_count; i++) {
		buffer_release(&server->tasks[i].input);
		free(server->tasks[i].fence_thread);
	}
	pmi_table_clear(&server->known);
	pmi_table_clear(&server->unpublished);
	pmi_table_clear(&server->job_attributes);
	pmi_table_clear(&server->node_attributes);
	buffer_release(&server->reply);
	free(server->tasks);
	free(server->name);
	free(server);
}

int pmi_server_input(struct pmi_server *server, uint32_t task, struct bytes bytes,
		     struct error *error)
{
	assert(task < server->task_count);
	struct pmi_task *sender = &server->tasks[task];
	int result;

	buffer_append(&sender->input, bytes.data, bytes.size);
	/* `init` and `finalize` change the protocol between one request and the next. */
	do
		result = sender->protocol == PMI_2 ? pmi2_serve(sender, error)
						   : pmi1_serve(sender, error);
	while (result > 0);
	if (result < 0)
		buffer_release(&sender->input);
	return result;
}

int pmi_server_learn(struct pmi_server *server, struct bytes pieces)
{
	return pmi_table_import(&server->known, pieces);
}

void pmi_server_release(struct pmi_server *server)
{
	for (uint32_t i = 0; i < server->task_count; i++) {
		struct pmi_task *task = &server->tasks[i];

		if (!task->is_in_fence)
			continue;
		task->is_in_fence = false;
		if (task->protocol == PMI_2)
			pmi2_leave_fence(task);
		else
			pmi1_leave_fence(task);
	}
	server->arrived_count = 0;
}

bool pmi_server_is_unfinished(const struct pmi_server *server, uint32_t task)
{
	assert(task < server->task_count);
	return server->tasks[task].protocol != PMI_NONE;
}
