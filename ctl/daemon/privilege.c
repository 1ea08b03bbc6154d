/* Becomes SlurmUser, or says why that cannot be. */
#include "ctl/daemon/privilege.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/file.h"

char *privilege_name(uid_t uid)
{
	const struct passwd *entry = getpwuid(uid);

	return entry ? xstrdup(entry->pw_name) : xasprintf("%u", uid);
}

int privilege_find(const struct conf *conf, struct trust *trust, struct error *error)
{
	int result = conf_controller_uid(conf, &trust->controller, error);

	if (result >= 0)
		result = conf_node_uid(conf, &trust->node, error);
	if (result < 0 || geteuid() == 0 || geteuid() == trust->controller)
		return result;
	AUTO_FREE char *wanted = privilege_name(trust->controller);
	AUTO_FREE char *actual = privilege_name(geteuid());

	if (conf->controller_user)
		return FAIL(error, EPERM,
			    "SlurmUser is %s: start it as that user or root, not as %s", wanted,
			    actual);
	return FAIL(
		error, EPERM,
		"without SlurmUser it runs as the owner of %s, who is %s: start it as that user "
		"or root, or set SlurmUser=%s",
		conf->path, wanted, actual);
}

/* One that exists is left as it is: its owner is the administrator's choice. */
static int provide_state_directory(const char *path, uid_t uid, gid_t gid, struct error *error)
{
	if (access(path, F_OK) == 0)
		return 0;
	int result = file_make_directories(path, 0700, error);

	if (result >= 0 && lchown(path, uid, gid) < 0)
		return FAIL_ERRNO(error, "cannot give %s to SlurmUser", path);
	return result;
}

int privilege_drop(const char *directory, uid_t uid, struct error *error)
{
	if (geteuid() == uid)
		return 0;
	const struct passwd *entry = getpwuid(uid);

	if (!entry)
		return FAIL(error, ENOENT, "cannot become SlurmUser: this host has no uid %u", uid);
	AUTO_FREE char *name = xstrdup(entry->pw_name);
	gid_t gid = entry->pw_gid;
	int result = directory ? provide_state_directory(directory, uid, gid, error) : 0;

	if (result < 0)
		return result;
	if (initgroups(name, gid) < 0 || setresgid(gid, gid, gid) < 0 ||
	    setresuid(uid, uid, uid) < 0)
		return FAIL_ERRNO(error, "cannot become SlurmUser %s", name);
	return 0;
}
