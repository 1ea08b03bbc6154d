/* Starting a supervisor, hearing from it, and clearing up after it. */
#include "node/daemon/steps/slot.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "node/cgroup.h"
#include "node/daemon/limits/shield.h"
#include "node/memory_group.h"

/* Between attempts to remove a cgroup whose processes are still dying. */
#define FIRST_PAUSE (2 * MILLISECOND)
#define LONGEST_PAUSE SECOND
#define KILL_DEADLINE (2 * SECOND)

static void tell_owner(struct slot *slot)
{
	slot->context->changed(slot->context->owner, slot);
}

static void hang_up(struct slot *slot)
{
	loop_cancel(slot->context->loop, &slot->hearing);
	close_fd(&slot->channel);
}

static void count_kills(struct slot *slot)
{
	AUTO_CLOSE int events =
		slot->memory_group ? memory_group_open_events(slot->memory_group) : -1;

	slot->ran_out |= events >= 0 && memory_group_count_kills(events) > 0;
}

/* Some kernels kill whatever is later cloned into a group that has been killed. */
static void kill_cgroup(struct slot *slot)
{
	slot->is_marked = true;
	cgroup_kill_step(slot->cgroup);
}

/* With controllers, a group keeps what was charged to it, so it is never as good as new. */
static bool pass_berth_on(struct slot *slot)
{
	const struct slot_context *context = slot->context;

	if (!slot->cgroup || context->controllers || slot->is_marked || slot->berth.listener < 0 ||
	    slot->group != slot->number || !cgroup_vacate_step(slot->cgroup) ||
	    !context->vacated(context->owner, slot, slot->berth))
		return false;
	slot->berth.listener = -1;
	return true;
}

static void clear_up(void *owner)
{
	struct slot *slot = owner;

	slot->context->closing(slot->context->owner, slot);
	count_kills(slot);
	slot->has_passed_on = pass_berth_on(slot);
	if (!slot->has_passed_on && slot->cgroup && cgroup_remove(slot->cgroup) < 0) {
		kill_cgroup(slot);
		loop_timer_start(slot->context->loop, &slot->timer, slot->pause, clear_up, slot);
		slot->pause = MIN(2 * slot->pause, LONGEST_PAUSE);
		return;
	}
	if (!slot->has_passed_on)
		berth_remove_files(&slot->berth);
	slot->clear = slot->gone = true;
	tell_owner(slot);
}

static void take_status(struct slot *slot, const Yh__Parcel__Status *status)
{
	if (status->failure && !slot->failure) {
		log_error("supervisor %d: %s", slot->pid, status->failure);
		slot->failure = xstrdup(status->failure);
	}
	if (status->settled && !slot->settled)
		shield_supervisor(slot->pid, slot->memory_group ? slot->cgroup : NULL);
	if (status->clear)
		count_kills(slot);
	if (status->script_end && !slot->script_end)
		slot->script_end = message_copy(status->script_end);
	slot->settled |= status->settled;
	slot->clear |= status->clear;
}

/* Returns whether there may be more to come. */
static bool read_parcels(struct slot *slot)
{
	for (;;) {
		AUTO_MESSAGE Yh__Parcel *parcel = NULL;
		AUTO_CLOSE int passed = -1;
		int result = parcel_receive(slot->channel, &parcel, &passed);

		if (result < 0)
			return result == -EAGAIN;
		if (parcel->body_case == YH__PARCEL__BODY_STATUS)
			take_status(slot, parcel->status);
	}
}

static void on_heard(void *owner, int result UNUSED)
{
	struct slot *slot = owner;

	if (read_parcels(slot))
		loop_await_readable(slot->context->loop, &slot->hearing, slot->channel, on_heard,
				    slot);
	tell_owner(slot);
}

static void on_death(void *owner, int result UNUSED)
{
	struct slot *slot = owner;
	siginfo_t info = {0};

	read_parcels(slot);
	hang_up(slot);
	/* That of an earlier yhd is not our child, and leaves us no status. */
	waitid(P_PIDFD, slot->pidfd, &info, WEXITED | WNOHANG);
	if (info.si_pid && info.si_code != CLD_EXITED && !slot->ending)
		log_error("supervisor %d was ended by a signal: %s", slot->pid,
			  strsignal(info.si_status));
	if (slot->spawn && slot->spawn->own_outcome.failure)
		log_error("cannot run %s: %s", slot->context->program,
			  strerror(slot->spawn->own_outcome.error));
	close_fd(&slot->pidfd);
	slot->pid = 0;
	slot->ending = true;
	loop_timer_stop(slot->context->loop, &slot->timer);
	clear_up(slot);
}

static void watch(struct slot *slot)
{
	loop_await_readable(slot->context->loop, &slot->dying, slot->pidfd, on_death, slot);
	loop_await_readable(slot->context->loop, &slot->hearing, slot->channel, on_heard, slot);
}

static struct slot *allocate(const struct slot_context *context, uint32_t number, uint32_t group)
{
	struct slot *slot = NEW(struct slot);

	slot->context = context;
	slot->number = number;
	slot->group = group;
	slot->channel = slot->pidfd = -1;
	slot->pause = FIRST_PAUSE;
	slot->berth = (struct berth){number, -1};
	if (context->cgroup)
		slot->cgroup = xasprintf("%s/%u/%u", context->cgroup, group, number);
	return slot;
}

/* Makes the channel, and puts the setup in it. Returns the supervisor's end. */
static int open_channel(struct slot *slot, Yh__Parcel__Setup setup, struct error *error)
{
	Yh__Parcel parcel = YH__PARCEL__INIT;
	int ends[2];

	if (socketpair(AF_UNIX, BERTH_SOCKET_TYPE, 0, ends) < 0)
		return FAIL_ERRNO(error, "cannot make a socket for a supervisor");
	AUTO_CLOSE int far_end = ends[1];

	slot->channel = ends[0];
	setup.cgroup = slot->cgroup;
	parcel.body_case = YH__PARCEL__BODY_SETUP;
	parcel.setup = &setup;
	int result = parcel_send(slot->channel, &parcel, slot->berth.listener);

	if (result < 0)
		return FAIL(error, -result, "cannot brief a supervisor: %s", strerror(-result));
	return take_fd(&far_end);
}

static char *job_cgroup(const struct slot *slot)
{
	return xasprintf("%s/%u", slot->context->cgroup, slot->group);
}

/* Returns the supervisor's leaf. */
static int create_cgroups(const struct slot *slot, bool is_new, struct error *error)
{
	if (!is_new)
		return cgroup_renew_step(slot->cgroup, error);
	AUTO_FREE char *job = job_cgroup(slot);

	return cgroup_create_job(job, slot->context->controllers, error)
		       ?: cgroup_create_step(slot->cgroup, error);
}

static void abandon_cgroups(const struct slot *slot)
{
	AUTO_FREE char *job = job_cgroup(slot);

	cgroup_remove(slot->cgroup);
	if (slot->group == slot->number)
		rmdir(job);
}

static int start_supervisor(struct slot *slot, const Yh__Parcel__Setup *setup, struct error *error)
{
	bool is_new = slot->berth.listener < 0;
	int result = is_new ? berth_listen(&slot->berth, error) : 0;
	AUTO_CLOSE int far_end = result ?: open_channel(slot, *setup, error);

	if (far_end < 0)
		return far_end;
	AUTO_CLOSE int leaf = slot->cgroup ? create_cgroups(slot, is_new, error) : -1;

	if (slot->cgroup && leaf < 0)
		return leaf;
	slot->programs[0] = slot->arguments[0] = (char *)slot->context->program;
	slot->arguments[1] = setup->node;
	slot->arguments[2] = xasprintf("%d", far_end);
	slot->spawn = NEW(struct spawn);
	*slot->spawn = (struct spawn){
		.programs = slot->programs,
		.arguments = slot->arguments,
		.environment = slot->context->environment,
		.directory = "/",
		.stdio = {-1, -1, -1},
		.kept = far_end,
		.cgroup = leaf,
	};
	slot->pid = spawn_start(slot->spawn);
	if (slot->pid < 0)
		return FAIL(error, -slot->pid, "cannot start a supervisor: %s",
			    strerror(-slot->pid));
	slot->pidfd = pidfd_open(slot->pid, 0);
	if (slot->pidfd >= 0)
		return 0;
	result = FAIL_ERRNO(error, "cannot watch a supervisor");
	kill(slot->pid, SIGKILL);
	waitpid(slot->pid, NULL, 0);
	return result;
}

int slot_create(const struct slot_context *context, struct berth berth, uint32_t group,
		const Yh__Parcel__Setup *setup, struct slot **created, struct error *error)
{
	struct slot *slot = allocate(context, berth.number, group);

	slot->berth = berth;
	int result = start_supervisor(slot, setup, error);

	if (result < 0) {
		if (slot->cgroup)
			abandon_cgroups(slot);
		berth_remove_files(&slot->berth);
		slot_destroy(slot);
		return result;
	}
	watch(slot);
	*created = slot;
	return 0;
}

struct slot *slot_recover(const struct slot_context *context, uint32_t number, uint32_t group,
			  pid_t pid)
{
	struct slot *slot = allocate(context, number, group);
	struct sockaddr_un address = berth_address(number);

	/* If the socket still listens after the pid was opened, the pid was still its own. */
	slot->pidfd = pid ? pidfd_open(pid, 0) : -1;
	slot->channel = socket(AF_UNIX, BERTH_SOCKET_TYPE, 0);
	if (slot->pidfd >= 0 &&
	    connect(slot->channel, (struct sockaddr *)&address, sizeof(address)) == 0) {
		slot->pid = pid;
		watch(slot);
		return slot;
	}
	close_fd(&slot->pidfd);
	close_fd(&slot->channel);
	slot->ending = true;
	loop_timer_start(context->loop, &slot->timer, 0, clear_up, slot);
	return slot;
}

void slot_destroy(struct slot *slot)
{
	if (!slot)
		return;
	hang_up(slot);
	loop_cancel(slot->context->loop, &slot->dying);
	loop_timer_stop(slot->context->loop, &slot->timer);
	close_fd(&slot->pidfd);
	close_fd(&slot->berth.listener);
	free(slot->cgroup);
	free(slot->memory_group);
	message_free(slot->script_end);
	free(slot->failure);
	strings_release(&slot->v1_groups);
	free(slot->arguments[2]);
	free(slot->spawn);
	free(slot);
}

int slot_hand_over(struct slot *slot, Yh__Parcel__Handover *handover, int socket)
{
	Yh__Parcel parcel = YH__PARCEL__INIT;

	handover->v1_groups = slot->v1_groups.items;
	handover->n_v1_groups = slot->v1_groups.count;
	MESSAGE_SET(handover, hides_devices, slot->hides_devices);
	handover->memory_group = slot->memory_group;
	MESSAGE_SET(handover, memory_limit, slot->step.memory_limit);
	parcel.body_case = YH__PARCEL__BODY_HANDOVER;
	parcel.handover = handover;
	return parcel_send(slot->channel, &parcel, socket);
}

int slot_signal(struct slot *slot, Yh__SignalOrder *signal)
{
	Yh__Parcel parcel = YH__PARCEL__INIT;

	parcel.body_case = YH__PARCEL__BODY_SIGNAL;
	parcel.signal = signal;
	return parcel_send(slot->channel, &parcel, -1);
}

static void on_deadline(void *owner)
{
	struct slot *slot = owner;

	if (slot->cgroup)
		kill_cgroup(slot);
	pidfd_send_signal(slot->pidfd, SIGKILL, NULL, 0);
}

/* If the supervisor cannot hear, the deadline sees to it. */
static void order_end(struct slot *slot, Yh__Parcel__BodyCase kind, int64_t deadline)
{
	Yh__Signal signal = YH__SIGNAL__INIT;
	Yh__Parcel parcel = YH__PARCEL__INIT;

	if (!slot->pid)
		return;
	slot->ending = true;
	parcel.body_case = kind;
	parcel.terminate = &signal; /* which is `kill` too */
	parcel_send(slot->channel, &parcel, -1);
	loop_timer_start(slot->context->loop, &slot->timer, deadline, on_deadline, slot);
}

void slot_end(struct slot *slot, int64_t deadline)
{
	if (!slot->ending)
		order_end(slot, YH__PARCEL__BODY_TERMINATE, deadline);
}

/* Without cgroups, only the supervisor can find its tasks once yhd has been restarted. */
void slot_kill(struct slot *slot)
{
	order_end(slot, YH__PARCEL__BODY_KILL, KILL_DEADLINE);
}
