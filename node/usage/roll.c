/* Reading and writing the roll. Each side writes only its own part of a line. */
#include "node/usage/roll.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define PEAKS_OFFSET offsetof(struct roll_line, sampled_rss)
enum { BLOCK_SIZE = 512 };

_Static_assert(sizeof(struct roll_line) == 104, "a further measure needs a file of its own");

int roll_create(const char *path)
{
	return path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
}

static uint64_t microseconds(struct timeval time)
{
	return time.tv_sec * SECOND + time.tv_usec;
}

void roll_add_reaped(struct roll_line *line, const struct rusage *usage)
{
	uint64_t *sum = line->reaped;

	sum[YH__MEASURE__MEASURE_CPU] +=
		microseconds(usage->ru_utime) + microseconds(usage->ru_stime);
	sum[YH__MEASURE__MEASURE_PEAK_RSS] =
		MAX(sum[YH__MEASURE__MEASURE_PEAK_RSS], usage->ru_maxrss * KIB);
	sum[YH__MEASURE__MEASURE_MAJOR_FAULTS] += usage->ru_majflt;
	sum[YH__MEASURE__MEASURE_MINOR_FAULTS] += usage->ru_minflt;
	sum[YH__MEASURE__MEASURE_READ] += usage->ru_inblock * BLOCK_SIZE;
	sum[YH__MEASURE__MEASURE_WRITTEN] += usage->ru_oublock * BLOCK_SIZE;
	sum[YH__MEASURE__MEASURE_SWITCHES] += usage->ru_nvcsw + usage->ru_nivcsw;
}

void roll_write_task(int roll, uint32_t index, const struct roll_line *line)
{
	file_write_at(roll, index * sizeof(*line),
		      (struct bytes){(const uint8_t *)line, PEAKS_OFFSET});
}

static bool is_blank(const struct roll_line *line)
{
	return !line->pid && !line->has_exited;
}

struct roll roll_read(const char *path)
{
	struct roll roll = {.fd = open(path, O_RDWR | O_CLOEXEC)};
	AUTO_BUFFER struct buffer contents = {0};

	if (roll.fd < 0 || file_read_all(roll.fd, SIZE_MAX, &contents) < 0 ||
	    !buffer_size(&contents))
		return roll;
	/* The last line may end before yhd's part. */
	roll.count = howmany(buffer_size(&contents), sizeof(*roll.lines));
	roll.lines = xcalloc(roll.count, sizeof(*roll.lines));
	memcpy(roll.lines, buffer_data(&contents), buffer_size(&contents));
	while (roll.count && is_blank(&roll.lines[roll.count - 1]))
		roll.count--;
	return roll;
}

/* Not by truncating, after which ext4 writes a file out as soon as it is closed. */
void roll_wipe(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
	off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	AUTO_FREE uint8_t *zeros = size > 0 ? xcalloc(size, 1) : NULL;

	if (size < 0 || (zeros && file_write_at(fd, 0, (struct bytes){zeros, size}) < 0))
		unlink(path);
}

void roll_write_peaks(const struct roll *roll, uint32_t index)
{
	const struct roll_line *line = &roll->lines[index];

	file_write_at(
		roll->fd, index * sizeof(*line) + PEAKS_OFFSET,
		(struct bytes){(const uint8_t *)line + PEAKS_OFFSET, sizeof(*line) - PEAKS_OFFSET});
}

void roll_release(struct roll *roll)
{
	close_fd(&roll->fd);
	free(roll->lines);
}

uint32_t roll_find(const struct roll *roll, pid_t pid)
{
	for (uint32_t index = 0; index < roll->count; index++) {
		if (roll->lines[index].pid == pid)
			return index;
	}
	return 0;
}

uint32_t roll_count_running(const struct roll *roll)
{
	uint32_t count = 0;

	for (uint32_t index = 0; index < roll->count; index++)
		count += !roll->lines[index].has_exited;
	return count;
}
