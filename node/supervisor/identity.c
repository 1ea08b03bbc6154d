/* Becoming the step's user. */
#include "node/supervisor/identity.h"

#include <grp.h>
#include <sys/prctl.h>
#include <unistd.h>

_Static_assert(sizeof(gid_t) == sizeof(uint32_t),
	       "groups go from the wire to the kernel as they are");

int identity_assume(const Yh__Identity *identity, const struct task_cgroup *cgroup,
		    struct error *error)
{
	uid_t uid = identity->uid;
	gid_t gid = identity->gid;

	if (geteuid() != 0) {
		if (uid == geteuid())
			return 0;
		return FAIL(error, EPERM,
			    "its yhd does not run as root, so it cannot run tasks as %s",
			    identity->user);
	}
	/* To the kernel, -1 means "leave it as it is". */
	if (uid == (uid_t)-1 || gid == (gid_t)-1)
		return FAIL(error, EINVAL, "the user has no valid id");
	int result = uid ? task_cgroup_delegate(cgroup, uid, error) : 0;

	if (result < 0)
		return result;
	if (setgroups(identity->n_groups, identity->groups) < 0 || setresgid(gid, gid, gid) < 0 ||
	    setresuid(uid, uid, uid) < 0)
		return FAIL_ERRNO(error, "cannot become the user %s", identity->user);
	/* yhd believes what we tell it, so the user must not trace us, whatever the site allows. */
	if (uid && prctl(PR_SET_DUMPABLE, 0) < 0)
		return FAIL_ERRNO(error, "cannot forbid tracing");
	return 0;
}
