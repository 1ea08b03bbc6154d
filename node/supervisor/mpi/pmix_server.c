/* Starts yhpmixd with a socket for each direction, and tells it about the step. */
#include "node/supervisor/mpi/pmix_server.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/io/socket.h"
#include "node/spawn.h"
#include "node/supervisor/mpi/pmix_door.h"

#define READ_SIZE (64 * KIB)

struct pmix_server {
	struct pmix_server_setup setup;
	struct stream *downward;
	int upward; /* not a stream, since it must be read when a task exits */
	struct loop_op hearing;
	struct buffer input;

	char path[32], *programs[2], *arguments[3];
	struct spawn spawn;
	pid_t pid;
};

void pmix_server_stop(struct pmix_server *server)
{
	if (!server)
		return;
	loop_cancel(server->setup.step->loop, &server->hearing);
	close_fd(&server->upward);
	stream_close(TAKE(server->downward));
}

pid_t pmix_server_process(const struct pmix_server *server)
{
	return server->pid;
}

void pmix_server_send(struct pmix_server *server, const Yh__PmixNote *note)
{
	if (server->downward)
		frame_send(server->downward, NULL, note);
}

static void report_end(struct pmix_server *server)
{
	Yh__PmixNote note = note_of(NOTE_KIND(FAILED), 0);

	pmix_server_stop(server);
	note.text = "yhpmixd has ended, or could not be run";
	server->setup.heard(server->setup.owner, &note);
}

void pmix_server_catch_up(struct pmix_server *server)
{
	while (server->upward >= 0) {
		ssize_t got = recv(server->upward, buffer_reserve(&server->input, READ_SIZE),
				   READ_SIZE, MSG_DONTWAIT);

		if (got <= 0) {
			if (got == 0 || errno != EAGAIN)
				report_end(server);
			return;
		}
		buffer_commit(&server->input, got);
		for (Yh__PmixNote *note; (note = note_take(&server->input)); message_free(note))
			server->setup.heard(server->setup.owner, note);
	}
}

static void on_readable(void *owner, int result UNUSED)
{
	struct pmix_server *server = owner;

	pmix_server_catch_up(server);
	if (server->upward >= 0)
		loop_await_readable(server->setup.step->loop, &server->hearing, server->upward,
				    on_readable, server);
}

/* It writes nothing on this socket, and the other tells of its end. */
static void on_downward_event(void *owner)
{
	struct pmix_server *server = owner;

	stream_close(TAKE(server->downward));
}

static void on_downward_end(void *owner, int error UNUSED)
{
	on_downward_event(owner);
}

static void send_setup(struct pmix_server *server)
{
	const struct step *step = server->setup.step;
	uint32_t size = runs_sum(&layout_plan(step->layout)->tasks);
	AUTO_FREE uint32_t *node_of_rank = xcalloc(size, sizeof(*node_of_rank));
	AUTO_FREE char *name = pmix_door_name(step);
	Yh__PmixNote__Setup setup = YH__PMIX_NOTE__SETUP__INIT;
	Yh__PmixNote note = note_of(NOTE_KIND(SETUP), 0);

	for (uint32_t rank = 0; rank < size; rank++)
		node_of_rank[rank] = layout_node_of(step->layout, rank);
	setup.name = name;
	setup.nodes = step->credential->nodes;
	setup.node = step->node;
	setup.node_of_rank = node_of_rank;
	setup.n_node_of_rank = size;
	setup.component_of_node = step->credential->component_of_node;
	setup.n_component_of_node = step->credential->n_component_of_node;
	setup.directory = (char *)server->setup.directory;
	note.setup = &setup;
	pmix_server_send(server, &note);
}

/* Only our end is non-blocking. */
static int make_sockets(int *ours, int *theirs)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	*ours = ends[0];
	*theirs = ends[1];
	return fcntl(*ours, F_SETFL, O_NONBLOCK);
}

static pid_t spawn_server(struct pmix_server *server, int input, int output, int errors)
{
	/* The other stores are files that clients would have to be told about at their start. */
	static char *const environment[] = {"PMIX_MCA_gds=hash", NULL};

	snprintf(server->path, sizeof(server->path), "/proc/self/fd/%d", server->setup.program);
	server->programs[0] = server->path;
	server->arguments[0] = "yhpmixd";
	server->arguments[1] = server->setup.step->setup->node;
	server->spawn = (struct spawn){
		.programs = server->programs,
		.arguments = server->arguments,
		.environment = environment,
		.directory = server->setup.directory,
		.stdio = {input, output, errors},
		.kept = -1,
		.cgroup = server->setup.cgroup,
	};
	return spawn_start(&server->spawn);
}

int pmix_server_start(const struct pmix_server_setup *setup, struct pmix_server **started)
{
	AUTO_FREE struct pmix_server *server = NEW(struct pmix_server);
	AUTO_CLOSE int downward = -1, upward = -1, input = -1, output = -1;
	AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (setup->program < 0)
		return setup->program;
	if (nowhere < 0 || make_sockets(&downward, &input) < 0 ||
	    make_sockets(&upward, &output) < 0)
		return -errno;
	server->setup = *setup;
	server->pid = spawn_server(server, input, output, nowhere);
	if (server->pid < 0)
		return server->pid;
	server->upward = take_fd(&upward);
	server->downward = socket_stream(setup->step->loop, take_fd(&downward));
	server->downward->readable = on_downward_event;
	server->downward->end = on_downward_end;
	server->downward->owner = server;
	loop_await_readable(setup->step->loop, &server->hearing, server->upward, on_readable,
			    server);
	send_setup(server);
	*started = TAKE(server);
	return 0;
}

void pmix_server_destroy(struct pmix_server *server)
{
	if (server)
		buffer_release(&server->input);
	free(server);
}
