/* What two tasks write to PMI_FD, a line each in turn; and the same bytes as a fence's results. */
#include "pmi/server.h"
#include "tests/fuzz/fuzz.h"

static void on_send(void *owner UNUSED, uint32_t task, struct bytes bytes UNUSED)
{
	assert(task < 2);
}

static void on_arrive(void *owner UNUSED, uint32_t task)
{
	assert(task < 2);
}

static void on_publish(void *owner UNUSED, struct bytes piece)
{
	assert(piece.size <= PMI_PIECE_SIZE);
}

static void on_ready(void *is_ready)
{
	*(bool *)is_ready = true;
}

static void on_abort(void *owner UNUSED, uint32_t task, int code UNUSED, const char *message)
{
	assert(task < 2 && message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct pmi_handlers handlers = {on_send, on_arrive, on_publish, on_ready,
						     on_abort};
	AUTO_RUNS struct runs tasks = {0};

	runs_append(&tasks, 2);
	runs_append(&tasks, 2);
	struct layout *layout = layout_create(&(struct layout_plan){.tasks = tasks});
	const struct pmi_step step = {.layout = layout};
	bool is_ready = false;
	struct pmi_server *server = pmi_server_create(&step, &handlers, &is_ready);

	for (size_t at = 0, task = 0; at < size; task = !task) {
		const uint8_t *end = memchr(data + at, '\n', size - at);
		struct bytes line = {data + at, end ? (size_t)(end - data) + 1 - at : size - at};

		if (pmi_server_input(server, task, line, NULL) < 0)
			break;
		at += line.size;
		if (is_ready) {
			is_ready = false;
			pmi_server_release(server);
		}
	}
	pmi_server_learn(server, (struct bytes){data, size});
	pmi_server_destroy(server);
	layout_destroy(layout);
	return 0;
}
