/* Reads stdin into the tree's bulk lane. */
#include "launch/step/source.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "wire/proto/step.pb-c.h"

#define READ_SIZE (128 * KIB)
/* Between attempts to read a terminal from the background. */
#define BACKGROUND_PAUSE (500 * MILLISECOND)

struct source {
	struct loop *loop;
	struct tree *tree;
	struct loop_op op;
	struct loop_timer pause;
	struct buffer scratch;
	bool ended;
};

bool source_is_wanted(void)
{
	struct stat status;

	return fstat(STDIN_FILENO, &status) == 0 &&
	       !(S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3));
}

static void resume(void *owner)
{
	source_resume(owner);
}

static void on_readable(void *owner, int result UNUSED)
{
	struct source *source = owner;
	uint8_t *data = buffer_reserve(&source->scratch, READ_SIZE);
	ssize_t got = read(STDIN_FILENO, data, READ_SIZE);
	int error = got < 0 ? errno : 0;

	if (error == EIO && tcgetpgrp(STDIN_FILENO) > 0) {
		loop_timer_start(source->loop, &source->pause, BACKGROUND_PAUSE, resume, source);
		return;
	}
	if (error != EAGAIN) {
		errno = error;
		if (error && error != EBADF) /* which is how nohup leaves it */
			log_error("cannot read the standard input: %m");
		source->ended = got <= 0;
		tree_broadcast(source->tree, TREE_BULK, YH__STEP_TAG__TAG_STDIN,
			       (struct bytes){data, MAX(got, 0)});
	}
	source_resume(source);
}

void source_resume(struct source *source)
{
	if (!source->ended && !loop_op_is_active(&source->op) && tree_has_room(source->tree))
		loop_await_readable(source->loop, &source->op, STDIN_FILENO, on_readable, source);
}

struct source *source_create(struct loop *loop, struct tree *tree)
{
	struct source *source = NEW(struct source);

	source->loop = loop;
	source->tree = tree;
	/* In the background, a read of the terminal then fails rather than stopping us. */
	signals_block(SIGTTIN);
	source_resume(source);
	return source;
}

void source_destroy(struct source *source)
{
	if (!source)
		return;
	loop_cancel(source->loop, &source->op);
	loop_timer_stop(source->loop, &source->pause);
	buffer_release(&source->scratch);
	free(source);
}
