/* Finds the users that the daemons run as, asking NSS only for a name other than root. */
#include "conf/conf.h"

#include <pwd.h>
#include <string.h>

#include "base/text/number.h"

enum { PASSWD_ENTRY_SIZE = 16 * KIB };

int conf_find_uid(const char *key, const char *user, uid_t *uid, struct error *error)
{
	uint64_t number = 0;

	if (strcmp(user, "root") == 0 || number_parse(user, 0, (uid_t)-2, &number, NULL) == 0) {
		*uid = number;
		return 0;
	}
	char strings[PASSWD_ENTRY_SIZE];
	struct passwd entry, *found;
	int code = getpwnam_r(user, &entry, strings, sizeof(strings), &found);

	if (code)
		return FAIL(error, code, "cannot look up %s=%s: %s", key, user, strerror(code));
	if (!found)
		return FAIL(error, ENOENT, "%s=%s: this host has no such user", key, user);
	*uid = found->pw_uid;
	return 0;
}

int conf_controller_uid(const struct conf *conf, uid_t *uid, struct error *error)
{
	if (conf->controller_user)
		return conf_find_uid("SlurmUser", conf->controller_user, uid, error);
	*uid = conf->owner;
	return 0;
}

int conf_node_uid(const struct conf *conf, uid_t *uid, struct error *error)
{
	return conf_find_uid("SlurmdUser", conf->node_user, uid, error);
}
