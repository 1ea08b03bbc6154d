/* Whatever happens, the sender looks at where things stand and takes the next step. */
#include "launch/bcast/sender.h"

#include <inttypes.h>

#include "base/log.h"
#include "launch/bcast/cutter.h"
#include "wire/message.h"
#include "wire/proto/bcast.pb-c.h"

enum sender_phase { ASKING, SENDING, CONCLUDING, DONE };

struct sender {
	struct sender_context context;
	struct tree *tree;
	enum sender_phase phase;
	struct rangeset items, nodes; /* what is wanted, and by whom */
	struct strands *strands;
	struct cutter *cutter;
	uint64_t wanted, read, sent;
	char *failure; /* of the whole */
};

static const struct tree_gather *gather_of(const struct sender *sender, uint32_t id)
{
	static const struct tree_gather nothing;

	return tree_gather(sender->tree, id) ?: &nothing;
}

static void tell_facts(const struct tree_gather *gather, loss_sink *sink, void *owner)
{
	for (size_t i = 0; i < gather->fact_count; i++)
		sink(owner, (const char *)gather->facts[i].key.data, &gather->facts[i].members);
}

/* Sorts the nodes that have failed by cause, each under the first that names it. */
struct verdict {
	const struct sender *sender;
	struct rangeset excused, failed;
	struct strings *failures; /* or NULL */
};

static void judge(void *owner, const char *cause, const struct rangeset *nodes)
{
	struct verdict *verdict = owner;
	AUTO_RANGESET struct rangeset fresh = {0};

	rangeset_add_set(&fresh, nodes);
	rangeset_subtract(&fresh, &verdict->excused);
	rangeset_subtract(&fresh, &verdict->failed);
	if (!rangeset_add_set(&verdict->failed, &fresh) || !verdict->failures)
		return;
	AUTO_FREE char *names = tree_format_nodes(verdict->sender->tree, &fresh);

	strings_add(verdict->failures, xasprintf("%s did not get %s: %s", names,
						 verdict->sender->context.options->source, cause));
}

/* A node that is lost once it has had its last word is none the worse. */
static struct rangeset find_failures(const struct sender *sender, struct strings *failures)
{
	const struct tree_gather *stored = gather_of(sender, YH__BCAST_GATHER__GATHER_STORED);
	struct verdict verdict = {.sender = sender, .failures = failures};

	tell_facts(stored, judge, &verdict);
	verdict.excused = stored->finished;
	if (sender->strands)
		strands_tell_losses(sender->strands, judge, &verdict);
	if (sender->context.is_for_step) /* which names its lost nodes itself */
		verdict.failures = NULL;
	tell_facts(gather_of(sender, TREE_LOST), judge, &verdict);
	return verdict.failed;
}

void sender_explain(const struct sender *sender, struct strings *failures)
{
	AUTO_RANGESET struct rangeset failed = find_failures(sender, failures);

	if (sender->failure)
		strings_add(failures, xstrdup(sender->failure));
}

static void conclude(struct sender *sender, Yh__BcastTag verdict)
{
	sender->phase = CONCLUDING;
	tree_broadcast(sender->tree, TREE_CONTROL, verdict, (struct bytes){0});
}

void sender_abort(struct sender *sender, const char *why)
{
	if (sender->phase == DONE || sender->failure)
		return;
	sender->failure = xstrdup(why);
	conclude(sender, YH__BCAST_TAG__TAG_ABORT);
}

static void commit(struct sender *sender)
{
	struct error error;

	if (cargo_check(sender->context.cargo, &error) < 0)
		sender_abort(sender, error.text);
	else
		conclude(sender, YH__BCAST_TAG__TAG_COMMIT);
}

static void collect_wants(struct sender *sender, const struct rangeset *failed)
{
	const struct tree_gather *wants = gather_of(sender, YH__BCAST_GATHER__GATHER_WANTED);
	const struct cargo *cargo = sender->context.cargo;

	for (size_t i = 0; i < wants->fact_count; i++) {
		AUTO_MESSAGE Yh__Want *want =
			message_unpack(&yh__want__descriptor, wants->facts[i].key);
		struct rangeset items;

		if (!want ||
		    rangeset_view(&items, want->entries, want->n_entries, cargo->count) < 0)
			continue;
		rangeset_add_set(&sender->items, &items);
		rangeset_add_set(&sender->nodes, &wants->facts[i].members);
	}
	rangeset_subtract(&sender->nodes, failed);
	RANGESET_FOR_EACH(item, &sender->items)
		sender->wanted += sender->nodes.count ? cargo->items[item].size : 0;
}

static void announce(const struct sender *sender, struct course course)
{
	AUTO_FREE char *names = tree_format_nodes(sender->tree, &sender->nodes);
	AUTO_FREE char *shape = course.kind == COURSE_PAIR ? xstrdup("a pair of trees")
				: course.width == 1	   ? xstrdup("a chain")
						    : xasprintf("a tree of width %u", course.width);

	log_verbose("sending %" PRIu64 " bytes to %s down %s, in chunks of %zu KiB", sender->wanted,
		    names, shape, course.chunk_size / KIB);
}

static void on_change(void *owner)
{
	sender_review(owner);
}

static void start_sending(struct sender *sender)
{
	const struct sender_context *context = &sender->context;
	struct course course = course_choose(&(struct course_facts){
		.bytes = sender->wanted,
		.nodes = rangeset_size(&sender->nodes),
		.tree_width = context->way.plan.shape->width,
		.must_share = context->is_for_step,
		.fanout = context->options->fanout,
		.chunk_size = context->options->chunk_size,
	});

	announce(sender, course);
	sender->strands = strands_create(&context->way, course, &sender->nodes);
	sender->cutter = cutter_create(&(struct cutter_context){
		.loop = context->way.setup.loop,
		.cargo = context->cargo,
		.items = &sender->items,
		.codec = context->options->codec,
		.chunk_size = course.chunk_size,
		.ready = on_change,
		.owner = sender,
	});
}

static void take_wants(struct sender *sender, const struct rangeset *failed)
{
	AUTO_RANGESET struct rangeset content = {0};

	sender->phase = SENDING;
	collect_wants(sender, failed);
	rangeset_add_set(&content, &gather_of(sender, YH__BCAST_GATHER__GATHER_WANTED)->finished);
	rangeset_subtract(&content, &sender->nodes);
	rangeset_subtract(&content, failed);
	AUTO_FREE char *names = tree_format_nodes(sender->tree, &content);

	if (content.count)
		log_verbose("nothing to send to %s: all is in the cache", names);
	if (sender->nodes.count)
		start_sending(sender);
}

static void send_chunks(struct sender *sender)
{
	struct bytes record;
	struct error error;
	struct chunk chunk;
	int result = 1;

	while (strands_have_room(sender->strands) &&
	       (result = cutter_next(sender->cutter, &record, &error)) > 0) {
		chunk_read(record, &chunk);
		sender->read += chunk.size;
		sender->sent += record.size;
		strands_send(sender->strands, record);
	}
	if (result < 0 && result != -EAGAIN)
		sender_abort(sender, error.text);
	else if (sender->read == sender->wanted)
		commit(sender);
}

void sender_review(struct sender *sender)
{
	if (sender->phase == DONE)
		return;
	AUTO_RANGESET struct rangeset settled = find_failures(sender, NULL);

	if (sender->phase < CONCLUDING && settled.count && sender->context.is_for_step)
		conclude(sender, YH__BCAST_TAG__TAG_ABORT);
	if (sender->phase == ASKING && gather_of(sender, YH__BCAST_GATHER__GATHER_WANTED)->complete)
		take_wants(sender, &settled);
	rangeset_add_set(&settled, &gather_of(sender, YH__BCAST_GATHER__GATHER_STORED)->finished);
	rangeset_subtract(&sender->nodes, &settled);
	if (sender->phase == SENDING)
		(sender->nodes.count ? send_chunks : commit)(sender);
	if (rangeset_covers(&settled, (struct range){0, sender->context.way.plan.shape->size})) {
		sender->phase = DONE;
		sender->context.done(sender->context.owner);
	}
}

struct sender_progress sender_progress(const struct sender *sender)
{
	uint64_t backlog =
		sender->strands ? MIN(strands_backlog(sender->strands), sender->sent) : 0;
	double share = backlog && sender->phase != DONE ? 1 - (double)backlog / sender->sent : 1;

	return (struct sender_progress){sender->wanted, (uint64_t)(sender->read * share),
					sender->sent};
}

struct sender *sender_create(const struct sender_context *context)
{
	struct sender *sender = NEW(struct sender);

	sender->context = *context;
	sender->context.way.changed = on_change;
	sender->context.way.owner = sender;
	sender->tree = context->way.tree;
	tree_expect(sender->tree, YH__BCAST_GATHER__GATHER_WANTED);
	return sender;
}
