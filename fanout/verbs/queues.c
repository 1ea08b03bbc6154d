/*
 * Bytes travel as messages, copied through two rings of registered slots. A message with data costs
 * a credit, which stands for a receive that the peer has posted, and every message returns the
 * credits that its sender owes. One without data is free, but is sent only to return half of all
 * credits or more. So at most two of those are on their way, and two spare receives await them:
 * no message ever finds the receiver not ready.
 */
#include "fanout/verbs/queues.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
	SLOTS = 16,	       /* in each ring */
	ALL_SLOTS = 2 * SLOTS, /* those for receiving come first */
	CREDITS = SLOTS - 2,
};
#define SMALLEST_SLOT (2 * KIB)
#define LARGEST_SLOT (32 * KIB)
/* A process that may lock more than this behaves as if it could not. */
#define HIGHEST_LIMIT (16 * MIB)

/* Starts each message. Big-endian. */
struct header {
	uint16_t credits;
	uint16_t slot_size; /* the sender's: no message to it may be longer */
};

struct queues {
	struct ibv_comp_channel *channel;
	struct ibv_cq *completions;
	struct ibv_mr *region;
	struct rdma_cm_id *id; /* once it has a queue pair */
	uint8_t *memory;
	size_t slot_size;
	size_t capacity; /* for data in a message, once the peer has been heard */
	unsigned credits, owed;
	uint64_t sent, completed; /* messages */
	size_t sizes[SLOTS];	  /* of the data in those between the two */
	size_t in_flight;
};

/* By all connections, since the limit on locked memory is the process's. */
static size_t registered;

static rlim_t lock_limit(void)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_MEMLOCK, &limit);
	return limit.rlim_cur;
}

/*
 * The expected links share half of the limit. The rest is for the device's own rings, for adopted
 * nodes and for the process's other trees, so no link takes more than a quarter of what is left.
 */
static size_t choose_slot_size(uint32_t peers)
{
	size_t limit = MIN(lock_limit(), HIGHEST_LIMIT), left = limit - MIN(registered, limit);
	size_t share = MIN(limit / 2 / peers, left / 4), size = LARGEST_SLOT;

	while (size > SMALLEST_SLOT && size * ALL_SLOTS > share)
		size /= 2;
	return size;
}

static int make_slots(struct queues *queues, struct ibv_pd *domain, struct error *error)
{
	size_t size = ALL_SLOTS * queues->slot_size;
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return FAIL_ERRNO(error, "cannot map memory");
	queues->memory = memory;
	registered += size;
	/* After a fork, older kernels would leave the device with the child's copy of a page. */
	if (madvise(memory, size, MADV_DONTFORK) == 0)
		queues->region = verbs.ibv_reg_mr(domain, memory, size, IBV_ACCESS_LOCAL_WRITE);
	if (queues->region)
		return 0;
	if (lock_limit() == RLIM_INFINITY)
		return FAIL_ERRNO(error, "cannot register memory");
	return FAIL_ERRNO(error, "cannot register memory, with ulimit -l at %ju KiB",
			  (uintmax_t)(lock_limit() / KIB));
}

static int make_completion_queue(struct queues *queues, struct ibv_context *device,
				 struct error *error)
{
	queues->channel = verbs.ibv_create_comp_channel(device);
	if (!queues->channel || fcntl(queues->channel->fd, F_SETFL, O_NONBLOCK) < 0)
		return FAIL_ERRNO(error, "cannot make a completion channel");
	queues->completions = verbs.ibv_create_cq(device, ALL_SLOTS, NULL, queues->channel, 0);
	if (!queues->completions || (errno = ibv_req_notify_cq(queues->completions, 0)))
		return FAIL_ERRNO(error, "cannot make a completion queue");
	return 0;
}

int queues_create(struct rdma_cm_id *id, uint32_t peers, struct queues **created,
		  struct error *error)
{
	AUTO(queues) queues = NEW(struct queues);

	queues->slot_size = choose_slot_size(peers);
	queues->owed = CREDITS;
	int result = make_slots(queues, id->pd, error);

	if (result < 0 || (result = make_completion_queue(queues, id->verbs, error)) < 0)
		return result;
	*created = TAKE(queues);
	return 0;
}

void queues_destroy(struct queues *queues)
{
	if (!queues)
		return;
	if (queues->id)
		verbs.rdma_destroy_qp(queues->id);
	if (queues->completions)
		verbs.ibv_destroy_cq(queues->completions);
	if (queues->channel)
		verbs.ibv_destroy_comp_channel(queues->channel);
	if (queues->region)
		verbs.ibv_dereg_mr(queues->region);
	if (queues->memory) {
		munmap(queues->memory, ALL_SLOTS * queues->slot_size);
		registered -= ALL_SLOTS * queues->slot_size;
	}
	free(queues);
}

static uint8_t *slot_memory(const struct queues *queues, uint64_t slot)
{
	return queues->memory + slot * queues->slot_size;
}

static struct ibv_sge describe(const struct queues *queues, uint64_t slot, size_t size)
{
	return (struct ibv_sge){(uintptr_t)slot_memory(queues, slot), size, queues->region->lkey};
}

static int post_receive(struct queues *queues, uint64_t slot, struct error *error)
{
	struct ibv_sge room = describe(queues, slot, queues->slot_size);
	struct ibv_recv_wr request = {.wr_id = slot, .sg_list = &room, .num_sge = 1}, *refused;

	errno = ibv_post_recv(queues->id->qp, &request, &refused);
	return errno ? FAIL_ERRNO(error, "cannot post a receive") : 0;
}

int queues_attach(struct queues *queues, struct rdma_cm_id *id, struct error *error)
{
	struct ibv_qp_init_attr attributes = {
		.send_cq = queues->completions,
		.recv_cq = queues->completions,
		.cap = {.max_send_wr = SLOTS,
			.max_recv_wr = SLOTS,
			.max_send_sge = 1,
			.max_recv_sge = 1},
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = true,
	};
	int result = 0;

	if (verbs.rdma_create_qp(id, queues->region->pd, &attributes) < 0)
		return FAIL_ERRNO(error, "cannot make a queue pair");
	queues->id = id;
	for (uint64_t slot = 0; slot < SLOTS && result == 0; slot++)
		result = post_receive(queues, slot, error);
	return result;
}

static int take_message(struct queues *queues, uint64_t slot, size_t size, struct buffer *input,
			struct error *error)
{
	const uint8_t *message = slot_memory(queues, slot);
	struct header header;

	memcpy(&header, message, sizeof(header));
	queues->credits += be16toh(header.credits);
	if (size < sizeof(header) || queues->credits > CREDITS ||
	    be16toh(header.slot_size) < SMALLEST_SLOT)
		return FAIL(error, EBADMSG, "a malformed message came by verbs");
	queues->capacity = MIN(queues->slot_size, be16toh(header.slot_size)) - sizeof(header);
	queues->owed += size > sizeof(header);
	buffer_append(input, message + sizeof(header), size - sizeof(header));
	return post_receive(queues, slot, error);
}

static int complete(struct queues *queues, const struct ibv_wc *completion, struct buffer *input,
		    struct error *error)
{
	if (completion->status != IBV_WC_SUCCESS)
		return FAIL(error, completion->status == IBV_WC_WR_FLUSH_ERR ? ESHUTDOWN : ECOMM,
			    "the verbs connection broke: %s",
			    verbs.ibv_wc_status_str(completion->status));
	if (completion->wr_id < SLOTS)
		return take_message(queues, completion->wr_id, completion->byte_len, input, error);
	queues->in_flight -= queues->sizes[queues->completed++ % SLOTS];
	return 0;
}

/* Asking for the next event before polling leaves no moment in which a completion goes unseen. */
int queues_collect(struct queues *queues, struct buffer *input, struct error *error)
{
	struct ibv_wc completions[ALL_SLOTS];
	struct ibv_cq *notified;
	void *context;
	int result = 0;

	if (verbs.ibv_get_cq_event(queues->channel, &notified, &context) == 0)
		verbs.ibv_ack_cq_events(notified, 1);
	int count = ibv_req_notify_cq(queues->completions, 0)
			    ? -1
			    : ibv_poll_cq(queues->completions, ALL_SLOTS, completions);

	if (count < 0)
		return FAIL(error, EIO, "cannot read the completion queue");
	for (int i = 0; i < count && result == 0; i++)
		result = complete(queues, &completions[i], input, error);
	return result;
}

static int post_message(struct queues *queues, struct bytes data, struct error *error)
{
	uint64_t slot = SLOTS + queues->sent % SLOTS;
	struct header header = {htobe16(queues->owed), htobe16(queues->slot_size)};
	struct ibv_sge message = describe(queues, slot, sizeof(header) + data.size);
	struct ibv_send_wr *refused;
	struct ibv_send_wr request = {
		.wr_id = slot, .sg_list = &message, .num_sge = 1, .opcode = IBV_WR_SEND};

	memcpy(slot_memory(queues, slot), &header, sizeof(header));
	if (data.size) {
		memcpy(slot_memory(queues, slot) + sizeof(header), data.data, data.size);
		queues->credits--;
	}
	queues->owed = 0;
	queues->sizes[queues->sent++ % SLOTS] = data.size;
	queues->in_flight += data.size;
	errno = ibv_post_send(queues->id->qp, &request, &refused);
	return errno ? FAIL_ERRNO(error, "cannot post a send") : 0;
}

int queues_send(struct queues *queues, struct buffer *output, struct error *error)
{
	int result = 0;

	while (result == 0 && queues->sent - queues->completed < SLOTS) {
		size_t size = queues->credits ? MIN(buffer_size(output), queues->capacity) : 0;

		if (!size && queues->owed < CREDITS / 2)
			break;
		result = post_message(queues, (struct bytes){buffer_data(output), size}, error);
		buffer_consume(output, size);
	}
	return result;
}

int queues_fd(const struct queues *queues)
{
	return queues->channel->fd;
}

size_t queues_in_flight(const struct queues *queues)
{
	return queues->in_flight;
}

bool queues_have_heard(const struct queues *queues)
{
	return queues->capacity > 0;
}
