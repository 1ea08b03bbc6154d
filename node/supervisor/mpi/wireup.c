/* The I/O round the PMI server, which is made only when a task first speaks. */
#include "node/supervisor/mpi/wireup.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "pmi/server.h"
#include "wire/launch.h"

struct line {
	struct wireup *wireup;
	int socket;
	bool aborted;
	struct loop_op op;
};

struct wireup {
	const struct step *step;
	struct line *lines;
	struct pmi_step layout;
	struct pmi_server *server;
};

static void hang_up(struct line *line)
{
	loop_cancel(line->wireup->step->loop, &line->op);
	close_fd(&line->socket);
}

static void abort_step(struct wireup *wireup, uint32_t task, const char *text)
{
	wireup->lines[task].aborted = true;
	step_abort(wireup->step, task, W_EXITCODE(EXIT_FAILURE, 0), text);
}

/* A client waits for each answer, so its socket always has room, unless it is not a client. */
static void on_send(void *owner, uint32_t task, struct bytes bytes)
{
	struct wireup *wireup = owner;
	struct line *line = &wireup->lines[task];

	if (line->socket < 0)
		return;
	ssize_t sent = send(line->socket, bytes.data, bytes.size, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent == (ssize_t)bytes.size || (sent < 0 && errno != EAGAIN))
		return;
	abort_step(wireup, task, "does not read the answers to its PMI requests");
	hang_up(line);
}

static void on_arrive(void *owner, uint32_t task)
{
	struct wireup *wireup = owner;

	step_report(wireup->step, wireup->step->fence, TREE_PROMPT, NULL, task);
}

static void on_publish(void *owner, struct bytes piece)
{
	struct wireup *wireup = owner;

	tree_contribute(wireup->step->tree, wireup->step->fence, TREE_PROMPT, piece, NULL);
}

static void on_ready(void *owner)
{
	struct wireup *wireup = owner;

	tree_finish(wireup->step->tree, wireup->step->fence, TREE_PROMPT);
}

static void on_abort(void *owner, uint32_t task, int exit_code, const char *message)
{
	struct wireup *wireup = owner;

	wireup->lines[task].aborted = true;
	step_abort_as_asked(wireup->step, task, exit_code, message);
}

static struct pmi_server *server_of(struct wireup *wireup)
{
	static const struct pmi_handlers handlers = {
		.send = on_send,
		.arrive = on_arrive,
		.publish = on_publish,
		.ready = on_ready,
		.abort = on_abort,
	};

	if (!wireup->server)
		wireup->server = pmi_server_create(&wireup->layout, &handlers, wireup);
	return wireup->server;
}

/* Returns whether it read anything. It hangs up at the end, and on garbage. */
static bool read_once(struct line *line)
{
	struct wireup *wireup = line->wireup;
	uint32_t task = line - wireup->lines;
	uint8_t data[4 * KIB];
	struct error error;
	ssize_t got = recv(line->socket, data, sizeof(data), MSG_DONTWAIT);

	if (got < 0 && errno == EAGAIN)
		return false;
	if (got <= 0) {
		hang_up(line);
	} else if (pmi_server_input(server_of(wireup), task, (struct bytes){data, got}, &error) <
		   0) {
		abort_step(wireup, task, error.text);
		hang_up(line);
	}
	return got > 0;
}

static void on_readable(void *owner, int result UNUSED)
{
	struct line *line = owner;

	read_once(line);
	if (line->socket >= 0)
		loop_await_readable(line->wireup->step->loop, &line->op, line->socket, on_readable,
				    line);
}

int wireup_connect(struct wireup *wireup, uint32_t task)
{
	struct line *line = &wireup->lines[task];
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;
	line->socket = ends[0];
	loop_await_readable(wireup->step->loop, &line->op, line->socket, on_readable, line);
	return ends[1];
}

bool wireup_disconnect(struct wireup *wireup, uint32_t task)
{
	struct line *line = &wireup->lines[task];

	/* Its last words may be an abort. A child that it left may talk on, so read only those. */
	if (line->socket >= 0)
		shutdown(line->socket, SHUT_RD);
	while (line->socket >= 0 && read_once(line))
		;
	hang_up(line);
	return wireup->server && !line->aborted && pmi_server_is_unfinished(wireup->server, task);
}

void wireup_learn(struct wireup *wireup, struct bytes pieces, bool last)
{
	int result = pmi_server_learn(server_of(wireup), pieces);

	if (result < 0) {
		abort_step(wireup, 0,
			   result == -ENOSPC ? "the tasks have put more into PMI than a step may"
					     : "the result of a PMI fence is malformed");
	} else if (last) {
		pmi_server_release(wireup->server);
	}
}

struct wireup *wireup_create(const struct step *step)
{
	struct wireup *wireup = NEW(struct wireup);

	wireup->step = step;
	wireup->layout = (struct pmi_step){
		.job = step->credential->id->job,
		.step = step->credential->id->step,
		.node = step->node,
		.application = launch_component_at(step->credential, step->node),
		.layout = step->layout,
	};
	wireup->lines = xcalloc(step->task_count, sizeof(*wireup->lines));
	for (uint32_t task = 0; task < step->task_count; task++)
		wireup->lines[task] = (struct line){.wireup = wireup, .socket = -1};
	return wireup;
}

void wireup_destroy(struct wireup *wireup)
{
	if (!wireup)
		return;
	for (uint32_t task = 0; task < wireup->step->task_count; task++)
		hang_up(&wireup->lines[task]);
	if (wireup->server)
		pmi_server_destroy(wireup->server);
	free(wireup->lines);
	free(wireup);
}
