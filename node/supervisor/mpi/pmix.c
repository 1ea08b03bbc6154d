/* Follows each task's standing with PMIx, and passes the server's notes to and from the tree. */
#include "node/supervisor/mpi/pmix.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io/socket.h"
#include "node/peer.h"
#include "node/supervisor/mpi/pmix_relay.h"
#include "node/supervisor/mpi/pmix_server.h"

enum standing { UNHEARD, CONNECTED, FINISHED, ABSENT /* it has exited unheard */ };

struct pmix {
	const struct step *step;
	int program, cgroup;
	char *directory;
	struct acceptor *acceptor; /* NULL once stopped */
	struct pmix_relay *relay;
	struct pmix_server *server;
	enum standing *tasks;
	uint32_t exited, absent;
	struct loop_timer lateness;
	bool fencing, ending;
};

static void fail(struct pmix *pmix, const char *cause)
{
	struct error text;

	error_set(&text, "the node's PMIx server has failed: %s", cause);
	if (!pmix->ending)
		step_abort(pmix->step, 0, W_EXITCODE(EXIT_FAILURE, 0), text.text);
	pmix->ending = true;
}

/* libpmix tells of a fence only once all the node's tasks are in it, so only we see this wait. */
static bool is_any_waiting(const struct pmix *pmix)
{
	bool found = false;

	for (uint32_t task = 0; !pmix->ending && task < pmix->step->task_count; task++)
		found |= pmix->tasks[task] == CONNECTED;
	return found;
}

static void check_absence(struct pmix *pmix)
{
	const struct step *step = pmix->step;

	if (!pmix->server || !pmix->absent || !is_any_waiting(pmix))
		return;
	for (uint32_t task = 0; task < step->task_count; task++) {
		if (pmix->tasks[task] == ABSENT)
			step_abort(step, task, W_EXITCODE(EXIT_FAILURE, 0),
				   "exited without joining the others in PMIx");
	}
}

static void check_lateness(void *owner)
{
	struct pmix *pmix = owner;

	if (!is_any_waiting(pmix))
		return;
	for (uint32_t task = 0; task < pmix->step->task_count; task++) {
		if (pmix->tasks[task] == UNHEARD)
			step_warn(pmix->step, task, "has not yet joined the others in PMIx");
	}
}

static void contribute_piece(struct pmix *pmix, const Yh__PmixNote *note)
{
	AUTO_BUFFER struct buffer frame = {0};

	frame_write(&frame, NULL, note, (struct bytes){0});
	tree_contribute(pmix->step->tree, pmix->step->fence, TREE_PROMPT, buffer_bytes(&frame),
			NULL);
}

static void enter_fence(struct pmix *pmix)
{
	const struct step *step = pmix->step;

	pmix->fencing = true;
	for (uint32_t task = 0; task < step->task_count; task++)
		step_report(step, step->fence, TREE_PROMPT, NULL, task);
	tree_finish(step->tree, step->fence, TREE_PROMPT);
}

static void tell_all_nodes(struct pmix *pmix, const Yh__PmixNote *note)
{
	AUTO_BUFFER struct buffer packed = {0};

	message_pack(note, &packed);
	tree_contribute(pmix->step->tree, YH__STEP_GATHER__GATHER_MODEX, TREE_URGENT,
			buffer_bytes(&packed), NULL);
}

static void hear_of_task(struct pmix *pmix, const Yh__PmixNote *note)
{
	if (note->number >= pmix->step->task_count)
		return;
	pmix->tasks[note->number] = note->kind == NOTE_KIND(CONNECTED) ? CONNECTED : FINISHED;
	if (note->kind == NOTE_KIND(ABORTED))
		step_abort_as_asked(pmix->step, note->number, note->code, note->text ?: "");
	check_absence(pmix);
}

static void on_heard(void *owner, const Yh__PmixNote *note)
{
	struct pmix *pmix = owner;

	switch (note->kind) {
	case NOTE_KIND(SERVING):
		pmix_relay_aim(pmix->relay, note->number);
		loop_timer_start(pmix->step->loop, &pmix->lateness, pmix->step->setup->patience,
				 check_lateness, pmix);
		break;
	case NOTE_KIND(CONNECTED):
	case NOTE_KIND(FINALISED):
	case NOTE_KIND(ABORTED):
		hear_of_task(pmix, note);
		break;
	case NOTE_KIND(PIECE):
		contribute_piece(pmix, note);
		break;
	case NOTE_KIND(FENCED):
		enter_fence(pmix);
		break;
	case NOTE_KIND(QUESTION):
	case NOTE_KIND(ANSWER):
		tell_all_nodes(pmix, note);
		break;
	default:
		fail(pmix, note->text ?: "it talks nonsense");
	}
}

/* Starts the server if need be. Returns whether there is one. */
static bool have_server(struct pmix *pmix)
{
	struct pmix_server_setup setup = {
		.step = pmix->step,
		.program = pmix->program,
		.cgroup = pmix->cgroup,
		.directory = pmix->directory,
		.heard = on_heard,
		.owner = pmix,
	};
	struct error cause;

	if (!pmix->acceptor)
		return false;
	int result = pmix->server || pmix->ending ? 0 : pmix_server_start(&setup, &pmix->server);

	if (result < 0) {
		error_set(&cause, "cannot start yhpmixd: %s", strerror(-result));
		fail(pmix, cause.text);
	}
	return pmix->server != NULL;
}

static void on_accepted(void *owner, int socket)
{
	struct pmix *pmix = owner;

	if (peer_is_own_user(socket) && have_server(pmix))
		pmix_relay_add(pmix->relay, socket);
	else
		close(socket);
}

bool pmix_learn(struct pmix *pmix, struct bytes pieces, bool last)
{
	Yh__PmixNote note = note_of(NOTE_KIND(RESULT), 0);

	if (!pmix || !pmix->fencing)
		return false;
	MESSAGE_SET(&note, data, bytes_field(pieces));
	pmix_server_send(pmix->server, &note);
	if (last) {
		note = note_of(NOTE_KIND(RELEASE), 0);
		pmix_server_send(pmix->server, &note);
		pmix->fencing = false;
	}
	return true;
}

void pmix_overhear(struct pmix *pmix, struct bytes packed)
{
	AUTO_MESSAGE Yh__PmixNote *note = message_unpack(&yh__pmix_note__descriptor, packed);

	if (!pmix || !note || note->number >= runs_sum(&layout_plan(pmix->step->layout)->tasks))
		return;
	if (note->kind == NOTE_KIND(ANSWER) && pmix->server)
		pmix_server_send(pmix->server, note);
	if (note->kind != NOTE_KIND(QUESTION) ||
	    layout_node_of(pmix->step->layout, note->number) != pmix->step->node)
		return;
	Yh__PmixNote refusal = note_of(NOTE_KIND(ANSWER), note->number);

	if (have_server(pmix))
		pmix_server_send(pmix->server, note);
	else
		tell_all_nodes(pmix, &refusal);
}

bool pmix_disconnect(struct pmix *pmix, uint32_t task)
{
	if (!pmix)
		return false;
	if (pmix->server)
		pmix_server_catch_up(pmix->server);
	enum standing before = pmix->tasks[task];

	pmix->tasks[task] = before == UNHEARD ? ABSENT : FINISHED;
	pmix->absent += before == UNHEARD;
	check_absence(pmix);
	if (++pmix->exited == pmix->step->task_count)
		pmix_stop(pmix);
	return before == CONNECTED;
}

pid_t pmix_process(const struct pmix *pmix)
{
	return pmix && pmix->server ? pmix_server_process(pmix->server) : 0;
}

void pmix_expect_end(struct pmix *pmix)
{
	if (pmix)
		pmix->ending = true;
}

void pmix_stop(struct pmix *pmix)
{
	if (!pmix)
		return;
	loop_timer_stop(pmix->step->loop, &pmix->lateness);
	acceptor_destroy(TAKE(pmix->acceptor));
	pmix_relay_destroy(TAKE(pmix->relay));
	pmix_server_stop(pmix->server);
}

struct pmix *pmix_create(const struct step *step, struct pmix_door *door, int cgroup,
			 struct strings *variables)
{
	if (step->launch->without_pmix)
		return NULL;
	char *directory = door->listener < 0 ? NULL : pmix_door_make_directory();

	if (!directory) {
		if (step->launch->without_pmi) /* so it was asked for by name */
			step_warn(step, 0, "PMIx needs a loopback port, and /dev/shm or /tmp");
		return NULL;
	}
	struct pmix *pmix = NEW(struct pmix);

	*pmix = (struct pmix){
		.step = step,
		.program = door->program,
		.cgroup = cgroup,
		.directory = directory,
		.acceptor =
			acceptor_create(step->loop, take_fd(&door->listener), on_accepted, pmix),
		.relay = pmix_relay_create(step->loop),
		.tasks = xcalloc(step->task_count, sizeof(*pmix->tasks)),
	};
	pmix_door_describe(door, step, directory, variables);
	return pmix;
}

void pmix_clear(struct pmix *pmix)
{
	if (pmix)
		pmix_door_remove_directory(pmix->directory);
}

void pmix_destroy(struct pmix *pmix)
{
	if (!pmix)
		return;
	pmix_server_destroy(pmix->server);
	free(pmix->directory);
	free(pmix->tasks);
	free(pmix);
}
