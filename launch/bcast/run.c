/* yhbcast from start to exit: the root of a tree whose members only receive files. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "launch/bcast/offer.h"
#include "launch/bcast/progress.h"
#include "launch/permit.h"
#include "launch/transport.h"

/* How long the nodes get to say that they have cleared up, once the user has interrupted. */
#define ABORT_PAUSE (3 * SECOND)
/* A credential is good for a short time only, and hashing may outlast that. */
#define FRESHNESS (500 * MILLISECOND)

struct broadcast {
	const struct broadcast_options *options;
	struct loop *loop;
	struct rpc_client *controller;
	Yh__Transport transport;
	struct permit permit;
	struct rangeset suspects;
	struct cargo cargo;
	Yh__Offer *offer;
	struct directory *directory;
	struct sender *sender;
	struct signals *signals;
	struct progress progress;
	struct loop_timer leaving;
	int interruption; /* a signal */
};

static void stop(void *owner)
{
	struct broadcast *self = owner;

	loop_stop(self->loop);
}

static void on_signal(void *owner, int number)
{
	struct broadcast *self = owner;

	sender_abort(self->sender, "interrupted: nodes that were not done have kept nothing");
	loop_timer_start(self->loop, &self->leaving, self->interruption ? 0 : ABORT_PAUSE, stop,
			 self);
	self->interruption = number;
}

static void on_room(void *owner)
{
	struct broadcast *self = owner;

	sender_review(self->sender);
}

static void on_gathered(void *owner, const struct tree_gather *gather UNUSED)
{
	on_room(owner);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	struct broadcast *self = owner;

	return directory_dial(self->directory, node, stream);
}

static int obtain_permit(struct broadcast *self, struct error *error)
{
	Yh__Broadcast body = YH__BROADCAST__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.job = self->options->job;
	body.has_step = self->options->has_step;
	body.step = self->options->step;
	MESSAGE_SET(&body, has_aes, seal_has_cipher(YH__CIPHER__CIPHER_AES256_GCM));
	request.body_case = YH__REQUEST__BODY_BROADCAST;
	request.broadcast = &body;
	int result = permit_obtain(&self->permit, self->controller, &request, error);

	if (result < 0)
		error_prefix(error, "cannot send to job %u", body.job);
	return result;
}

static int prepare(struct broadcast *self, struct error *error)
{
	int result = transport_choose(self->options->conf, &self->transport, error);

	if (result < 0 || (result = loop_create(&self->loop, error)) < 0)
		return result;
	self->controller = rpc_client_create(self->loop, &self->options->controller);
	result = obtain_permit(self, error);
	int64_t obtained = loop_now(self->loop);

	if (result == 0)
		result = offer_prepare(&self->options->files, &self->cargo, &self->offer, error);
	if (result == 0 && loop_now(self->loop) - obtained > FRESHNESS)
		result = obtain_permit(self, error);
	return result;
}

static void start_sending(struct broadcast *self)
{
	static const struct tree_handlers handlers = {
		.dial = dial, .room = on_room, .gathered = on_gathered};
	const Yh__Granted__Step *step = self->permit.granted->step;
	AUTO_BUFFER struct buffer payload = {0};

	message_pack(self->offer, &payload);
	rangeset_view(&self->suspects, step->suspects, step->n_suspects, step->shape->size);
	self->directory = directory_create(self->loop, self->controller, step->children);
	struct strands_context way = {
		.setup = permit_setup(step, self->loop, &handlers, self),
		.plan = {.nodes = self->permit.credential->nodes,
			 .shape = step->shape,
			 .patience = self->options->timeout * SECOND,
			 .transport = self->transport,
			 .payload = buffer_bytes(&payload)},
		.suspects = &self->suspects,
		.directory = self->directory,
	};

	way.tree = tree_create_root(&way.setup, &way.plan);
	self->sender = sender_create(&(struct sender_context){
		.way = way,
		.options = &self->options->files,
		.cargo = &self->cargo,
		.done = stop,
		.owner = self,
	});
}

static int report(const struct broadcast *self, int64_t elapsed)
{
	struct sender_progress progress = sender_progress(self->sender);
	AUTO_STRINGS struct strings failures = {0};

	sender_explain(self->sender, &failures);
	for (size_t i = 0; i < failures.count; i++)
		log_error("%s", failures.items[i]);
	if (!failures.count)
		log_verbose("%s is on %s after %.3f s; %" PRIu64 " bytes were sent for %" PRIu64,
			    self->options->files.source, self->permit.credential->nodes,
			    (double)elapsed / SECOND, progress.sent, progress.wanted);
	if (self->interruption)
		return 128 + self->interruption;
	return failures.count ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* As in yhrun, the process's exit takes it all apart. */
int launch_broadcast(const struct broadcast_options *options)
{
	static struct broadcast self;
	int64_t began = clock_monotonic();
	struct error error;

	self.options = options;
	if (prepare(&self, &error) < 0) {
		log_error("%s", error.text);
		return EXIT_FAILURE;
	}
	self.signals =
		signals_create(self.loop, (const int[]){SIGINT, SIGTERM, 0}, on_signal, &self);
	start_sending(&self);
	if (options->shows_progress)
		progress_start(&self.progress, self.loop, self.sender);
	loop_run(self.loop);
	progress_stop(&self.progress);
	return report(&self, clock_monotonic() - began);
}
