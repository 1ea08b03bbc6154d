/* Joins the trees on one side to the intake on the other. A node that has failed still forwards. */
#include "node/supervisor/bcast/receiver.h"

#include "fanout/tcp.h"
#include "node/supervisor/bcast/intake.h"
#include "wire/fast_gcm.h"
#include "wire/message.h"

/* Between slices of work on the files, the loop serves the tree. */
#define SLICE (20 * MILLISECOND)
enum { MOST_STRANDS = 2 };

enum receiver_phase { PREPARING, RECEIVING, INSTALLING, INSTALLED, GIVEN_UP };

struct strand {
	struct receiver *receiver;
	struct tree *tree;
	bool has_ended;
};

struct receiver {
	struct receiver_context context;
	enum receiver_phase phase;
	bool is_committed;
	struct intake *intake;
	struct loop_timer slicing;
	struct strand strands[MOST_STRANDS];
};

static void say(const struct receiver *receiver, uint32_t gather, enum tree_pace pace,
		struct bytes key)
{
	struct tree *tree = receiver->context.tree;

	if (key.size)
		tree_contribute_one(tree, gather, pace, key, tree_own_node(tree));
	tree_finish(tree, gather, pace);
}

static void discard(struct receiver *receiver)
{
	receiver->phase = GIVEN_UP;
	loop_timer_stop(receiver->context.setup.loop, &receiver->slicing);
	intake_destroy(TAKE(receiver->intake));
}

static void fail(struct receiver *receiver, const char *why)
{
	discard(receiver);
	say(receiver, YH__BCAST_GATHER__GATHER_STORED, why ? TREE_URGENT : TREE_PROMPT,
	    (struct bytes){(const uint8_t *)why, why ? strlen(why) : 0});
	say(receiver, YH__BCAST_GATHER__GATHER_WANTED, TREE_PROMPT, (struct bytes){0});
}

void receiver_give_up(struct receiver *receiver, const char *why)
{
	if (receiver->phase < INSTALLING)
		fail(receiver, why);
}

static void tell_wants(struct receiver *receiver)
{
	AUTO_BUFFER struct buffer packed = {0};
	Yh__Want want = YH__WANT__INIT;

	receiver->phase = RECEIVING;
	want.entries = rangeset_words(intake_wants(receiver->intake), &want.n_entries);
	message_pack(&want, &packed);
	say(receiver, YH__BCAST_GATHER__GATHER_WANTED, TREE_PROMPT, buffer_bytes(&packed));
}

static void tell_installed(struct receiver *receiver)
{
	receiver->phase = INSTALLED;
	say(receiver, YH__BCAST_GATHER__GATHER_STORED, TREE_PROMPT, (struct bytes){0});
}

static void work(void *owner)
{
	struct receiver *receiver = owner;
	struct loop *loop = receiver->context.setup.loop;
	bool is_preparing = receiver->phase == PREPARING;
	int64_t deadline = loop_now(loop) + SLICE;
	struct error error;
	int result;

	do
		result = (is_preparing ? intake_prepare : intake_install)(receiver->intake, &error);
	while (result > 0 && loop_now(loop) < deadline);
	if (result > 0)
		loop_timer_start(loop, &receiver->slicing, 0, work, receiver);
	else if (result < 0)
		fail(receiver, error.text);
	else
		(is_preparing ? tell_wants : tell_installed)(receiver);
}

/* The commit may overtake the chunks. */
static void install_when_due(struct receiver *receiver)
{
	if (receiver->phase != RECEIVING || !receiver->is_committed ||
	    intake_wants(receiver->intake)->count)
		return;
	receiver->phase = INSTALLING;
	work(receiver);
}

/* Half of an installation would be worse than the whole. */
static void wind_up(struct receiver *receiver)
{
	while (receiver->phase == INSTALLING && intake_install(receiver->intake, NULL) > 0)
		continue;
	discard(receiver);
}

static void begin(void *owner)
{
	struct receiver *receiver = owner;
	const struct receiver_context *context = &receiver->context;
	struct pattern_facts facts = {
		.job = context->credential->id->job,
		.step = context->credential->id->step,
		.node_name = context->node->node,
		.user = context->credential->identity->user,
	};
	struct error error;

	receiver->intake = intake_create(context->offer, context->node, context->start != NULL);
	if (intake_begin(receiver->intake, &facts, &error) < 0)
		receiver_give_up(receiver, error.text);
	else
		work(receiver);
}

static void take_chunk(struct receiver *receiver, struct tree *tree, struct bytes record)
{
	struct chunk chunk;
	struct error error;

	tree_consume(tree, 1);
	if (receiver->phase != RECEIVING)
		return;
	if (chunk_read(record, &chunk) < 0)
		receiver_give_up(receiver, "a chunk is malformed");
	else if (intake_write(receiver->intake, &chunk, &error) < 0)
		receiver_give_up(receiver, error.text);
	install_when_due(receiver);
}

void receiver_take(struct receiver *receiver, uint32_t tag, struct bytes bytes)
{
	if (tag == YH__BCAST_TAG__TAG_CHUNK) {
		take_chunk(receiver, receiver->context.tree, bytes);
	} else if (tag == YH__BCAST_TAG__TAG_COMMIT) {
		receiver->is_committed = true;
		install_when_due(receiver);
	} else if (tag == YH__BCAST_TAG__TAG_ABORT) {
		receiver_give_up(receiver, NULL);
	} else if (tag == YH__BCAST_TAG__TAG_START) {
		if (receiver->phase == INSTALLED && receiver->context.start)
			receiver->context.start(receiver->context.owner,
						intake_path(receiver->intake));
	} else if (tag == YH__BCAST_TAG__TAG_WITHDRAW) {
		wind_up(receiver);
		say(receiver, YH__BCAST_GATHER__GATHER_WITHDRAWN, TREE_PROMPT, (struct bytes){0});
	}
}

static void on_strand_record(void *owner, uint32_t tag UNUSED, struct bytes bytes)
{
	struct strand *strand = owner;

	take_chunk(strand->receiver, strand->tree, bytes);
}

static void on_strand_started(void *owner, struct bytes payload UNUSED)
{
	const Yh__Offer *offer = ((struct strand *)owner)->receiver->context.offer;

	if (offer && offer->n_entries)
		fast_gcm_expect(offer->entries[0]->size);
}

/* The root hears of this from the parent that has lost us, who knows the cause. */
static void on_strand_ended(void *owner)
{
	struct strand *strand = owner;
	struct receiver *receiver = strand->receiver;

	strand->has_ended = true;
	tree_destroy(TAKE(strand->tree));
	if (receiver->phase == RECEIVING && intake_wants(receiver->intake)->count)
		discard(receiver);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	const struct receiver_context *context = &((struct strand *)owner)->receiver->context;

	return tcp_dial(context->setup.loop, context->addresses, node, stream);
}

void receiver_join(struct receiver *receiver, const Yh__Opening *opening, struct stream *parent)
{
	static const struct tree_handlers handlers = {
		.dial = dial,
		.record = on_strand_record,
		.started = on_strand_started,
		.ended = on_strand_ended,
	};
	struct strand *strand = &receiver->strands[(opening->strand - 1) % MOST_STRANDS];
	struct tree_setup setup = receiver->context.setup;

	setup.handlers = &handlers;
	setup.owner = strand;
	strand->receiver = receiver;
	if (strand->has_ended)
		stream_close(parent);
	else if (strand->tree)
		tree_offer_parent(strand->tree, opening, parent);
	else
		strand->tree = tree_create_member(&setup, opening, parent,
						  receiver->context.node->patience);
}

struct receiver *receiver_create(const struct receiver_context *context)
{
	struct receiver *receiver = NEW(struct receiver);

	receiver->context = *context;
	if (!context->offer || !context->offer->n_entries)
		receiver_give_up(receiver, "the offer is malformed");
	return receiver;
}

/* It begins after a round of I/O, so the offer is forwarded first. */
void receiver_start(struct receiver *receiver)
{
	if (receiver->phase == PREPARING)
		loop_timer_start(receiver->context.setup.loop, &receiver->slicing, 0, begin,
				 receiver);
}

void receiver_destroy(struct receiver *receiver)
{
	if (!receiver)
		return;
	wind_up(receiver);
	for (size_t i = 0; i < MOST_STRANDS; i++)
		tree_destroy(receiver->strands[i].tree);
	free(receiver);
}
