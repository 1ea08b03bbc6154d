/* A command's way to the controller. */
#pragma once

#include "conf/conf.h"
#include "wire/rpc/client.h"

/* Zeroed, it is closed. */
struct contact {
	struct conf *conf;
	struct rpc_target target;
	struct loop *loop;
	struct rpc_client *client;
};

void contact_release(struct contact *contact);
#define AUTO_CONTACT __attribute__((cleanup(contact_release)))

/* Reads a command's part of the configuration (`path` as in conf_load), and fills `target`. */
int contact_configure(struct contact *contact, const char *path, struct error *error);
/* Makes the loop and the client. Nothing is sent until the first request. */
int contact_connect(struct contact *contact, struct error *error);
/* Both of the above, for the usual configuration. */
int contact_open(struct contact *contact, struct error *error);

/* All the replies to a request. Zeroed, it has none. */
struct replies {
	Yh__Reply **items;
	size_t count, capacity;
};

void replies_release(struct replies *replies);
#define AUTO_REPLIES __attribute__((cleanup(replies_release)))

/* Asks and waits. Every reply that is kept has a body of the `expected` kind. */
int contact_fetch(struct contact *contact, const Yh__Request *request, Yh__Reply__BodyCase expected,
		  struct replies *replies, struct error *error);
/* For a request that is meant for the controller at `host`, whether or not it is in charge. */
int contact_tell_one(const struct contact *contact, const char *host, const Yh__Request *request,
		     struct error *error);
/* Makes a contact for one request, and keeps its last reply. Free that with message_free. */
int contact_consult(const Yh__Request *request, Yh__Reply__BodyCase expected, Yh__Reply **last,
		    struct error *error);

/*
 * Reports a failed query in the words that other programs look for, such as "slurm_load_jobs
 * error: CAUSE" with no name before them. Returns the exit code.
 */
int contact_complain(const char *words, const struct error *error);
