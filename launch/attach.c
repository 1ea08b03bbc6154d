/* yhattach: the root of a second tree to a running step, which only brings its output. */
#include <endian.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "launch/permit.h"
#include "launch/step/directory.h"
#include "launch/step/sink.h"
#include "launch/transport.h"
#include "wire/message.h"

struct attachment {
	const struct attach_options *options;
	Yh__Transport transport;
	struct loop *loop;
	struct rpc_client *controller;
	struct permit permit;
	struct directory *directory;
	struct sink *sink;
	struct tree *tree;
	int label_width;
	bool is_over;
	int exit_code;
};

static void stop_when_done(struct attachment *self)
{
	if (self->is_over && !sink_is_busy(self->sink))
		loop_stop(self->loop);
}

static void add_labels(const struct attachment *self, uint32_t rank, struct bytes text,
		       struct buffer *shown)
{
	for (const uint8_t *line = text.data, *end = line + text.size; line < end;) {
		const uint8_t *newline = memchr(line, '\n', end - line);
		size_t length = (newline ? newline : end) - line;

		buffer_printf(shown, "%*u: ", self->label_width, rank);
		buffer_append(shown, line, length);
		buffer_append_text(shown, "\n");
		line += length + (newline != NULL);
	}
}

static void on_record(void *owner, uint32_t tag, struct bytes bytes)
{
	struct attachment *self = owner;
	bool is_output = tag == YH__STEP_TAG__TAG_STDOUT;
	int64_t only = is_output ? self->options->output_task : self->options->error_task;
	AUTO_BUFFER struct buffer labelled = {0};
	struct bytes text = {0};
	uint32_t rank = 0;

	if (bytes.size > sizeof(rank)) {
		memcpy(&rank, bytes.data, sizeof(rank));
		rank = be32toh(rank);
		if (only < 0 || only == rank)
			text = (struct bytes){bytes.data + sizeof(rank), bytes.size - sizeof(rank)};
	}
	if (self->options->label && text.size) {
		add_labels(self, rank, text, &labelled);
		text = buffer_bytes(&labelled);
	}
	sink_write(self->sink, is_output ? SINK_OUTPUT : SINK_ERROR, text);
}

static void tell_of_nodes(struct attachment *self, const struct tree_fact *fact, const char *what)
{
	AUTO_FREE char *names = tree_format_nodes(self->tree, &fact->members);

	sink_say(self->sink, "warning: ", "%s: %s%s", names, what, (const char *)fact->key.data);
}

static void on_gathered(void *owner, const struct tree_gather *gather)
{
	struct attachment *self = owner;
	const struct tree_gather *lost = tree_gather(self->tree, TREE_LOST);

	if (gather->id == YH__STEP_GATHER__GATHER_SKIPPED && gather->fact_count)
		tell_of_nodes(self, gather->facts,
			      "some output came faster than it was read, and is left out");
	if (gather->id != YH__STEP_GATHER__GATHER_EXITED || !gather->complete || self->is_over)
		return;
	for (size_t i = 0; lost && i < lost->fact_count; i++) {
		tell_of_nodes(self, &lost->facts[i], "could not be followed to the end: ");
		self->exit_code = EXIT_FAILURE;
	}
	self->is_over = true;
	stop_when_done(self);
}

static void on_written(void *owner, size_t records)
{
	struct attachment *self = owner;

	tree_consume(self->tree, records);
	stop_when_done(self);
}

static void on_broken(void *owner, enum sink_stream stream UNUSED, int error)
{
	struct attachment *self = owner;

	if (error != -EPIPE)
		log_error("cannot write the output: %s", strerror(-error));
	self->exit_code = error == -EPIPE ? 128 + SIGPIPE : EXIT_FAILURE;
	loop_stop(self->loop);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	struct attachment *self = owner;

	return directory_dial(self->directory, node, stream);
}

static int obtain_credential(struct attachment *self, struct error *error)
{
	Yh__Attach body = YH__ATTACH__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.job = self->options->job;
	body.step = self->options->step;
	request.body_case = YH__REQUEST__BODY_ATTACH;
	request.attach = &body;
	self->controller = rpc_client_create(self->loop, &self->options->controller);
	return permit_obtain(&self->permit, self->controller, &request, error);
}

static void follow(struct attachment *self)
{
	static const struct sink_handlers sink_handlers = {.written = on_written,
							   .broken = on_broken};
	static const struct tree_handlers handlers = {
		.dial = dial, .record = on_record, .gathered = on_gathered};
	const Yh__Granted__Step *step = self->permit.granted->step;
	const Yh__Credential *credential = self->permit.credential;
	const struct conf *conf = self->options->conf;
	struct runs tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);
	struct tree_setup setup = permit_setup(step, self->loop, &handlers, self);
	int64_t patience = conf->message_timeout * SECOND;

	self->label_width = snprintf(NULL, 0, "%u", runs_sum(&tasks) - 1);
	self->directory = directory_create(self->loop, self->controller, step->children);
	self->sink = sink_create(self->loop, &sink_handlers, self);
	sink_redirect(self->sink, STDOUT_FILENO, STDERR_FILENO);
	self->tree = tree_create_root(&setup, &(struct tree_plan){
						      .nodes = credential->nodes,
						      .shape = step->shape,
						      .patience = patience,
						      .transport = self->transport,
					      });
	tree_set_patience(self->tree, tree_long_patience(patience, conf->node_timeout * SECOND));
	tree_expect(self->tree, YH__STEP_GATHER__GATHER_EXITED);
	loop_run(self->loop);
}

/* As in yhrun, the process's exit takes it all apart. Signals end only this command. */
int launch_attach(const struct attach_options *options)
{
	static struct attachment self;
	struct error error;

	self.options = options;
	if (transport_choose(options->conf, &self.transport, &error) < 0 ||
	    loop_create(&self.loop, &error) < 0 || obtain_credential(&self, &error) < 0) {
		log_error("cannot attach to step %u.%u: %s", options->job, options->step,
			  error.text);
		return EXIT_FAILURE;
	}
	follow(&self);
	return self.exit_code;
}
