/* From slurm.conf to a client of the controller, and whole answers from that. */
#include "cli/contact.h"

#include <stdio.h>

#include "wire/message.h"
#include "wire/seal.h"

void contact_release(struct contact *contact)
{
	rpc_client_destroy(contact->client);
	loop_destroy(contact->loop);
	conf_destroy(contact->conf);
	*contact = (struct contact){0};
}

int contact_configure(struct contact *contact, const char *path, struct error *error)
{
	int result = conf_load(path, CONF_COMMAND, NULL, &contact->conf, error);

	if (result < 0)
		return result;
	seal_init();
	contact->target = (struct rpc_target){
		.host = contact->conf->controller_address,
		.backup_host = contact->conf->backup_address,
		.port = contact->conf->controller_port,
		.munge_socket = contact->conf->munge_socket,
		.timeout = contact->conf->message_timeout * SECOND,
		.patience = contact->conf->controller_timeout * SECOND,
	};
	return conf_controller_uid(contact->conf, &contact->target.uid, error);
}

int contact_connect(struct contact *contact, struct error *error)
{
	int result = loop_create_brief(&contact->loop, error);

	if (result == 0)
		contact->client = rpc_client_create(contact->loop, &contact->target);
	return result;
}

int contact_open(struct contact *contact, struct error *error)
{
	return contact_configure(contact, NULL, error) ?: contact_connect(contact, error);
}

void replies_release(struct replies *replies)
{
	for (size_t i = 0; i < replies->count; i++)
		message_free(replies->items[i]);
	free(replies->items);
	*replies = (struct replies){0};
}

static void keep_reply(void *owner, const Yh__Reply *reply)
{
	struct replies *replies = owner;

	RESERVE(replies->items, replies->capacity, replies->count + 1);
	replies->items[replies->count++] = message_copy(reply);
}

int contact_fetch(struct contact *contact, const Yh__Request *request, Yh__Reply__BodyCase expected,
		  struct replies *replies, struct error *error)
{
	int result = rpc_client_call(contact->client, request, keep_reply, replies, error);

	for (size_t i = 0; result == 0 && i < replies->count; i++)
		if (replies->items[i]->body_case != expected)
			result =
				FAIL(error, EPROTO, "the controller's answer is of the wrong kind");
	return result;
}

static void keep_last(void *owner, const Yh__Reply *reply)
{
	if (!reply->more)
		*(Yh__Reply **)owner = message_copy(reply);
}

int contact_consult(const Yh__Request *request, Yh__Reply__BodyCase expected, Yh__Reply **last,
		    struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	int result = contact_open(&contact, error)
			     ?: rpc_client_call(contact.client, request, keep_last, last, error);

	if (result == 0 && (*last)->body_case != expected)
		return FAIL(error, EPROTO, "the controller's answer is of the wrong kind");
	return result;
}

int contact_tell_one(const struct contact *contact, const char *host, const Yh__Request *request,
		     struct error *error)
{
	AUTO_CONTACT struct contact direct = {.target = contact->target};

	direct.target.host = host;
	direct.target.backup_host = NULL;
	return contact_connect(&direct, error)
		       ?: rpc_client_call(direct.client, request, NULL, NULL, error);
}

int contact_complain(const char *words, const struct error *error)
{
	fprintf(stderr, "%s: %s\n", words, error->text);
	return EXIT_FAILURE;
}
