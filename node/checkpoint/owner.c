/* Borrowing a user's rights for a moment. */
#include <grp.h>
#include <string.h>
#include <unistd.h>

#include "node/checkpoint/checkpoint.h"

char *owner_format(const struct owner *owner)
{
	return xasprintf("%u:%u:%s", owner->uid, owner->gid, owner->groups);
}

bool owner_parse(const char *text, struct owner *owner)
{
	char *rest;

	owner->uid = strtoul(text, &rest, 10);
	if (rest == text || *rest != ':')
		return false;
	owner->gid = strtoul(rest + 1, &rest, 10);
	owner->groups = rest + 1;
	return *rest == ':';
}

void owner_enter(const struct owner *owner)
{
	AUTO_FREE gid_t *groups = xcalloc(strlen(owner->groups) + 1, sizeof(gid_t));
	size_t count = 0;

	for (char *rest = (char *)owner->groups; *rest; rest += *rest != '\0')
		groups[count++] = strtoul(rest, &rest, 10);
	if (setgroups(count, groups) < 0 || setegid(owner->gid) < 0 || seteuid(owner->uid) < 0)
		abort();
}

void owner_leave(void)
{
	int code = errno;

	if (seteuid(0) < 0 || setegid(0) < 0 || setgroups(0, NULL) < 0)
		abort();
	errno = code;
}
