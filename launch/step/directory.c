/* Addresses for the root of a step's tree. */
#include "launch/step/directory.h"

#include "base/file.h"
#include "fanout/tcp.h"

struct directory {
	struct loop *loop;
	struct rpc_client *controller;
	struct addresses *addresses;
	struct hostlist *wanted; /* for the next question */
	struct loop_chore chore;
	bool asking;
};

/* Whatever is still unknown after this, the tree will ask for again. */
static void on_answer(void *owner, const Yh__Reply *reply)
{
	struct directory *directory = owner;

	directory->asking = false;
	if (reply->body_case == YH__REPLY__BODY_ADDRESSES)
		addresses_learn(directory->addresses, reply->addresses);
}

static void ask(void *owner)
{
	struct directory *directory = owner;
	AUTO(hostlist) wanted = TAKE(directory->wanted);
	AUTO_FREE char *nodes = hostlist_format(wanted);
	Yh__Locate body = YH__LOCATE__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	file_raise_limit(); /* a dead rack leaves many to adopt */
	body.nodes = nodes;
	request.body_case = YH__REQUEST__BODY_LOCATE;
	request.locate = &body;
	directory->asking = true;
	rpc_client_ask(directory->controller, &request, on_answer, directory);
}

int directory_dial(struct directory *directory, const char *node, struct stream **stream)
{
	int result = tcp_dial(directory->loop, directory->addresses, node, stream);

	if (result != -ENOENT)
		return result;
	if (!directory->asking) {
		if (!directory->wanted)
			directory->wanted = hostlist_create();
		hostlist_append(directory->wanted, node);
		loop_defer(directory->loop, &directory->chore, ask, directory);
	}
	return -EAGAIN;
}

struct directory *directory_create(struct loop *loop, struct rpc_client *controller,
				   const Yh__AddressBook *children)
{
	struct directory *directory = NEW(struct directory);

	directory->loop = loop;
	directory->controller = controller;
	directory->addresses = addresses_create();
	addresses_learn(directory->addresses, children);
	return directory;
}
