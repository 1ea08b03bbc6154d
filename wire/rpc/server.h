/* The controller's end of its callers' connections: it authenticates them and unseals requests. */
#pragma once

#include <sys/types.h>

#include "base/io/socket.h"
#include "wire/limits.h"
#include "wire/proto/control.pb-c.h"

struct rpc_server;
struct rpc_session;

/* Who is calling, on munge's word. */
struct rpc_caller {
	uid_t uid;
	gid_t gid;
	union address address;
};

struct rpc_server_handlers {
	/* The request is borrowed. Its token has RPC_TOKEN_SIZE bytes. */
	void (*request)(void *owner, struct rpc_session *session, const Yh__Request *request);
	/* Every reply so far has been sent: the cue for the next part of a long one. */
	void (*drained)(void *owner, struct rpc_session *session);
	/* The session is gone. This never comes from within rpc_session_reply. */
	void (*closed)(void *owner, struct rpc_session *session);
	/* munge refused a caller who claims to be `node`. Nothing vouches for that claim. */
	void (*node_refused)(void *owner, const char *node, const char *cause);
};

struct rpc_server_options {
	int listener;		  /* taken over */
	const char *munge_socket; /* or NULL */
	int64_t timeout;	  /* for a caller to say who it is */
	uint32_t keep_alive;	  /* seconds for which a caller's host may be silent */
};

struct rpc_server *rpc_server_create(struct loop *loop, const struct rpc_server_options *options,
				     const struct rpc_server_handlers *handlers, void *owner);
/* Calls `closed` for each session. */
void rpc_server_destroy(struct rpc_server *server);

/* Changes those two options, for callers from now on. */
void rpc_server_set_times(struct rpc_server *server, int64_t timeout, uint32_t keep_alive);

const struct rpc_caller *rpc_session_caller(const struct rpc_session *session);
/* Whether its caller has gone, though `closed` is yet to say so. */
bool rpc_session_has_hung_up(const struct rpc_session *session);
/* A pointer for the owner's use, NULL at first. */
void **rpc_session_slot(struct rpc_session *session);

/* A reply must pack into RPC_REPLY_LIMIT bytes. */
void rpc_session_reply(struct rpc_session *session, const Yh__Reply *reply);
/* Replies with a Failure. */
void rpc_session_fail(struct rpc_session *session, uint32_t id, int result, const char *text);
