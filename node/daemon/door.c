/* The node's port. An opening with a credential is for a step; one without is an order. */
#include <string.h>

#include "base/log.h"
#include "node/daemon/state.h"

/* Beyond this, each new caller displaces the one that has been silent for longest. */
enum { MOST_CALLERS = 256 };

struct caller {
	struct list_item item;
	struct node *node;
	struct opening_reader *reader;
};

static void refuse_unregistered(const struct node *node, struct stream *stream)
{
	struct error error = node->registration_failure;

	if (node->registration_refused)
		error_prefix(&error, "it cannot register");
	else
		error_set(&error, "it has not registered with the controller yet");
	opening_refuse(stream, error.text, !node->registration_refused);
}

static void direct(struct node *node, struct stream *stream, const Yh__Opening *opening)
{
	struct error error;

	if (strcmp(opening->node, node->settings.name) != 0) {
		error_set(&error, "the node at its address is %s", node->settings.name);
		opening_refuse(stream, error.text, false);
	} else if (!node->book) {
		refuse_unregistered(node, stream);
	} else if (opening->credential) {
		steps_accept(node, opening, stream);
	} else {
		orders_accept(node, opening, stream);
	}
}

static void on_opening(void *owner, struct stream *stream, const Yh__Opening *opening)
{
	AUTO_FREE struct caller *caller = owner;

	list_remove(&caller->node->callers, &caller->item);
	caller->node->caller_count--;
	if (!opening) {
		log_verbose(
			"refused a caller whose first frame was cut short, too long or malformed");
		opening_refuse(stream, "the first frame is cut short, too long or malformed",
			       false);
	} else if (socket_has_hung_up(stream)) {
		/* A daemon that was stopped wakes to calls that were long since given up. */
		stream_close(stream);
	} else {
		direct(caller->node, stream, opening);
	}
}

static void dismiss(struct caller *caller)
{
	list_remove(&caller->node->callers, &caller->item);
	caller->node->caller_count--;
	opening_reader_destroy(caller->reader);
	free(caller);
}

static void on_accepted(void *owner, int socket)
{
	struct node *node = owner;
	struct caller *caller = NEW(struct caller);

	if (node->caller_count == MOST_CALLERS)
		dismiss(LIST_FIRST_OF(&node->callers, struct caller, item));
	node->caller_count++;
	caller->node = node;
	caller->reader = opening_await(socket_stream(node->loop, socket),
				       node->settings.message_timeout, on_opening, caller);
	list_append(&node->callers, &caller->item);
}

void door_open(struct node *node, int listener)
{
	node->listener = listener;
	settings_keep_alive(&node->settings, listener);
	node->acceptor = acceptor_create(node->loop, listener, on_accepted, node);
}

void door_close(struct node *node)
{
	acceptor_destroy(TAKE(node->acceptor));
	LIST_FOR_EACH(struct caller, caller, &node->callers, item)
		dismiss(caller);
}
