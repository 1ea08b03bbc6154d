/* Holds a caller's uid against the role that a request requires. */
#include "ctl/daemon/requests/access.h"

#define DENIED "Access/permission denied"

int access_check(const struct trust *trust, enum role role, uid_t caller, const struct job *job,
		 struct error *error)
{
	switch (role) {
	case ROLE_ANYONE:
		return 0;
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
