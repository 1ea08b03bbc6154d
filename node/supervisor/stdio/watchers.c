/* The node's recent output, and the trees on which it goes to yhattach. */
#include "node/supervisor/stdio/watchers.h"

#include <endian.h>
#include <string.h>

#include "fanout/tcp.h"
#include "wire/message.h"

#define RECENT_LIMIT (16 * KIB)
#define PIECE_LIMIT (TREE_RECORD_SIZE - sizeof(uint32_t))

/* In `recent`, each is followed by its text. */
struct piece {
	uint32_t rank, tag, size;
};

struct watcher {
	struct list_item item;
	struct watchers *watchers;
	struct key key;
	Yh__SignedCredential *credential;
	struct tree *tree;
	bool started;
};

struct watchers {
	const struct step *step;
	const struct addresses *addresses;
	loop_callback *left;
	void *owner;
	struct list each;
	struct buffer recent;
	bool finished;
};

static void send_text(struct watcher *watcher, uint32_t rank, uint32_t tag, struct bytes text)
{
	AUTO_BUFFER struct buffer record = {0};
	uint32_t source = htobe32(rank);

	if (!tree_has_room(watcher->tree)) {
		tree_contribute_one(watcher->tree, YH__STEP_GATHER__GATHER_SKIPPED, TREE_URGENT,
				    (struct bytes){0}, watcher->watchers->step->node);
		return;
	}
	for (size_t done = 0; done < text.size; done += PIECE_LIMIT) {
		buffer_clear(&record);
		buffer_append(&record, &source, sizeof(source));
		buffer_append(&record, text.data + done, MIN(text.size - done, PIECE_LIMIT));
		tree_send(watcher->tree, tag, buffer_bytes(&record));
	}
}

/* Of a long text it keeps the last whole lines. */
static void remember(struct buffer *recent, uint32_t rank, uint32_t tag, struct bytes text)
{
	struct piece piece;

	if (text.size > RECENT_LIMIT) {
		const uint8_t *end = text.data + text.size, *start = end - RECENT_LIMIT;
		const uint8_t *newline = memchr(start, '\n', RECENT_LIMIT - 1);

		start = newline ? newline + 1 : start;
		text = (struct bytes){start, end - start};
	}
	while (buffer_size(recent) && buffer_size(recent) + text.size > RECENT_LIMIT) {
		memcpy(&piece, buffer_data(recent), sizeof(piece));
		buffer_consume(recent, sizeof(piece) + piece.size);
	}
	piece = (struct piece){rank, tag, text.size};
	buffer_append(recent, &piece, sizeof(piece));
	buffer_append(recent, text.data, text.size);
}

void watchers_show(struct watchers *watchers, uint32_t rank, Yh__StepTag tag, struct bytes text)
{
	remember(&watchers->recent, rank, tag, text);
	LIST_FOR_EACH(struct watcher, watcher, &watchers->each, item) {
		if (watcher->started)
			send_text(watcher, rank, tag, text);
	}
}

void watchers_finish(struct watchers *watchers)
{
	watchers->finished = true;
	LIST_FOR_EACH(struct watcher, watcher, &watchers->each, item) {
		if (watcher->started)
			tree_finish(watcher->tree, YH__STEP_GATHER__GATHER_EXITED, TREE_ORDERED);
	}
}

static void on_started(void *owner, struct bytes payload UNUSED)
{
	struct watcher *watcher = owner;
	struct watchers *watchers = watcher->watchers;
	struct bytes recent = buffer_bytes(&watchers->recent);
	struct piece piece;

	watcher->started = true;
	tree_set_patience(watcher->tree, watchers->step->setup->long_patience);
	for (size_t at = 0; at < recent.size; at += sizeof(piece) + piece.size) {
		memcpy(&piece, recent.data + at, sizeof(piece));
		send_text(watcher, piece.rank, piece.tag,
			  (struct bytes){recent.data + at + sizeof(piece), piece.size});
	}
	if (watchers->finished)
		watchers_finish(watchers);
}

static void on_ended(void *owner)
{
	AUTO_FREE struct watcher *watcher = owner;

	list_remove(&watcher->watchers->each, &watcher->item);
	tree_destroy(watcher->tree);
	message_free(watcher->credential);
	watcher->watchers->left(watcher->watchers->owner);
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	const struct watchers *watchers = ((struct watcher *)owner)->watchers;

	return tcp_dial(watchers->step->loop, watchers->addresses, node, stream);
}

void watchers_admit(struct watchers *watchers, const Yh__Parcel__Handover *handover,
		    struct stream *parent)
{
	static const struct tree_handlers handlers = {
		.dial = dial, .started = on_started, .ended = on_ended};
	const Yh__Opening *opening = handover->opening;

	LIST_FOR_EACH(struct watcher, known, &watchers->each, item) {
		if (key_equals(&known->key, field_bytes(handover->key))) {
			tree_offer_parent(known->tree, opening, parent);
			return;
		}
	}
	struct watcher *watcher = NEW(struct watcher);

	watcher->watchers = watchers;
	watcher->credential = message_copy(opening->credential);
	key_from_field(&watcher->key, handover->key);
	struct tree_setup setup = {
		watchers->step->loop, watcher->key, opening->cipher,
		watcher->credential,  &handlers,    watcher,
	};

	watcher->tree =
		tree_create_member(&setup, opening, parent, watchers->step->setup->patience);
	list_append(&watchers->each, &watcher->item);
}

struct watchers *watchers_create(const struct step *step, const struct addresses *addresses,
				 loop_callback *left, void *owner)
{
	struct watchers *watchers = NEW(struct watchers);

	*watchers = (struct watchers){
		.step = step, .addresses = addresses, .left = left, .owner = owner};
	return watchers;
}

void watchers_destroy(struct watchers *watchers)
{
	buffer_release(&watchers->recent);
	free(watchers);
}

bool watchers_are_gone(const struct watchers *watchers)
{
	return list_is_empty(&watchers->each);
}
