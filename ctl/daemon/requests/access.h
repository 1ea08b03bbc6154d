/* Who may ask what. */
#pragma once

#include "ctl/daemon/call.h"

enum role {
	ROLE_NOBODY, /* what a request gets if its line in the table says nothing */
	ROLE_ANYONE,
	ROLE_ROOT,
	ROLE_NODE,	    /* root or SlurmdUser */
	ROLE_ADMINISTRATOR, /* root or SlurmUser */
	ROLE_JOB_OWNER,	    /* the job's user, or root */
	ROLE_JOB_MANAGER,   /* those, or SlurmUser */
};

/* `job` is the one that the request names, or NULL if there is none: its handler says so. */
int access_check(const struct trust *trust, enum role role, uid_t caller, const struct job *job,
		 struct error *error);
bool access_is_administrator(const struct client *client);

/* Whether PrivateData, of which `what` is a part, may keep something from that caller. */
bool access_is_restricted(const struct client *client, uint32_t what);
/* The rest need such a caller's name. */
bool access_is_operator(const struct client *client);
/* The name to which PrivateData=jobs confines the caller's views; or NULL. */
const char *access_job_viewer(const struct client *client);
