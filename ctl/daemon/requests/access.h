/* Who may ask what. */
#pragma once

#include "ctl/daemon/context.h"

enum role {
	ROLE_NOBODY, /* what a request gets if its line in the table says nothing */
	ROLE_ANYONE,
	ROLE_NODE,	    /* root or SlurmdUser */
	ROLE_ADMINISTRATOR, /* root or SlurmUser */
	ROLE_JOB_OWNER,	    /* the job's user, or root */
	ROLE_JOB_MANAGER,   /* those, or SlurmUser */
};

/* `job` is the one that the request names, or NULL if there is none: its handler says so. */
int access_check(const struct trust *trust, enum role role, uid_t caller, const struct job *job,
		 struct error *error);
