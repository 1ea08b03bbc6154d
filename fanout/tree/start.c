/* What a parent says first: who it is, where the child stands, and what the tree is for. */
#include "fanout/tree/state.h"

void start_send(struct child *child, char *name)
{
	struct tree *tree = child->tree;
	struct link *link = &child->link;
	Yh__Opening opening = YH__OPENING__INIT;
	Yh__Start start = YH__START__INIT;

	opening.version = WIRE_VERSION;
	opening.node = name;
	opening.cipher = tree->setup.cipher;
	opening.random = (ProtobufCBinaryData){OPENING_RANDOM_SIZE, link->parent_random};
	opening.credential = (Yh__SignedCredential *)tree->setup.credential;
	opening.has_strand = (opening.strand = tree->strand) > 0;
	struct key proof = opening_proof(&opening, &tree->setup.key);

	opening.proof = (ProtobufCBinaryData){KEY_SIZE, proof.bytes};
	frame_send(link->stream, NULL, &opening);

	start.nodes = tree->expression;
	start.first = child->subtree.first;
	start.end = child->subtree.end;
	start.shape = tree->shape;
	start.sender = tree->is_root ? 0 : tree->subtree.first + 1;
	start.patience = tree->first_patience;
	MESSAGE_SET(&start, transport, tree->transport);
	if (tree->transport != YH__TRANSPORT__TRANSPORT_VERBS)
		start.payload = bytes_field(buffer_bytes(&tree->payload));
	frame_send(link->stream, &link->socket.down, &start);
}

void start_send_payload(struct child *child)
{
	Yh__Down down = YH__DOWN__INIT;

	down.body_case = YH__DOWN__BODY_PAYLOAD;
	down.payload = bytes_field(buffer_bytes(&child->tree->payload));
	link_send_down(&child->link, &down, (struct bytes){0});
}

int start_learn_place(struct tree *tree, const Yh__Start *start)
{
	AUTO(hostlist) nodes = NULL;

	if (hostlist_parse(start->nodes, &nodes, NULL) < 0 || start->first >= start->end ||
	    start->end > hostlist_count(nodes) || start->patience <= 0 ||
	    !shape_is_valid(start->shape, hostlist_count(nodes)) ||
	    start->patience > INT32_MAX * SECOND)
		return -EBADMSG;
	tree->expression = xstrdup(start->nodes);
	tree->nodes = TAKE(nodes);
	tree->subtree = (struct range){start->first, start->end};
	tree->shape = message_copy(start->shape);
	tree->patience = tree->first_patience = start->patience;
	tree->transport = start->transport;
	return 0;
}
