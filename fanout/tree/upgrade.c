/*
 * The exchange that Upgrade describes in tree.proto. The parent alone decides, and only once the
 * new connection has carried a message each way.
 */
#include "fanout/tree/upgrade.h"

#include <string.h>

#include "fanout/verbs/device.h"
#include "fanout/verbs/stream.h"

/* The message that says nothing but what it is, or with `failure` that text. */
static Yh__Upgrade compose(Yh__Upgrade__BodyCase kind, const char *failure)
{
	static const Yh__Signal signal = YH__SIGNAL__INIT;
	Yh__Upgrade message = YH__UPGRADE__INIT;

	message.body_case = kind;
	if (failure)
		message.failure = (char *)failure;
	else
		message.invitation = (Yh__Signal *)&signal; /* which is `switched` too */
	return message;
}

static void tell_child(struct link *link, Yh__Upgrade message)
{
	Yh__Down down = YH__DOWN__INIT;

	down.body_case = YH__DOWN__BODY_UPGRADE;
	down.upgrade = &message;
	link_send_down(link, &down, (struct bytes){0});
}

static void tell_parent(struct link *link, Yh__Upgrade message)
{
	Yh__Up up = YH__UP__INIT;

	up.body_case = YH__UP__BODY_UPGRADE;
	up.upgrade = &message;
	link_send_up(link, &up, (struct bytes){0});
}

static bool has_switched(const struct link *link)
{
	return link->stream == link->verbs.stream;
}

static void settle(struct link *link, const struct upgrade_failure *failure)
{
	loop_timer_stop(link->stream->loop, &link->upgrade_deadline);
	TAKE(link->settled)(link->socket.stream->owner, failure);
}

static void give_up(struct link *link, const char *text, bool is_childs)
{
	tell_child(link, compose(YH__UPGRADE__BODY_FAILURE, text));
	stream_close(TAKE(link->verbs.stream));
	settle(link, &(struct upgrade_failure){text, is_childs});
}

static void decline(struct link *link, const char *text)
{
	tell_parent(link, compose(YH__UPGRADE__BODY_FAILURE, text));
	stream_close(TAKE(link->verbs.stream));
}

static void break_link(struct link *link, const char *text)
{
	link->breakage = text;
	link->socket.stream->end(link->socket.stream->owner, -ECOMM);
}

static void on_readable(void *owner)
{
	struct stream *socket = ((struct link *)owner)->socket.stream;

	socket->readable(socket->owner);
}

static void on_drained(void *owner)
{
	struct stream *socket = ((struct link *)owner)->socket.stream;

	if (socket->drained)
		socket->drained(socket->owner);
}

/* A peer that closes the connection says why on the socket, where that may arrive later. */
static void on_end(void *owner, int error)
{
	struct link *link = owner;

	if (link->settled)
		give_up(link, verbs_failure(link->verbs.stream), false);
	else if (error && has_switched(link))
		break_link(link, verbs_failure(link->verbs.stream));
	else if (error)
		decline(link, verbs_failure(link->verbs.stream));
}

static struct seal seal_for_verbs(const struct seal *sockets)
{
	return (struct seal){key_derive(&sockets->key, "verbs", (struct bytes){0}), sockets->cipher,
			     0};
}

static void add_path(struct link *link, struct stream *stream)
{
	stream->readable = on_readable;
	stream->drained = on_drained;
	stream->end = on_end;
	stream->owner = link;
	link->verbs = (struct path){stream, seal_for_verbs(&link->socket.up),
				    seal_for_verbs(&link->socket.down)};
}

static void on_deadline(void *owner)
{
	give_up(owner, "no connection was made in time", false);
}

void upgrade_begin(struct link *link, int64_t timeout, upgrade_settled *settled)
{
	struct error error;

	link->upgrade_tried = true;
	link->settled = settled;
	if (verbs_find_device(&error) < 0) {
		settle(link, &(struct upgrade_failure){error.text, false});
		return;
	}
	tell_child(link, compose(YH__UPGRADE__BODY_INVITATION, NULL));
	loop_timer_start(link->stream->loop, &link->upgrade_deadline, timeout, on_deadline, link);
}

static void send_offer(struct link *link, struct verbs_rendezvous *rendezvous)
{
	Yh__Upgrade__Offer offer = YH__UPGRADE__OFFER__INIT;
	Yh__Upgrade message = YH__UPGRADE__INIT;

	offer.host = rendezvous->host;
	offer.port = rendezvous->port;
	offer.token = (ProtobufCBinaryData){KEY_SIZE, rendezvous->token.bytes};
	message.body_case = YH__UPGRADE__BODY_OFFER;
	message.offer = &offer;
	tell_parent(link, message);
}

static int take_invitation(struct link *link, uint32_t peers)
{
	struct verbs_rendezvous rendezvous;
	struct stream *stream;
	struct error error;

	if (link->upgrade_tried) /* a second connection would repeat the first one's nonces */
		return -EBADMSG;
	link->upgrade_tried = true;
	if (verbs_listen(link->socket.stream, peers, &rendezvous, &stream, &error) < 0) {
		decline(link, error.text);
		return 0;
	}
	add_path(link, stream);
	send_offer(link, &rendezvous);
	return 0;
}

static void on_connected(void *owner)
{
	struct link *link = owner;

	tell_child(link, compose(YH__UPGRADE__BODY_SWITCHED, NULL));
	link->stream = link->verbs.stream;
	settle(link, NULL);
}

static int take_offer(struct link *link, const Yh__Upgrade__Offer *offer, uint32_t peers)
{
	struct verbs_rendezvous rendezvous = {.port = offer->port};
	struct stream *stream;
	struct error error;

	if (link->verbs.stream || strlen(offer->host) >= sizeof(rendezvous.host) ||
	    key_from_field(&rendezvous.token, offer->token) < 0)
		return -EBADMSG;
	memcpy(rendezvous.host, offer->host, strlen(offer->host));
	if (verbs_dial(link->stream->loop, &rendezvous, peers, on_connected, &stream, &error) < 0)
		give_up(link, error.text, false);
	else
		add_path(link, stream);
	return 0;
}

/* An offer or a failure may cross the parent's word that it has given up. */
int upgrade_take_from_child(struct link *link, const Yh__Upgrade *message, uint32_t peers)
{
	switch (message->body_case) {
	case YH__UPGRADE__BODY_OFFER:
		return link->settled ? take_offer(link, message->offer, peers) : 0;
	case YH__UPGRADE__BODY_SWITCHED:
		link->hears_verbs = has_switched(link);
		return link->hears_verbs ? 0 : -EBADMSG;
	case YH__UPGRADE__BODY_FAILURE:
		if (link->settled)
			give_up(link, message->failure, true);
		else if (has_switched(link))
			break_link(link, message->failure);
		return 0;
	default: /* from a later release */
		return 0;
	}
}

/* If the connection has broken since, the parent is about to hear of that. */
static void follow_switch(struct link *link)
{
	if (!link->verbs.stream || has_switched(link))
		return;
	tell_parent(link, compose(YH__UPGRADE__BODY_SWITCHED, NULL));
	link->stream = link->verbs.stream;
	link->hears_verbs = true;
}

int upgrade_take_from_parent(struct link *link, const Yh__Upgrade *message, uint32_t peers)
{
	switch (message->body_case) {
	case YH__UPGRADE__BODY_INVITATION:
		return take_invitation(link, peers);
	case YH__UPGRADE__BODY_SWITCHED:
		follow_switch(link);
		return 0;
	case YH__UPGRADE__BODY_FAILURE:
		if (has_switched(link))
			return -EBADMSG;
		stream_close(TAKE(link->verbs.stream));
		return 0;
	default: /* from a later release */
		return 0;
	}
}

void upgrade_collect(struct link *link)
{
	if (link->hears_verbs)
		verbs_collect(link->verbs.stream);
}
