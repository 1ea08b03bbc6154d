/* lines COUNT: writes that many lines of 80 bytes, as fast as they are taken. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/helpers/count.h"

enum { LINE_SIZE = 80, BLOCK_LINES = 800 };

static void write_all(const char *data, size_t size)
{
	while (size) {
		ssize_t written = write(STDOUT_FILENO, data, size);

		if (written < 0)
			err(EXIT_FAILURE, "cannot write");
		data += written;
		size -= (size_t)written;
	}
}

int main(int argc, char **argv)
{
	static char block[BLOCK_LINES * LINE_SIZE];

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: lines COUNT");
	memset(block, 'x', sizeof(block));
	for (size_t end = LINE_SIZE; end <= sizeof(block); end += LINE_SIZE)
		block[end - 1] = '\n';
	for (long left = parse_count(argv[1]); left > 0; left -= BLOCK_LINES)
		write_all(block, (size_t)MIN(left, BLOCK_LINES) * LINE_SIZE);
	return EXIT_SUCCESS;
}
