/* Reads a memory cgroup's counters. */
#include "node/memory_group.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text/number.h"

static int open_either(const char *path, const char *on_v2, const char *on_v1)
{
	AUTO_CLOSE int group = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = group < 0 ? -1 : openat(group, on_v2, O_RDONLY | O_CLOEXEC);

	return group < 0 || fd >= 0 ? fd : openat(group, on_v1, O_RDONLY | O_CLOEXEC);
}

static uint64_t read_number_after(int fd, const char *label)
{
	char text[512] = "";
	uint64_t number = 0;
	const char *at = pread(fd, text, sizeof(text) - 1, 0) > 0 ? strstr(text, label) : NULL;

	if (at) {
		at += strlen(label);
		number_scan(&at, &number);
	}
	return number;
}

int memory_group_open_events(const char *path)
{
	return open_either(path, "memory.events", "memory.oom_control");
}

uint64_t memory_group_count_kills(int events)
{
	return read_number_after(events, "\noom_kill ");
}

int memory_group_open_peak(const char *path)
{
	return open_either(path, "memory.peak", "memory.max_usage_in_bytes");
}

uint64_t memory_group_read_peak(int peak)
{
	return read_number_after(peak, "");
}
