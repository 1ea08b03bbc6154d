/*
 * Reads the tasks' pipes while the tree has room. When it has none the pipes fill and the tasks
 * wait, so a slow reader costs neither memory nor output.
 */
#include "node/supervisor/stdio/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "node/supervisor/stdio/watchers.h"

/* A longer line goes in pieces, between which other tasks' lines may come. */
#define LINE_LIMIT (128 * KIB)
#define READ_SIZE (TREE_RECORD_SIZE - LINE_LIMIT)
#define USUAL_PIPE_SIZE (64 * KIB)
#define BUSY_PIPE_SIZE (256 * KIB)
/* How long an unfinished line waits for its end, when it may be a prompt. */
#define PROMPT_PAUSE (50 * MILLISECOND)

struct outlet {
	struct output *output;
	int fd, file;
	uint32_t task;
	Yh__StepTag tag;
	struct loop_op op;
	struct list_item open, stalled;
	struct buffer partial; /* the start of a line */
	bool mid_line;	       /* that was sent without its end */
	bool enlarged, failed;
};

struct output {
	const struct step *step;
	struct list open, stalled;
	bool whole_lines, finishing;
	int label_width;
	struct buffer scratch, labelled;
	struct loop_timer prompt;
	loop_callback *drained;
	void *owner;
};

static void emit(struct outlet *outlet, struct bytes bytes)
{
	const struct step *step = outlet->output->step;
	struct error text;

	if (outlet->file < 0) {
		tree_send(step->tree, outlet->tag, bytes);
		return;
	}
	int result = outlet->failed ? 0 : file_write_all(outlet->file, bytes);

	if (result < 0) {
		outlet->failed = true;
		error_set(&text, "cannot write its output file: %s", strerror(-result));
		step_abort(step, outlet->task, W_EXITCODE(EXIT_FAILURE, 0), text.text);
	}
}

static void send_labelled(struct outlet *outlet, struct bytes text)
{
	struct output *output = outlet->output;
	char label[16];
	size_t label_size = snprintf(label, sizeof(label), "%*u: ", output->label_width,
				     output->step->ranks[outlet->task]);
	uint8_t *record = buffer_reserve(&output->labelled, TREE_RECORD_SIZE + sizeof(label));
	size_t size = 0;

	for (const uint8_t *line = text.data, *end = line + text.size; line < end;) {
		const uint8_t *newline = memchr(line, '\n', end - line);
		size_t length = MIN((size_t)((newline ? newline + 1 : end) - line),
				    TREE_RECORD_SIZE - label_size);

		if (size + label_size + length > TREE_RECORD_SIZE) {
			emit(outlet, (struct bytes){record, size});
			size = 0;
		}
		if (!outlet->mid_line) {
			memcpy(record + size, label, sizeof(label));
			size += label_size;
		}
		memcpy(record + size, line, length);
		size += length;
		line += length;
		outlet->mid_line = line[-1] != '\n';
	}
	emit(outlet, (struct bytes){record, size});
}

static void send_text(struct outlet *outlet, struct bytes text)
{
	const struct step *step = outlet->output->step;

	if (text.size)
		watchers_show(step->watchers, step->ranks[outlet->task], outlet->tag, text);
	if (text.size && step->launch->label)
		send_labelled(outlet, text);
	else if (text.size)
		emit(outlet, text);
}

static void send_partial(struct outlet *outlet)
{
	send_text(outlet, buffer_bytes(&outlet->partial));
	buffer_clear(&outlet->partial);
}

static void on_prompt(void *owner)
{
	struct output *output = owner;

	LIST_FOR_EACH(struct outlet, outlet, &output->open, open) {
		if (loop_op_is_active(&outlet->op)) /* rather than stalled */
			send_partial(outlet);
	}
}

/* Sends the whole lines of `text`, and keeps the rest. */
static void pass_on(struct outlet *outlet, struct bytes text)
{
	struct output *output = outlet->output;
	const uint8_t *newline = memrchr(text.data, '\n', text.size);
	size_t ready = newline ? newline + 1 - text.data : 0;

	if (!output->whole_lines || text.size - ready >= LINE_LIMIT)
		ready = text.size;
	send_text(outlet, (struct bytes){text.data, ready});
	buffer_clear(&outlet->partial);
	buffer_append(&outlet->partial, text.data + ready, text.size - ready);
	if (ready < text.size && output->step->launch->prompts)
		loop_timer_start(output->step->loop, &output->prompt, PROMPT_PAUSE, on_prompt,
				 output);
}

static void discard(struct outlet *outlet)
{
	loop_cancel(outlet->output->step->loop, &outlet->op);
	list_remove(&outlet->output->open, &outlet->open);
	close_fd(&outlet->fd);
	close_fd(&outlet->file);
	buffer_release(&outlet->partial);
	free(outlet);
}

static void close_outlet(struct outlet *outlet)
{
	/* Or the next task's label would land in the middle of a line. */
	if (outlet->output->step->launch->label &&
	    (outlet->mid_line || buffer_size(&outlet->partial)))
		buffer_append_text(&outlet->partial, "\n");
	send_partial(outlet);
	discard(outlet);
}

/* Returns how much it read: 0 at the end, or -EAGAIN. */
static ssize_t read_once(struct outlet *outlet)
{
	size_t kept = buffer_size(&outlet->partial);
	uint8_t *text = buffer_reserve(&outlet->output->scratch, TREE_RECORD_SIZE);
	ssize_t got = read(outlet->fd, text + kept, READ_SIZE);

	if (got <= 0)
		return got < 0 && errno == EAGAIN ? -EAGAIN : 0;
	if (kept)
		memcpy(text, buffer_data(&outlet->partial), kept);
	pass_on(outlet, (struct bytes){text, kept + got});
	/* Only for a task that fills its pipe: users have a quota of pipe memory. */
	if ((size_t)got >= USUAL_PIPE_SIZE / 2 && !outlet->enlarged) {
		fcntl(outlet->fd, F_SETPIPE_SZ, BUSY_PIPE_SIZE);
		outlet->enlarged = true;
	}
	return got;
}

static void on_readable(void *owner, int result);

static void serve(struct outlet *outlet)
{
	struct output *output = outlet->output;
	const struct step *step = output->step;
	ssize_t got;

	do {
		if (!tree_has_room(step->tree)) {
			list_append(&output->stalled, &outlet->stalled);
			return;
		}
		got = read_once(outlet);
	} while (got > 0 && output->finishing);
	if (got == 0 || output->finishing)
		close_outlet(outlet);
	else
		loop_await_readable(step->loop, &outlet->op, outlet->fd, on_readable, outlet);
}

static void on_readable(void *owner, int result UNUSED)
{
	serve(owner);
}

void output_resume(struct output *output)
{
	while (!list_is_empty(&output->stalled) && tree_has_room(output->step->tree)) {
		struct outlet *outlet = LIST_FIRST_OF(&output->stalled, struct outlet, stalled);

		list_remove(&output->stalled, &outlet->stalled);
		serve(outlet);
	}
	if (output->finishing && list_is_empty(&output->open))
		output->drained(output->owner);
}

void output_finish(struct output *output)
{
	output->finishing = true;
	LIST_FOR_EACH(struct outlet, outlet, &output->open, open) {
		if (loop_op_is_active(&outlet->op)) {
			loop_cancel(output->step->loop, &outlet->op);
			list_append(&output->stalled, &outlet->stalled);
		}
	}
	output_resume(output);
}

void output_connect(struct output *output, uint32_t task, Yh__StepTag tag, int fd, int file)
{
	struct outlet *outlet = NEW(struct outlet);

	*outlet =
		(struct outlet){.output = output, .fd = fd, .file = file, .task = task, .tag = tag};
	fcntl(fd, F_SETFL, O_NONBLOCK);
	list_append(&output->open, &outlet->open);
	loop_await_readable(output->step->loop, &outlet->op, fd, on_readable, outlet);
}

struct output *output_create(const struct step *step, loop_callback *drained, void *owner)
{
	struct output *output = NEW(struct output);
	uint32_t total = runs_sum(&layout_plan(step->layout)->tasks);

	*output =
		(struct output){.step = step, .drained = drained, .owner = owner, .label_width = 1};
	output->whole_lines = !step->launch->unbuffered && !step->launch->terminal &&
			      (total > 1 || step->launch->label);
	for (uint32_t last = total - 1; last >= 10; last /= 10)
		output->label_width++;
	return output;
}

void output_destroy(struct output *output)
{
	if (!output)
		return;
	LIST_FOR_EACH(struct outlet, outlet, &output->open, open)
		discard(outlet);
	loop_timer_stop(output->step->loop, &output->prompt);
	buffer_release(&output->scratch);
	buffer_release(&output->labelled);
	free(output);
}
