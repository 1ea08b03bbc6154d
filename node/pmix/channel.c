/* Blocking I/O with the supervisor, which also clears up after us. */
#include "node/pmix/channel.h"

#include <pthread.h>
#include <unistd.h>

#include "base/file.h"

#define READ_SIZE (64 * KIB)

static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
static int upward = -1;

void channel_open(void)
{
	upward = dup(STDOUT_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
}

void channel_send(const Yh__PmixNote *note)
{
	AUTO_BUFFER struct buffer frame = {0};

	frame_write(&frame, NULL, note, (struct bytes){0});
	pthread_mutex_lock(&sending);
	if (file_write_all(upward, buffer_bytes(&frame)) < 0)
		_exit(EXIT_FAILURE);
	pthread_mutex_unlock(&sending);
}

Yh__PmixNote *channel_receive(struct buffer *input)
{
	Yh__PmixNote *note;

	while (!(note = note_take(input))) {
		ssize_t got = read(STDIN_FILENO, buffer_reserve(input, READ_SIZE), READ_SIZE);

		if (got > 0)
			buffer_commit(input, got);
		else if (got == 0 || errno != EINTR)
			_exit(EXIT_SUCCESS);
	}
	return note;
}
