/* Copies bytes both ways between pairs of sockets, reading no more until the last are sent. */
#include "node/supervisor/mpi/pmix_relay.h"

#include <netinet/tcp.h>

#include "base/io/socket.h"

struct flow {
	struct pair *pair;
	int from, to;
	size_t sent, size;
	struct loop_op op;
	uint8_t data[32 * KIB];
};

struct pair {
	struct pmix_relay *relay;
	struct list_item item;
	struct flow asking, answering; /* each owns its `from` */
};

struct pmix_relay {
	struct loop *loop;
	uint32_t port; /* 0 until it is known */
	struct list pairs;
};

static void drop(struct pair *pair)
{
	loop_cancel(pair->relay->loop, &pair->asking.op);
	loop_cancel(pair->relay->loop, &pair->answering.op);
	close_fd(&pair->asking.from);
	close_fd(&pair->answering.from);
	list_remove(&pair->relay->pairs, &pair->item);
	loop_free_later(pair->relay->loop, pair);
}

static void on_moved(void *owner, int result);

static void move(struct flow *flow)
{
	struct loop *loop = flow->pair->relay->loop;

	if (flow->sent < flow->size)
		loop_send(loop, &flow->op, flow->to, flow->data + flow->sent,
			  flow->size - flow->sent, on_moved, flow);
	else
		loop_receive(loop, &flow->op, flow->from, flow->data, sizeof(flow->data), on_moved,
			     flow);
}

static void on_moved(void *owner, int result)
{
	struct flow *flow = owner;

	if (result <= 0) {
		drop(flow->pair);
		return;
	}
	if (flow->sent < flow->size) {
		flow->sent += result;
	} else {
		flow->sent = 0;
		flow->size = result;
	}
	move(flow);
}

static void join(struct pair *pair)
{
	union address address = {
		.v4 = {AF_INET, htons(pair->relay->port), {htonl(INADDR_LOOPBACK)}, {0}},
	};
	int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	pair->asking.to = pair->answering.from = server;
	if (server < 0 ||
	    (connect(server, &address.any, sizeof(address.v4)) < 0 && errno != EINPROGRESS)) {
		drop(pair);
		return;
	}
	setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	setsockopt(pair->asking.from, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	move(&pair->asking);
	move(&pair->answering);
}

void pmix_relay_add(struct pmix_relay *relay, int socket)
{
	struct pair *pair = NEW(struct pair);

	pair->relay = relay;
	pair->asking.pair = pair->answering.pair = pair;
	pair->asking.from = pair->answering.to = socket;
	pair->answering.from = -1;
	list_append(&relay->pairs, &pair->item);
	if (relay->port)
		join(pair);
}

void pmix_relay_aim(struct pmix_relay *relay, uint32_t port)
{
	if (relay->port)
		return;
	relay->port = port;
	LIST_FOR_EACH(struct pair, pair, &relay->pairs, item)
		join(pair);
}

struct pmix_relay *pmix_relay_create(struct loop *loop)
{
	struct pmix_relay *relay = NEW(struct pmix_relay);

	relay->loop = loop;
	return relay;
}

void pmix_relay_destroy(struct pmix_relay *relay)
{
	if (!relay)
		return;
	LIST_FOR_EACH(struct pair, pair, &relay->pairs, item)
		drop(pair);
	free(relay);
}
