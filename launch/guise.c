/*
 * yhalloc holds its lease as root, and must be root to renew it. So it wears the user's identity
 * only while it spawns. The command keeps no way back, since exec overwrites the saved ids.
 */
#include "launch/guise.h"

#include <grp.h>
#include <unistd.h>

int guise_start(const struct program *program, const Yh__Terms *terms, const char *user, pid_t *pid,
		struct error *error)
{
	if (!terms->has_gid || geteuid() != 0)
		return program_start(program, -1, pid, error);
	uid_t uid = terms->has_uid ? terms->uid : 0;
	gid_t own_group = getegid();
	int result;

	if (initgroups(user, terms->gid) < 0 || setresgid(terms->gid, terms->gid, terms->gid) < 0 ||
	    setresuid(uid, uid, 0) < 0)
		result = FAIL_ERRNO(error, "cannot become %s", user);
	else
		result = program_start(program, -1, pid, error);
	if (setresuid(0, 0, 0) < 0 || setresgid(own_group, own_group, own_group) < 0)
		abort();
	return result;
}
