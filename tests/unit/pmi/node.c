/* Stands in for the supervisor. */
#include "tests/unit/pmi/node.h"

#include <string.h>

#include "tests/unit/unit.h"

static void on_send(void *owner, uint32_t task, struct bytes bytes)
{
	struct node *node = owner;

	buffer_append(&node->replies[task], bytes.data, bytes.size);
}

static void on_arrive(void *owner, uint32_t task UNUSED)
{
	struct node *node = owner;

	node->arrivals++;
}

static void on_publish(void *owner, struct bytes piece)
{
	struct node *node = owner;

	assert_in_range(piece.size, 1, PMI_PIECE_SIZE);
	buffer_append(&node->pieces, piece.data, piece.size);
	node->piece_count++;
}

static void on_ready(void *owner)
{
	struct node *node = owner;

	node->ready_count++;
}

static void on_abort(void *owner, uint32_t task, int exit_code, const char *message)
{
	struct node *node = owner;

	free(node->abort_message);
	node->abort_task = task;
	node->abort_code = exit_code;
	node->abort_message = xstrdup(message);
}

struct node *node_create(uint32_t index)
{
	static const struct pmi_handlers handlers = {
		.send = on_send,
		.arrive = on_arrive,
		.publish = on_publish,
		.ready = on_ready,
		.abort = on_abort,
	};
	struct node *node = NEW(struct node);

	runs_append(&node->tasks_per_node, 2);
	runs_append(&node->tasks_per_node, 2);
	runs_append(&node->tasks_per_node, 3);
	node->layout = layout_create(&(struct layout_plan){.tasks = node->tasks_per_node});
	node->step = (struct pmi_step){.job = 7, .step = 3, .node = index, .layout = node->layout};
	node->server = pmi_server_create(&node->step, &handlers, node);
	return node;
}

struct node *node_create_speaking(uint32_t index, int version)
{
	struct node *node = node_create(index);
	AUTO_FREE char *init = xasprintf("cmd=init pmi_version=%d pmi_subversion=0\n", version);

	for (uint32_t task = 0; task < runs_value(&node->tasks_per_node, index); task++) {
		assert_int_equal(node_write(node, task, init), 0);
		buffer_clear(&node->replies[task]);
	}
	return node;
}

void node_destroy(struct node *node)
{
	pmi_server_destroy(node->server);
	layout_destroy(node->layout);
	runs_release(&node->tasks_per_node);
	for (size_t i = 0; i < MOST_TASKS; i++)
		buffer_release(&node->replies[i]);
	buffer_release(&node->pieces);
	free(node->abort_message);
	free(node);
}

static char *frame(const char *text)
{
	return xasprintf("%-6zu%s", strlen(text), text);
}

int node_write(struct node *node, uint32_t task, const char *text)
{
	struct bytes bytes = {(const uint8_t *)text, strlen(text)};

	return pmi_server_input(node->server, task, bytes, &node->error);
}

int node_write_frame(struct node *node, uint32_t task, const char *text)
{
	AUTO_FREE char *framed = frame(text);

	return node_write(node, task, framed);
}

void assert_replied(struct node *node, uint32_t task, const char *expected)
{
	assert_string_equal(buffer_text(&node->replies[task]), expected);
	buffer_clear(&node->replies[task]);
}

void assert_replied_frame(struct node *node, uint32_t task, const char *expected)
{
	AUTO_FREE char *framed = frame(expected);

	assert_replied(node, task, framed);
}

void assert_exchange(struct node *node, uint32_t task, const char *request, const char *reply)
{
	assert_int_equal(node_write(node, task, request), 0);
	assert_replied(node, task, reply);
}

void assert_frame_exchange(struct node *node, uint32_t task, const char *request, const char *reply)
{
	assert_int_equal(node_write_frame(node, task, request), 0);
	assert_replied_frame(node, task, reply);
}

void assert_refused(const struct node *node, int result, const char *cause)
{
	assert_int_equal(result, -EPROTO);
	if (!strstr(node->error.text, cause))
		fail_msg("\"%s\" does not say \"%s\"", node->error.text, cause);
}

char *repeat_letter(char letter, size_t count)
{
	return memset(xcalloc(count + 1, 1), letter, count);
}
