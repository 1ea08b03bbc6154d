/* What other entities say of an account or a user. */
#include <string.h>

#include "cli/acct/manager/manager.h"
#include "ctl/acct/registry/names.h"

char *account_list_coordinators(const struct registry *registry, const char *account)
{
	AUTO_STRINGS struct strings names = {0};

	for (const Yh__Entity *each =
		     registry_from(registry, KEY(COORDINATOR, .account = (char *)account));
	     each && strcmp(each->account, account) == 0; each = registry_after(registry, each))
		strings_add(&names, xstrdup(each->user));
	return names_join(&names);
}

char *user_list_coordinated(const struct registry *registry, const char *user)
{
	AUTO_STRINGS struct strings names = {0};

	REGISTRY_FOR_EACH(each, registry, KIND(COORDINATOR))
		if (strcmp(each->user, user) == 0)
			strings_add(&names, xstrdup(each->account));
	return names_join(&names);
}

char *user_list_wckeys(const struct registry *registry, const char *cluster, const char *user)
{
	AUTO_STRINGS struct strings names = {0};

	REGISTRY_FOR_EACH(place, registry, KIND(CLUSTER)) {
		if (cluster && strcmp(place->cluster, cluster) != 0)
			continue;
		for (const Yh__Entity *each = registry_from(
			     registry, KEY(WCKEY, .cluster = place->cluster, .user = (char *)user));
		     each && !strcmp(each->cluster, place->cluster) && !strcmp(each->user, user);
		     each = registry_after(registry, each))
			if (!names_have(&names, each->name))
				strings_add(&names, xstrdup(each->name));
	}
	return names_join(&names);
}
