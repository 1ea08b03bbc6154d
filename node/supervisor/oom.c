/* The cgroup counts the kills. Only the kernel's log names them, and it is rate-limited. */
#include "node/supervisor/oom.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "node/memory_group.h"

/* v1 gives notice before it has chosen a victim. */
#define SECOND_LOOK (200 * MILLISECOND)
#define LONGEST_RECORD (8 * KIB)

struct oom {
	struct loop *loop;
	uint64_t limit;
	char *mark; /* how the log ends the name of our group */
	int events, peak, log;
	int notice, poller; /* v1's eventfd; and an epoll, since v2 signals by POLLPRI */
	struct loop_op op;
	struct loop_timer second_look;
	uint64_t told;
	void (*killed)(void *owner, const char *text);
	void *owner;
};

static void ask_for_notice(struct oom *oom, const char *group)
{
	AUTO_FREE char *control = xasprintf("%s/cgroup.event_control", group);

	oom->poller = epoll_create1(EPOLL_CLOEXEC);
	oom->notice = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	AUTO_FREE char *request = xasprintf("%d %d", oom->notice, oom->events);
	bool is_v1 = file_put(AT_FDCWD, control, request) == 0;
	struct epoll_event event = {.events = EPOLLET | (is_v1 ? EPOLLIN : EPOLLPRI)};

	epoll_ctl(oom->poller, EPOLL_CTL_ADD, is_v1 ? oom->notice : oom->events, &event);
}

/* NODE/JOB/STEP: the log's path may start elsewhere than ours, in another cgroup namespace. */
static char *mark_of(const char *group)
{
	const char *start = group + strlen(group);

	for (int slashes = 0; start > group && slashes < 3;)
		slashes += *--start == '/';
	return xstrdup(start);
}

struct oom *oom_create(struct loop *loop, const Yh__Parcel__Handover *handover)
{
	if (!handover->memory_group)
		return NULL;
	struct oom *oom = NEW(struct oom);

	oom->loop = loop;
	oom->limit = handover->memory_limit;
	oom->mark = mark_of(handover->memory_group);
	oom->events = memory_group_open_events(handover->memory_group);
	oom->peak = memory_group_open_peak(handover->memory_group);
	oom->log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	lseek(oom->log, 0, SEEK_END);
	ask_for_notice(oom, handover->memory_group);
	return oom;
}

void oom_destroy(struct oom *oom)
{
	if (!oom)
		return;
	loop_cancel(oom->loop, &oom->op);
	loop_timer_stop(oom->loop, &oom->second_look);
	close_fd(&oom->poller);
	close_fd(&oom->notice);
	close_fd(&oom->events);
	close_fd(&oom->peak);
	close_fd(&oom->log);
	free(oom->mark);
	free(oom);
}

/* "oom-kill:...,task_memcg=PATH,task=NAME,pid=PID,uid=UID" */
static char *read_victim(const struct oom *oom, char *record)
{
	char *group = strstr(record, ",task_memcg=");
	char *name = group ? strstr(group, ",task=") : NULL;
	char *pid = name ? strstr(name, ",pid=") : NULL;

	if (!pid)
		return NULL;
	*name = *pid = '\0';
	const char *ours = strstr(group, oom->mark);

	if (!ours || (ours[strlen(oom->mark)] && ours[strlen(oom->mark)] != '/'))
		return NULL;
	pid += strlen(",pid=");
	return xasprintf("%s (pid %.*s)", name + strlen(",task="), (int)strcspn(pid, ","), pid);
}

/* NULL if the log has no more of ours. */
static char *next_victim(const struct oom *oom)
{
	AUTO_FREE char *record = xmalloc(LONGEST_RECORD + 1);

	for (ssize_t size; (size = read(oom->log, record, LONGEST_RECORD)) > 0 || errno == EPIPE;) {
		record[MAX(size, 0)] = '\0';
		char *victim = read_victim(oom, record);

		if (victim)
			return victim;
		errno = 0;
	}
	return NULL;
}

static void tell(const struct oom *oom, const char *victim)
{
	AUTO_BUFFER struct buffer text = {0};

	buffer_printf(&text, "Out of memory: the kernel killed %s; the limit is %" PRIu64 " MB",
		      victim, oom->limit / MIB);
	if (oom->peak >= 0)
		buffer_printf(&text, ", and the step's peak was %" PRIu64 " MB",
			      (memory_group_read_peak(oom->peak) + MIB / 2) / MIB);
	oom->killed(oom->owner, buffer_text(&text));
}

void oom_check(struct oom *oom)
{
	uint64_t count = oom && oom->killed ? memory_group_count_kills(oom->events) : 0;

	while (count && oom->told < count) {
		AUTO_FREE char *victim = next_victim(oom);
		AUTO_FREE char *rest = count - oom->told == 1 ? xstrdup("a process")
							      : xasprintf("%" PRIu64 " processes",
									  count - oom->told);

		oom->told = victim ? oom->told + 1 : count;
		tell(oom, victim ?: rest);
	}
}

static void on_second_look(void *owner)
{
	oom_check(owner);
}

static void on_notice(void *owner, int result)
{
	struct oom *oom = owner;
	struct epoll_event event;

	if (result < 0)
		return;
	epoll_wait(oom->poller, &event, 1, 0);
	oom_check(oom);
	loop_timer_start(oom->loop, &oom->second_look, SECOND_LOOK, on_second_look, oom);
	loop_await_readable(oom->loop, &oom->op, oom->poller, on_notice, oom);
}

void oom_watch(struct oom *oom, void (*killed)(void *owner, const char *text), void *owner)
{
	if (!oom)
		return;
	oom->killed = killed;
	oom->owner = owner;
	if (oom->poller >= 0)
		loop_await_readable(oom->loop, &oom->op, oom->poller, on_notice, oom);
}
