/*
 * In SQLite's format each frame's checksum continues that of the frame before. A transaction
 * begins only when the last has been synced, so a commit frame that another continues was whole.
 */
#include "ctl/store/wal.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>

#include "base/file.h"

struct checksum {
	uint32_t first, second;
};

/* The numbers in these two are big-endian. */
struct log_head {
	uint32_t magic, version, page_size, sequence, salt[2];
	struct checksum sum;
};

struct frame_head {
	uint32_t page, pages_after_commit, salt[2];
	struct checksum sum;
};

enum { MAGIC = 0x377f0682, SUMS_BIG_ENDIAN = 1 };

static struct checksum swap(struct checksum sum)
{
	return (struct checksum){be32toh(sum.first), be32toh(sum.second)};
}

/* It takes and gives a checksum as that is stored. */
static struct checksum add_up(const struct log_head *log, struct checksum stored, const void *data,
			      size_t size)
{
	bool is_big = be32toh(log->magic) & SUMS_BIG_ENDIAN;
	struct checksum sum = swap(stored);
	uint32_t words[2];

	for (size_t at = 0; at + sizeof(words) <= size; at += sizeof(words)) {
		memcpy(words, (const uint8_t *)data + at, sizeof(words));
		sum.first += (is_big ? be32toh(words[0]) : le32toh(words[0])) + sum.second;
		sum.second += (is_big ? be32toh(words[1]) : le32toh(words[1])) + sum.first;
	}
	return swap(sum);
}

static bool are_equal(struct checksum a, struct checksum b)
{
	return a.first == b.first && a.second == b.second;
}

static bool hides_commit(int fd, const struct log_head *log)
{
	size_t page_size = be32toh(log->page_size), size = sizeof(struct frame_head) + page_size;
	struct frame_head last = {.sum = log->sum}, frame;
	AUTO_BUFFER struct buffer block = {0};
	bool is_broken = false;

	for (uint64_t at = sizeof(*log); file_read_at(fd, at, size, &block) >= 0; at += size) {
		memcpy(&frame, buffer_data(&block), sizeof(frame));
		struct checksum sum = add_up(log, last.sum, &frame, offsetof(typeof(frame), salt));

		sum = add_up(log, sum, buffer_data(&block) + sizeof(frame), page_size);
		bool continues = are_equal(sum, frame.sum) &&
				 memcmp(frame.salt, log->salt, sizeof(log->salt)) == 0;

		if (is_broken && continues && last.pages_after_commit)
			return true;
		is_broken |= !continues;
		last = frame;
	}
	return false;
}

int wal_check(const char *database, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s-wal", database);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_BUFFER struct buffer block = {0};
	struct log_head log;

	if (fd < 0 || file_read_at(fd, 0, sizeof(log), &block) < 0)
		return 0;
	memcpy(&log, buffer_data(&block), sizeof(log));
	struct checksum sum = add_up(&log, (struct checksum){0}, &log, offsetof(typeof(log), sum));

	if (!are_equal(sum, log.sum))
		return FAIL(error, EBADMSG, "its log, the file -wal, has a bad header");
	/* One that has been lengthened and never written is all zeros. */
	if ((be32toh(log.magic) & ~SUMS_BIG_ENDIAN) == MAGIC && hides_commit(fd, &log))
		return FAIL(error, EBADMSG, "its log, the file -wal, has a bad frame");
	return 0;
}
