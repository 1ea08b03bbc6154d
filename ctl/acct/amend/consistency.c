/* Names are checked once a draft is complete, since a file may use one before it defines it. */
#include <string.h>

#include "ctl/acct/amend/verbs.h"
#include "ctl/acct/registry/names.h"

struct check {
	const struct registry *registry;
	struct error *error;
};

static int check_qos_exist(const struct check *check, const char *list)
{
	AUTO_STRINGS struct strings items = {0};

	names_split(&items, list);
	for (size_t i = 0; i < items.count; i++) {
		char *name = (char *)name_without_sign(items.items[i]);

		if (!registry_find(check->registry, KEY(QOS, .name = name)))
			return FAIL(check->error, ENOENT, "The QOS %.128s does not exist", name);
	}
	return 0;
}

static int check_association(const struct check *check, const Yh__Entity *association)
{
	const char *usual = entity_text(association, "DefaultQOS");
	AUTO_STRINGS struct strings allowed = {0};
	int result = check_qos_exist(check, entity_text(association, "QOS"))
			     ?: check_qos_exist(check, usual);

	if (result < 0 || !usual)
		return result;
	association_list_qos(check->registry, association, &allowed);
	if (names_have(&allowed, usual))
		return 0;
	AUTO_FREE char *name = entity_describe(association);

	return FAIL(check->error, EINVAL,
		    "%s may not use its DefaultQOS, %s: add it with QOS+=", name, usual);
}

static bool has_on_any_cluster(const struct check *check, Yh__Entity key)
{
	REGISTRY_FOR_EACH(cluster, check->registry, KIND(CLUSTER)) {
		key.cluster = cluster->cluster;
		const Yh__Entity *first = registry_from(check->registry, key);

		if (first && !strcmp(first->account, key.account) &&
		    !strcmp(first->user, key.user) && !strcmp(first->name, key.name))
			return true;
	}
	return false;
}

static int check_user(const struct check *check, const Yh__Entity *user)
{
	char *account = (char *)entity_text(user, "DefaultAccount");
	char *wckey = (char *)entity_text(user, "DefaultWCKey");

	if (!account ||
	    !has_on_any_cluster(check, KEY(ASSOCIATION, .account = account, .user = user->user)))
		return FAIL(check->error, ENOENT, "The user %s is not in the DefaultAccount %s",
			    user->user, account ?: "''");
	if (wckey && !has_on_any_cluster(check, KEY(WCKEY, .user = user->user, .name = wckey)))
		return FAIL(check->error, ENOENT, "The user %s does not have the DefaultWCKey %s",
			    user->user, wckey);
	return 0;
}

static int check_qos(const struct check *check, const Yh__Entity *qos)
{
	AUTO_STRINGS struct strings victims = {0};

	qos_list_victims(check->registry, qos, &victims);
	if (names_have(&victims, qos->name))
		return FAIL(check->error, ELOOP,
			    "The QOS %s would preempt itself, by way of others", qos->name);
	return check_qos_exist(check, entity_text(qos, "Preempt"));
}

static int check_coordinator(const struct check *check, const Yh__Entity *coordinator)
{
	if (!registry_find(check->registry, KEY(USER, .user = coordinator->user)))
		return FAIL(check->error, ENOENT, "The user %s does not exist", coordinator->user);
	if (!registry_find(check->registry, KEY(ACCOUNT, .account = coordinator->account)))
		return FAIL(check->error, ENOENT, "The account %s does not exist",
			    coordinator->account);
	return 0;
}

static int check_entity(void *check, const Yh__Entity *entity)
{
	static int (*const checks[KIND(WCKEY) + 1])(const struct check *, const Yh__Entity *) = {
		[KIND(QOS)] = check_qos,
		[KIND(USER)] = check_user,
		[KIND(ASSOCIATION)] = check_association,
		[KIND(COORDINATOR)] = check_coordinator,
	};

	return entity->is_deleted || !checks[entity->kind] ? 0
							   : checks[entity->kind](check, entity);
}

int draft_check_references(const struct draft *draft, struct error *error)
{
	return draft_visit(draft, check_entity, &(struct check){draft->registry, error});
}
