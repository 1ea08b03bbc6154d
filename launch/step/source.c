/* Reads stdin into the tree's bulk lane. */
#include "launch/step/source.h"

#include <string.h>
#include <unistd.h>

#include "base/io/worker.h"
#include "base/log.h"
#include "wire/proto/step.pb-c.h"

#define READ_SIZE (128 * KIB)
/* Between attempts to read a terminal from the background. */
#define BACKGROUND_PAUSE (500 * MILLISECOND)

struct source {
	struct loop *loop;
	struct tree *tree;
	int fd;
	struct loop_op op;
	struct loop_timer pause;
	bool reading, ended;

	/* Another process may take the bytes that woke us, and then the read blocks. */
	struct worker *worker;
	struct worker_task task;
	struct buffer scratch;
	ssize_t got; /* or a negative errno */
};

static void resume(void *owner)
{
	source_resume(owner);
}

static void read_some(struct worker_task *task)
{
	struct source *source = CONTAINER_OF(task, struct source, task);

	source->got = read(source->fd, buffer_reserve(&source->scratch, READ_SIZE), READ_SIZE);
	if (source->got < 0)
		source->got = -errno;
}

static void on_read(struct worker_task *task)
{
	struct source *source = CONTAINER_OF(task, struct source, task);
	ssize_t got = source->got;

	source->reading = false;
	if (source->ended)
		return;
	/* The worker blocks SIGTTIN, so in the background this fails rather than stopping us. */
	if (got == -EIO && tcgetpgrp(source->fd) > 0) {
		loop_timer_start(source->loop, &source->pause, BACKGROUND_PAUSE, resume, source);
		return;
	}
	if (got != -EAGAIN) {
		if (got < 0 && got != -EBADF) /* which is how nohup leaves it */
			log_error("cannot read the standard input: %s", strerror((int)-got));
		source->ended = got <= 0;
		tree_broadcast(source->tree, TREE_BULK, YH__STEP_TAG__TAG_STDIN,
			       (struct bytes){buffer_data(&source->scratch), MAX(got, 0)});
	}
	source_resume(source);
}

static void on_readable(void *owner, int result UNUSED)
{
	struct source *source = owner;

	source->reading = true;
	worker_submit(source->worker, &source->task);
}

void source_resume(struct source *source)
{
	if (!source->ended && !source->reading && !loop_op_is_active(&source->op) &&
	    tree_has_room(source->tree))
		loop_await_readable(source->loop, &source->op, source->fd, on_readable, source);
}

struct source *source_create(struct loop *loop, struct tree *tree, int fd)
{
	struct source *source = NEW(struct source);

	source->loop = loop;
	source->tree = tree;
	source->fd = fd;
	source->worker = worker_create(loop);
	source->task = (struct worker_task){.work = read_some, .done = on_read};
	source_resume(source);
	return source;
}

void source_stop(struct source *source)
{
	source->ended = true;
	loop_cancel(source->loop, &source->op);
}
