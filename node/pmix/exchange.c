/* Fences and direct modex. libpmix's calls carry no owner, so the state is the file's. */
#include "node/pmix/exchange.h"

#include <pthread.h>

#include "base/list.h"
#include "node/pmix/channel.h"

/* A call of libpmix's that awaits data: a rank's, or under the wildcard rank a fence's. */
struct waiter {
	struct list_item item;
	pmix_rank_t rank;
	pmix_modex_cbfunc_t done;
	void *context;
};

static const Yh__PmixNote__Setup *step;
static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
static struct list waiters;
/* What each node has brought to the fence. Only the main thread has these. */
static struct buffer *shares;
static uint32_t node_count;

void exchange_init(const Yh__PmixNote__Setup *setup)
{
	step = setup;
	for (size_t rank = 0; rank < setup->n_node_of_rank; rank++)
		node_count = MAX(node_count, setup->node_of_rank[rank] + 1);
	shares = xcalloc(node_count, sizeof(*shares));
}

/* Returns false, and adds nothing, for a fence while another is under way. */
static bool add_waiter(pmix_rank_t rank, pmix_modex_cbfunc_t done, void *context)
{
	struct waiter waiter = {.rank = rank, .done = done, .context = context};
	bool allowed = true;

	pthread_mutex_lock(&waiting);
	LIST_FOR_EACH(struct waiter, other, &waiters, item)
		allowed &= rank != PMIX_RANK_WILDCARD || other->rank != rank;
	if (allowed)
		list_append(&waiters, &((struct waiter *)xmemdup(&waiter, sizeof(waiter)))->item);
	pthread_mutex_unlock(&waiting);
	return allowed;
}

/* libpmix only queues the result for its own thread, so the lock can be held. */
static void wake(pmix_rank_t rank, pmix_status_t status, struct bytes data)
{
	pthread_mutex_lock(&waiting);
	LIST_FOR_EACH(struct waiter, waiter, &waiters, item) {
		if (waiter->rank != rank)
			continue;
		char *copy = data.size ? xmemdup(data.data, data.size) : NULL;

		list_remove(&waiters, &waiter->item);
		waiter->done(status, copy, data.size, waiter->context, free, copy);
		free(waiter);
	}
	pthread_mutex_unlock(&waiting);
}

static bool is_whole_step(const pmix_proc_t ranks[], size_t count)
{
	bool whole = count == step->n_node_of_rank;

	for (size_t i = 0; i < count; i++) {
		if (strcmp(ranks[i].nspace, step->name) != 0)
			return false;
		whole |= ranks[i].rank == PMIX_RANK_WILDCARD;
	}
	return whole;
}

pmix_status_t exchange_fence(const pmix_proc_t ranks[], size_t rank_count,
			     const pmix_info_t info[] UNUSED, size_t info_count UNUSED, char *data,
			     size_t size, pmix_modex_cbfunc_t done, void *context)
{
	Yh__PmixNote note = note_of(NOTE_KIND(PIECE), step->node);

	if (!is_whole_step(ranks, rank_count) || !add_waiter(PMIX_RANK_WILDCARD, done, context))
		return PMIX_ERR_NOT_SUPPORTED;
	for (size_t offset = 0; offset < size; offset += NOTE_DATA_LIMIT) {
		struct bytes piece = {(uint8_t *)data + offset,
				      MIN(size - offset, NOTE_DATA_LIMIT)};

		MESSAGE_SET(&note, offset, offset);
		MESSAGE_SET(&note, data, bytes_field(piece));
		channel_send(&note);
	}
	note = note_of(NOTE_KIND(FENCED), step->node);
	channel_send(&note);
	return PMIX_SUCCESS;
}

/* A node that has been adopted says its pieces again, in order. */
static void take_pieces(struct bytes frames)
{
	AUTO_BUFFER struct buffer input = {0};

	buffer_append(&input, frames.data, frames.size);
	for (Yh__PmixNote *piece; (piece = note_take(&input)); message_free(piece)) {
		if (piece->number < node_count &&
		    piece->offset == buffer_size(&shares[piece->number]))
			buffer_append(&shares[piece->number], piece->data.data, piece->data.len);
	}
}

static void release_fence(void)
{
	AUTO_BUFFER struct buffer all = {0};

	for (uint32_t node = 0; node < node_count; node++) {
		buffer_append(&all, buffer_data(&shares[node]), buffer_size(&shares[node]));
		buffer_release(&shares[node]);
	}
	wake(PMIX_RANK_WILDCARD, PMIX_SUCCESS, buffer_bytes(&all));
}

pmix_status_t exchange_ask(const pmix_proc_t *rank, const pmix_info_t info[] UNUSED,
			   size_t info_count UNUSED, pmix_modex_cbfunc_t done, void *context)
{
	Yh__PmixNote note = note_of(NOTE_KIND(QUESTION), rank->rank);

	if (strcmp(rank->nspace, step->name) != 0 || rank->rank >= step->n_node_of_rank)
		return PMIX_ERR_NOT_FOUND;
	add_waiter(rank->rank, done, context);
	channel_send(&note);
	return PMIX_SUCCESS;
}

/* `place` is the rank's own in node_of_rank. */
static void send_answer(pmix_status_t status, char *data, size_t size, void *place)
{
	Yh__PmixNote note = note_of(NOTE_KIND(ANSWER), (uint32_t *)place - step->node_of_rank);

	if (status == PMIX_SUCCESS && size <= NOTE_DATA_LIMIT)
		MESSAGE_SET(&note, data, bytes_field((struct bytes){(uint8_t *)data, size}));
	channel_send(&note);
}

static void answer(uint32_t number)
{
	pmix_proc_t rank;

	PMIX_LOAD_PROCID(&rank, step->name, number);
	pmix_status_t status =
		PMIx_server_dmodex_request(&rank, send_answer, &step->node_of_rank[number]);

	if (status != PMIX_SUCCESS)
		send_answer(status, NULL, 0, &step->node_of_rank[number]);
}

void exchange_hear(const Yh__PmixNote *note)
{
	if (note->kind == NOTE_KIND(RESULT))
		take_pieces(field_bytes(note->data));
	else if (note->kind == NOTE_KIND(RELEASE))
		release_fence();
	else if (note->kind == NOTE_KIND(QUESTION))
		answer(note->number);
	else if (note->kind == NOTE_KIND(ANSWER))
		wake(note->number, note->has_data ? PMIX_SUCCESS : PMIX_ERR_NOT_FOUND,
		     field_bytes(note->data));
}
