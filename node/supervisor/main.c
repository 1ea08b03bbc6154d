/*
 * yhstepd, the supervisor of one step on one node. yhd starts it ahead of need. It gets ready as
 * root, and when its step comes it becomes the user before it reads a byte of the user's.
 */
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/io/signals.h"
#include "base/io/socket.h"
#include "base/log.h"
#include "base/text/number.h"
#include "ebpf/probes.h"
#include "fanout/opening.h"
#include "node/parcel.h"
#include "node/reaper.h"
#include "node/supervisor/hooks.h"
#include "node/supervisor/identity.h"
#include "node/supervisor/member.h"
#include "node/supervisor/plugins.h"
#include "node/supervisor/script/script.h"
#include "node/usage/roll.h"

struct supervisor {
	struct loop *loop;
	struct signals *signals;
	int channel; /* to yhd, or -1 while that is away */
	struct loop_op hearing;
	struct acceptor *successors;

	Yh__Parcel *setup, *handover;
	struct addresses *addresses;
	struct task_cgroup cgroup;
	struct pmix_door door;
	int roll;
	struct oom *oom;
	struct plugins *plugins; /* or NULL */
	char *plugin_failure;	 /* why no step can start, or NULL */
	struct member *member;	 /* it gets one of these two */
	struct script *script;
	struct member_status told;
	int exit_code;
};

static void send_status(struct supervisor *self, const char *failure)
{
	Yh__Parcel__Status status = YH__PARCEL__STATUS__INIT;
	Yh__Parcel parcel = YH__PARCEL__INIT;

	status.settled = self->told.settled;
	status.clear = self->told.clear;
	if (self->script)
		script_describe(self->script, &status);
	status.failure = (char *)failure;
	parcel.body_case = YH__PARCEL__BODY_STATUS;
	parcel.status = &status;
	if (self->channel >= 0)
		parcel_send(self->channel, &parcel, -1);
}

static void give_up(struct supervisor *self, const char *why)
{
	send_status(self, why);
	self->exit_code = EXIT_FAILURE;
	if (self->loop)
		loop_stop(self->loop);
}

static void on_member_changed(void *owner)
{
	struct supervisor *self = owner;
	struct member_status before = self->told;

	self->told = member_status(self->member);
	if (self->told.done)
		loop_stop(self->loop);
	else if (self->told.settled != before.settled || self->told.clear != before.clear)
		send_status(self, NULL);
}

static void on_script_changed(void *owner)
{
	struct supervisor *self = owner;

	send_status(self, NULL);
	if (script_is_done(self->script))
		loop_stop(self->loop);
}

static void on_signal(void *owner, int number)
{
	struct supervisor *self = owner;

	if (self->script)
		script_take_signal(self->script, number);
	else if (self->member && number == SIGCHLD)
		member_reap(self->member);
	else if (self->member)
		member_terminate(self->member);
	else if (number != SIGCHLD)
		loop_stop(self->loop);
}

/* The last that is done as root. */
static int enter_step(struct supervisor *self, const Yh__Parcel__Handover *handover, int *script,
		      struct error *error)
{
	if (handover->script && (*script = script_make_file(handover, error)) < 0)
		return *script;
	for (size_t i = 0; i < handover->n_v1_groups; i++) {
		int result = cgroup_join_v1(handover->v1_groups[i], error);

		if (result < 0)
			return result;
	}
	if (self->plugin_failure)
		return FAIL(error, ENOEXEC, "%s", self->plugin_failure);
	self->oom = oom_create(self->loop, handover);
	return (self->plugins ? step_plugins_init(self->plugins, handover->credential, error) : 0)
		       ?: identity_assume(handover->credential->identity, &self->cgroup, error);
}

static void take_link(struct supervisor *self, Yh__Parcel **parcel, int socket)
{
	const Yh__Parcel__Handover *handover = (*parcel)->handover;
	struct stream *stream = socket_resume(self->loop, socket, field_bytes(handover->unread));
	struct member_context context = {
		.loop = self->loop,
		.setup = self->setup->setup,
		.addresses = self->addresses,
		.cgroup = &self->cgroup,
		.door = &self->door,
		.roll = self->roll,
		.plugins = self->plugins,
		.changed = handover->script ? on_script_changed : on_member_changed,
		.owner = self,
	};
	AUTO_CLOSE int file = -1;
	struct error error;

	if (self->member) {
		member_offer_link(self->member, handover, stream);
		return;
	}
	self->handover = self->handover ?: TAKE(*parcel);
	if (!self->script && enter_step(self, handover, &file, &error) < 0) {
		opening_refuse(stream, error.text, false);
		give_up(self, error.text);
		return;
	}
	context.oom = self->oom;
	if (handover->script) {
		self->script = self->script ?: script_create(&context, handover, take_fd(&file));
		script_take_link(self->script, handover, stream);
	} else {
		self->member = member_create(&context, handover, stream);
	}
}

static void hang_up(struct supervisor *self)
{
	if (self->loop)
		loop_cancel(self->loop, &self->hearing);
	close_fd(&self->channel);
}

static void listen_to_daemon(struct supervisor *self);

static void on_heard(void *owner, int readable UNUSED)
{
	struct supervisor *self = owner;
	AUTO_MESSAGE Yh__Parcel *parcel = NULL;
	AUTO_CLOSE int passed = -1;
	int result = parcel_receive(self->channel, &parcel, &passed);

	if (result == -EPIPE) {
		hang_up(self);
		if (!self->handover) /* the next yhd makes a spare of its own */
			loop_stop(self->loop);
		return;
	}
	listen_to_daemon(self);
	if (result < 0)
		return;
	if (parcel->body_case == YH__PARCEL__BODY_HANDOVER && passed >= 0)
		take_link(self, &parcel, take_fd(&passed));
	else if (self->script)
		script_obey(self->script, parcel);
	else if (parcel->body_case == YH__PARCEL__BODY_LEAVE && self->member)
		member_take_leave(self->member, parcel->leave);
	else if (parcel->body_case == YH__PARCEL__BODY_SIGNAL && self->member)
		member_signal(self->member, parcel->signal);
	else if (parcel->body_case == YH__PARCEL__BODY_KILL && self->member)
		member_kill(self->member);
	else if (parcel->body_case == YH__PARCEL__BODY_KILL ||
		 parcel->body_case == YH__PARCEL__BODY_TERMINATE)
		on_signal(self, SIGTERM);
}

static void listen_to_daemon(struct supervisor *self)
{
	loop_await_readable(self->loop, &self->hearing, self->channel, on_heard, self);
}

/* Only yhd's user can reach the socket, in its directory of the spool. */
static void on_successor(void *owner, int socket)
{
	struct supervisor *self = owner;

	hang_up(self);
	self->channel = socket;
	listen_to_daemon(self);
	send_status(self, NULL);
}

/* Maps now, in two calls, the pages that a step would fault in one by one. Linux 5.14 can. */
static void warm_up(void)
{
	extern char __executable_start[], etext[];
	AUTO_FREE char *heap = aligned_alloc(4 * KIB, 32 * KIB);

	madvise(heap, 32 * KIB, MADV_POPULATE_WRITE);
	madvise(__executable_start, etext - __executable_start, MADV_POPULATE_READ);
}

/* All that can be done before the step is known, and so is off the launch path. */
static int prepare(struct supervisor *self, struct error *error)
{
	static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, 0};
	AUTO_CLOSE int listener = -1;
	int result = parcel_receive(self->channel, &self->setup, &listener);

	if (result < 0 || self->setup->body_case != YH__PARCEL__BODY_SETUP || listener < 0)
		return FAIL(error, EPROTO, "yhd's setup is missing, or is of another version");
	self->addresses = addresses_create();
	if (addresses_learn(self->addresses, self->setup->setup->addresses) < 0)
		return FAIL(error, EPROTO, "the address book is malformed");
	result = task_cgroup_open(&self->cgroup, self->setup->setup->cgroup, error);
	if (result < 0 || (result = loop_create(&self->loop, error)) < 0)
		return result;
	self->roll = roll_create(self->setup->setup->roll);
	probes_keep(self->setup->setup->probe_links, self->setup->setup->n_probe_links);
	pmix_door_open(&self->door);
	seal_init();
	reaper_become();
	signals_block(SIGPIPE);
	signals_block(SIGXFSZ); /* so that a limit on file size is a failed write */
	/* Whatever shields yhd from the OOM killer, tasks must not inherit it. */
	file_put(AT_FDCWD, "/proc/self/oom_score_adj", "0");
	/* Records come and go by the megabyte: keep their memory rather than fault it in afresh. */
	mallopt(M_MMAP_THRESHOLD, 4 * MIB);
	mallopt(M_TRIM_THRESHOLD, 16 * MIB);
	if (self->setup->setup->n_plugins &&
	    step_plugins_load(self->setup->setup, &self->plugins, error) < 0)
		self->plugin_failure = xstrdup(error->text);
	self->signals = signals_create(self->loop, numbers, on_signal, self);
	self->successors = acceptor_create(self->loop, take_fd(&listener), on_successor, self);
	listen_to_daemon(self);
	warm_up();
	return 0;
}

static void release(struct supervisor *self)
{
	plugins_destroy(self->plugins);
	free(self->plugin_failure);
	oom_destroy(self->oom);
	member_destroy(self->member);
	script_destroy(self->script);
	hang_up(self);
	acceptor_destroy(self->successors);
	signals_destroy(self->signals);
	loop_destroy(self->loop);
	close_fd(&self->roll);
	pmix_door_close(&self->door);
	task_cgroup_close(&self->cgroup);
	addresses_destroy(self->addresses);
	message_free(self->handover);
	message_free(self->setup);
}

#ifdef __SANITIZE_ADDRESS__
/* The leak checker traces the process, which a change of user forbids. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return prctl(PR_GET_DUMPABLE) != 1;
}
#endif

/* The arguments are the node's name, for whoever reads a process list, and the channel. */
int main(int argc, char **argv)
{
	struct supervisor self = {
		.cgroup = TASK_CGROUP_NONE, .roll = -1, .door = {.listener = -1, .program = -1}};
	struct error error;
	uint64_t channel;

	hooks_run_if_asked(argc, argv);
	if (argc != 3 || number_parse(argv[2], 0, INT32_MAX, &channel, NULL) < 0 ||
	    fcntl((int)channel, F_SETFD, FD_CLOEXEC) < 0) {
		log_error("this program is for yhd to start");
		return EXIT_FAILURE;
	}
	self.channel = (int)channel;
	if (prepare(&self, &error) == 0)
		loop_run(self.loop);
	else
		give_up(&self, error.text);
	release(&self);
	return self.exit_code;
}
