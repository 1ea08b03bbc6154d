/* One copy of stdin serves all the tasks, and holds the sender back when the slowest lags. */
#include "node/supervisor/stdio/input.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "wire/launch.h"

/* Often only rank 0 reads an input deck, while the others wait for it and read nothing. */
#define BACKLOG_LIMIT (8 * MIB)

/* Positions count the bytes since the start of stdin. */
struct inlet {
	struct input *input;
	int fd; /* -1 before the task starts, and once closed */
	bool closed;
	uint64_t position;
	struct loop_op op;
};

struct input {
	const struct step *step;
	struct inlet *inlets; /* NULL if the tree carries no stdin */
	struct buffer pending;
	uint64_t first;		   /* the position of `pending` */
	struct buffer record_ends; /* positions */
	bool ended;
};

static void close_inlet(struct inlet *inlet)
{
	loop_cancel(inlet->input->step->loop, &inlet->op);
	close_fd(&inlet->fd);
	inlet->closed = true;
}

static void consume(struct input *input)
{
	uint64_t slowest = input->first + buffer_size(&input->pending), end;

	for (uint32_t task = 0; task < input->step->task_count; task++) {
		if (!input->inlets[task].closed)
			slowest = MIN(slowest, input->inlets[task].position);
	}
	buffer_consume(&input->pending, slowest - input->first);
	input->first = slowest;
	while (buffer_size(&input->record_ends)) {
		memcpy(&end, buffer_data(&input->record_ends), sizeof(end));
		if (end > slowest + BACKLOG_LIMIT)
			break;
		buffer_consume(&input->record_ends, sizeof(end));
		tree_consume(input->step->tree, 1);
	}
}

static void on_writable(void *owner, int result);

static void serve(struct inlet *inlet)
{
	struct input *input = inlet->input;

	if (inlet->fd < 0 || loop_op_is_active(&inlet->op))
		return;
	for (size_t done; (done = inlet->position - input->first) < buffer_size(&input->pending);) {
		ssize_t written = write(inlet->fd, buffer_data(&input->pending) + done,
					buffer_size(&input->pending) - done);

		if (written < 0 && errno == EAGAIN)
			loop_await_writable(input->step->loop, &inlet->op, inlet->fd, on_writable,
					    inlet);
		else if (written < 0)
			close_inlet(inlet);
		if (written < 0)
			return;
		inlet->position += written;
	}
	if (input->ended)
		close_inlet(inlet);
}

static void on_writable(void *owner, int result UNUSED)
{
	struct inlet *inlet = owner;

	serve(inlet);
	consume(inlet->input);
}

void input_feed(struct input *input, struct bytes bytes)
{
	if (!input->inlets)
		return;
	input->ended |= !bytes.size;
	if (input->ended && input->step->launch->terminal) /* which has no end but Ctrl-D */
		buffer_append_text(&input->pending, "\4");
	buffer_append(&input->pending, bytes.data, bytes.size);
	uint64_t end = input->first + buffer_size(&input->pending);

	buffer_append(&input->record_ends, &end, sizeof(end));
	for (uint32_t task = 0; task < input->step->task_count; task++)
		serve(&input->inlets[task]);
	consume(input);
}

void input_connect(struct input *input, uint32_t task, int fd)
{
	if (!input->inlets) {
		close(fd);
		return;
	}
	fcntl(fd, F_SETFL, O_NONBLOCK);
	input->inlets[task].fd = fd;
	serve(&input->inlets[task]);
	if (buffer_size(&input->record_ends))
		consume(input);
}

void input_disconnect(struct input *input, uint32_t task)
{
	if (!input->inlets)
		return;
	close_inlet(&input->inlets[task]);
	if (buffer_size(&input->record_ends))
		consume(input);
}

struct input *input_create(const struct step *step)
{
	struct input *input = NEW(struct input);

	input->step = step;
	if (!route_is_on_tree(step->launch->input))
		return input;
	input->inlets = xcalloc(step->task_count, sizeof(*input->inlets));
	for (uint32_t task = 0; task < step->task_count; task++)
		input->inlets[task] = (struct inlet){
			.input = input,
			.fd = -1,
			.closed = !route_carries(step->launch->input, step->ranks[task])};
	return input;
}

void input_destroy(struct input *input)
{
	if (!input)
		return;
	for (uint32_t task = 0; input->inlets && task < input->step->task_count; task++)
		close_inlet(&input->inlets[task]);
	free(input->inlets);
	buffer_release(&input->pending);
	buffer_release(&input->record_ends);
	free(input);
}
