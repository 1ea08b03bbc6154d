/*
 * Asking the controller. A client connects when it has something to ask, and sends each request
 * again, with the same token, after a lost connection. So a restart of the controller is a pause,
 * and so is its handing over to the other.
 */
#pragma once

#include <sys/types.h>

#include "base/io/loop.h"
#include "wire/proto/control.pb-c.h"

/* The strings are borrowed for the client's life. */
struct rpc_target {
	const char *peer; /* "yhdbd", or NULL for the controller */
	const char *host;
	const char *backup_host; /* or NULL */
	uint32_t port;
	uid_t uid;		  /* the controller's: nobody else can read a request */
	const char *munge_socket; /* or NULL */
	int64_t timeout;	  /* for a request's first reply */
	int64_t patience;	  /* SlurmctldTimeout, or 0 for a caller that holds no lease */
	bool impatient;		  /* fail on the first refused connection */
	const char *node;	  /* set by a node daemon */
};

/*
 * Called for each reply; the request is over unless reply->more. Whatever goes wrong on the way
 * comes as a Failure too. It may ask again, or destroy the client.
 */
typedef void rpc_answered(void *owner, const Yh__Reply *reply);

struct rpc_client;

struct rpc_client *rpc_client_create(struct loop *loop, const struct rpc_target *target);
/* Drops what is unanswered, and with it any lease. */
void rpc_client_destroy(struct rpc_client *client);
DEFINE_AUTO(rpc_client)

/* Copies the request, and fills in its id and token. */
void rpc_client_ask(struct rpc_client *client, const Yh__Request *request, rpc_answered *answered,
		    void *owner);

/*
 * For commands with nothing else to do: asks, and runs `client`'s loop until the last reply.
 * `answered`, if not NULL, gets every reply but a Failure, which is returned.
 */
int rpc_client_call(struct rpc_client *client, const Yh__Request *request, rpc_answered *answered,
		    void *owner, struct error *error);

/* This host's address as the controller sees it; "" before the first connection. */
const char *rpc_client_local_address(const struct rpc_client *client);
