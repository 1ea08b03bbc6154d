/* Holds a caller's uid against the role that a request requires. */
#include "ctl/daemon/requests/access.h"

#include "ctl/acct/registry/lineage.h"
#include "ctl/core/policy/patrons.h"

#define DENIED "Access/permission denied"

int access_check(const struct trust *trust, enum role role, uid_t caller, const struct job *job,
		 struct error *error)
{
	switch (role) {
	case ROLE_ANYONE:
		return 0;
	case ROLE_ROOT:
		return caller == 0 ? 0 : FAIL(error, EACCES, DENIED ": only root may do this");
	case ROLE_NODE:
		if (caller == 0 || caller == trust->node)
			return 0;
		return FAIL(error, EACCES,
			    DENIED ": a node daemon must run as root or SlurmdUser, not as uid %u",
			    caller);
	case ROLE_ADMINISTRATOR:
		if (caller == 0 || caller == trust->controller)
			return 0;
		return FAIL(error, EACCES, DENIED ": only root and SlurmUser may do this");
	case ROLE_JOB_OWNER:
	case ROLE_JOB_MANAGER:
		if (!job || caller == 0 || caller == job->identity->uid ||
		    (role == ROLE_JOB_MANAGER && caller == trust->controller))
			return 0;
		return FAIL(error, EACCES, DENIED ": job %u belongs to %s", job->id,
			    job->identity->user);
	case ROLE_NOBODY:
		break;
	}
	return FAIL(error, EACCES, DENIED);
}

bool access_is_administrator(const struct client *client)
{
	return client->uid == 0 || client->uid == client->controller->trust.controller;
}

bool access_is_restricted(const struct client *client, uint32_t what)
{
	return client->controller->conf->accounting.privacy & what &&
	       !access_is_administrator(client);
}

bool access_is_operator(const struct client *client)
{
	return viewer_find(&client->controller->core->policy->registry, client->name, false).rank !=
	       RANK_NONE;
}

const char *access_job_viewer(const struct client *client)
{
	return access_is_restricted(client, PRIVATE_JOBS) ? client->name : NULL;
}
