/*
 * A process's CPU time, faults and I/O include those of the children that it has reaped. Their
 * peaks and context switches show only in wait4's figures, once the task itself has exited.
 */
#include "node/usage/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

/* Of /proc/PID/stat, as proc(5) numbers them. */
enum stat_field {
	STAT_PARENT = 4,
	STAT_SESSION = 6,
	STAT_MINOR_FAULTS = 10, /* each of these counts is followed by that of the reaped */
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME,
	STAT_REAPED_USER_TIME,
	STAT_REAPED_SYSTEM_TIME,
	STAT_FIELDS,
};

enum { PATH_SIZE = 64 };
#define NO_TASK UINT32_MAX

struct visit {
	pid_t pid;
	uint32_t task; /* its parent's */
};

/* A queue in place of recursion: the user decides how deep the tree of processes is. */
struct walk {
	struct visit *visits;
	size_t count, capacity;
	struct buffer text;
};

uint64_t proc_number(const char *text, const char *key)
{
	for (const char *found = text; (found = strstr(found, key)); found++) {
		if (found == text || found[-1] == '\n')
			return strtoull(found + strlen(key), NULL, 10);
	}
	return 0;
}

/* Empty if the process has gone. It lasts until the next is read. */
static const char *read_file(struct walk *walk, pid_t pid, const char *name)
{
	char path[2 * PATH_SIZE];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	buffer_clear(&walk->text);
	file_read(AT_FDCWD, path, SIZE_MAX, &walk->text);
	return buffer_text(&walk->text);
}

static bool read_stat(struct walk *walk, pid_t pid, uint64_t fields[STAT_FIELDS])
{
	char *rest = strrchr(read_file(walk, pid, "stat"), ')'); /* the name may hold anything */

	if (!rest || strlen(rest) < strlen(") S"))
		return false;
	rest += strlen(") S");
	for (int field = STAT_PARENT; field < STAT_FIELDS; field++)
		fields[field] = strtoull(rest, &rest, 10);
	return true;
}

static void add_stat(uint64_t *values, const uint64_t *fields)
{
	uint64_t ticks = fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME] +
			 fields[STAT_REAPED_USER_TIME] + fields[STAT_REAPED_SYSTEM_TIME];

	values[YH__MEASURE__MEASURE_CPU] += ticks * SECOND / sysconf(_SC_CLK_TCK);
	values[YH__MEASURE__MEASURE_MINOR_FAULTS] +=
		fields[STAT_MINOR_FAULTS] + fields[STAT_MINOR_FAULTS + 1];
	values[YH__MEASURE__MEASURE_MAJOR_FAULTS] +=
		fields[STAT_MAJOR_FAULTS] + fields[STAT_MAJOR_FAULTS + 1];
}

static void add_status(struct task_sample *sample, const char *status)
{
	uint64_t *values = sample->values;
	uint64_t peak_rss = proc_number(status, "VmHWM:") * KIB;
	uint64_t peak_vm = proc_number(status, "VmPeak:") * KIB;

	sample->vm += proc_number(status, "VmSize:") * KIB;
	values[YH__MEASURE__MEASURE_RSS] += proc_number(status, "VmRSS:") * KIB;
	values[YH__MEASURE__MEASURE_PEAK_RSS] =
		MAX(values[YH__MEASURE__MEASURE_PEAK_RSS], peak_rss);
	values[YH__MEASURE__MEASURE_PEAK_VM] = MAX(values[YH__MEASURE__MEASURE_PEAK_VM], peak_vm);
	values[YH__MEASURE__MEASURE_SWITCHES] += proc_number(status, "voluntary_ctxt_switches:") +
						 proc_number(status, "nonvoluntary_ctxt_switches:");
}

static void add_io(uint64_t *values, const char *io)
{
	values[YH__MEASURE__MEASURE_READ] += proc_number(io, "read_bytes:");
	values[YH__MEASURE__MEASURE_WRITTEN] += proc_number(io, "write_bytes:");
}

static void queue_pids(struct walk *walk, char *list, uint32_t task)
{
	for (pid_t pid; (pid = (pid_t)strtol(list, &list, 10)) > 0;) {
		RESERVE(walk->visits, walk->capacity, walk->count + 1);
		walk->visits[walk->count++] = (struct visit){pid, task};
	}
}

/* Each thread has children of its own. */
static void queue_children(struct walk *walk, struct visit parent)
{
	char path[PATH_SIZE];

	snprintf(path, sizeof(path), "/proc/%d/task", parent.pid);
	DIR *threads = opendir(path);

	if (!threads)
		return;
	for (const struct dirent *thread; (thread = readdir(threads));) {
		if (thread->d_name[0] == '.')
			continue;
		snprintf(path, sizeof(path), "task/%.16s/children", thread->d_name);
		queue_pids(walk, (char *)read_file(walk, parent.pid, path), parent.task);
	}
	closedir(threads);
}

/* Once its first thread has exited, a process's memory shows only under the others. */
static const char *read_status(struct walk *walk, pid_t pid)
{
	const char *status = read_file(walk, pid, "status");
	char path[PATH_SIZE];

	if (proc_number(status, "VmSize:") || proc_number(status, "Threads:") < 2)
		return status;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	DIR *threads = opendir(path);

	if (!threads)
		return status;
	for (const struct dirent *thread;
	     !proc_number(status, "VmSize:") && (thread = readdir(threads));) {
		if (thread->d_name[0] == '.')
			continue;
		snprintf(path, sizeof(path), "task/%.16s/status", thread->d_name);
		status = read_file(walk, pid, path);
	}
	closedir(threads);
	return status;
}

void proc_sample(pid_t supervisor, const struct roll *roll, struct task_sample *samples)
{
	struct walk walk = {0};

	queue_children(&walk, (struct visit){supervisor, NO_TASK});
	for (size_t i = 0; i < walk.count; i++) {
		struct visit visit = walk.visits[i];
		uint64_t fields[STAT_FIELDS];

		if (!read_stat(&walk, visit.pid, fields))
			continue;
		/* A task leads a session, which its orphans are still in when they come to us. */
		if (visit.task == NO_TASK)
			visit.task = roll_find(roll, (pid_t)fields[STAT_SESSION]);
		add_stat(samples[visit.task].values, fields);
		add_status(&samples[visit.task], read_status(&walk, visit.pid));
		add_io(samples[visit.task].values, read_file(&walk, visit.pid, "io"));
		queue_children(&walk, visit);
	}
	free(walk.visits);
	buffer_release(&walk.text);
}

uint32_t *proc_list(pid_t supervisor, size_t *count)
{
	struct walk walk = {0};

	queue_children(&walk, (struct visit){supervisor, NO_TASK});
	for (size_t i = 0; i < walk.count; i++)
		queue_children(&walk, walk.visits[i]);
	uint32_t *pids = xcalloc(walk.count, sizeof(*pids));

	for (*count = 0; *count < walk.count; ++*count)
		pids[*count] = walk.visits[*count].pid;
	free(walk.visits);
	buffer_release(&walk.text);
	return pids;
}
