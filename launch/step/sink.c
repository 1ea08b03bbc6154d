/* Output in batches: the loop fills one while the thread writes the other. */
#include "launch/step/sink.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/worker.h"
#include "base/log.h"

/* A larger pipe wakes its reader and us less often. */
#define USUAL_PIPE_SIZE (64 * KIB)
#define BUSY_PIPE_SIZE (512 * KIB)

struct piece {
	enum sink_stream stream;
	size_t size;
};

struct batch {
	struct buffer bytes;
	struct piece *pieces;
	size_t piece_count, piece_capacity;
	size_t records;
};

struct sink {
	struct loop *loop;
	const struct sink_handlers *handlers;
	void *owner;
	struct worker *worker;
	struct loop_chore chore;
	struct batch filling;
	int fds[SINK_STREAMS];
	bool busy, abandoned;
	bool reported[SINK_STREAMS];

	/* The thread's, while `busy`. */
	struct worker_task task;
	struct batch writing;
	bool enlarged;
	int errors[SINK_STREAMS];
};

static void write_batch(struct worker_task *task)
{
	struct sink *sink = CONTAINER_OF(task, struct sink, task);
	struct batch *batch = &sink->writing;

	for (size_t i = 0; i < batch->piece_count; i++) {
		struct piece piece = batch->pieces[i];

		if (piece.size > USUAL_PIPE_SIZE && !sink->enlarged) {
			fcntl(sink->fds[piece.stream], F_SETPIPE_SZ,
			      BUSY_PIPE_SIZE); /* if it is a pipe, and if we may */
			sink->enlarged = true;
		}
		if (!sink->errors[piece.stream])
			sink->errors[piece.stream] = file_write_all(
				sink->fds[piece.stream],
				(struct bytes){buffer_data(&batch->bytes), piece.size});
		buffer_consume(&batch->bytes, piece.size);
	}
	batch->piece_count = 0;
}

static void submit(void *owner)
{
	struct sink *sink = owner;
	struct batch empty = sink->writing;

	if (sink->busy || !sink->filling.piece_count)
		return;
	sink->writing = sink->filling;
	sink->filling = empty;
	sink->busy = true;
	worker_submit(sink->worker, &sink->task);
}

static void report_written(struct sink *sink, struct batch *batch)
{
	size_t records = batch->records;

	batch->records = 0;
	sink->handlers->written(sink->owner, records);
}

static void on_batch_written(struct worker_task *task)
{
	struct sink *sink = CONTAINER_OF(task, struct sink, task);

	sink->busy = false;
	for (int stream = SINK_OUTPUT; stream <= SINK_ERROR; stream++) {
		if (sink->errors[stream] && !sink->reported[stream])
			sink->handlers->broken(sink->owner, stream, sink->errors[stream]);
		sink->reported[stream] = sink->errors[stream];
	}
	report_written(sink, &sink->writing);
	submit(sink);
}

static void enqueue(struct sink *sink, enum sink_stream stream, struct bytes bytes)
{
	struct batch *batch = &sink->filling;

	if (!batch->piece_count || batch->pieces[batch->piece_count - 1].stream != stream) {
		RESERVE(batch->pieces, batch->piece_capacity, batch->piece_count + 1);
		batch->pieces[batch->piece_count++] = (struct piece){.stream = stream};
	}
	batch->pieces[batch->piece_count - 1].size += bytes.size;
	buffer_append(&batch->bytes, bytes.data, bytes.size);
	loop_defer(sink->loop, &sink->chore, submit, sink);
}

void sink_redirect(struct sink *sink, int output_fd, int error_fd)
{
	sink->fds[SINK_OUTPUT] = output_fd;
	sink->fds[SINK_ERROR] = error_fd;
}

void sink_write(struct sink *sink, enum sink_stream stream, struct bytes record)
{
	if (sink->abandoned) {
		sink->handlers->written(sink->owner, 1);
		return;
	}
	sink->filling.records++;
	enqueue(sink, stream, record);
}

/* A terminal is safe to write from the loop. Anything else may be the very pipe that is stuck. */
static void say(struct sink *sink, bool at_once, const char *label, const char *text)
{
	AUTO_BUFFER struct buffer line = {0};

	log_compose(&line, label, text);
	if ((at_once || sink->abandoned) && isatty(STDERR_FILENO))
		file_write_all(STDERR_FILENO, buffer_bytes(&line));
	else if (!sink->abandoned)
		enqueue(sink, SINK_OWN, buffer_bytes(&line));
}

void sink_say(struct sink *sink, const char *label, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		abort();
	va_end(arguments);
	say(sink, false, label, text);
}

void sink_answer(struct sink *sink, const char *text)
{
	say(sink, true, "", text);
}

void sink_abandon(struct sink *sink)
{
	sink->abandoned = true;
	sink->filling.piece_count = 0;
	sink->filling.records += sink->writing.records;
	sink->writing.records = 0;
	report_written(sink, &sink->filling);
}

bool sink_is_busy(const struct sink *sink)
{
	return !sink->abandoned && (sink->busy || sink->filling.piece_count);
}

struct sink *sink_create(struct loop *loop, const struct sink_handlers *handlers, void *owner)
{
	struct sink *sink = NEW(struct sink);

	sink->loop = loop;
	sink->fds[SINK_OWN] = STDERR_FILENO;
	sink->handlers = handlers;
	sink->owner = owner;
	sink->worker = worker_create(loop);
	sink->task = (struct worker_task){.work = write_batch, .done = on_batch_written};
	return sink;
}
