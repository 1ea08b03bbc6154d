/*
 * What a supervisor is housed in: a socket and a roll in the spool, and cgroups. Making and
 * removing these is a quarter of a short step's cost, so a berth that is as good as new serves
 * again. The tasks' cgroup never does: it holds the step's figures, and has been in the user's
 * hands.
 */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.h"

/* Relative to the spool, which is yhd's working directory. */
#define SLOT_DIRECTORY "supervisors"
#define BERTH_SOCKET_TYPE (SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC)

struct berth {
	uint32_t number;
	int listener; /* on which a later yhd finds the supervisor; -1 until it is made */
};

struct sockaddr_un berth_address(uint32_t number);
/* For the caller to free. */
char *berth_roll(uint32_t number);

int berth_listen(struct berth *berth, struct error *error);
/* Closes the socket, and removes both files. */
void berth_remove_files(struct berth *berth);
/* Removes all of one that is vacant. */
void berth_remove(struct berth *berth, const char *node_cgroup);
