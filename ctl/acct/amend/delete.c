/* Deletes entities, with all that was there for their sake. */
#include <string.h>

#include "ctl/acct/amend/verbs.h"
#include "ctl/acct/registry/names.h"
#include "wire/message.h"

static void delete_all(struct draft *draft, struct entities *doomed)
{
	while (doomed->count)
		draft_delete(draft, doomed->items[--doomed->count]);
}

static bool exists(const struct draft *draft, Yh__Entity key)
{
	return registry_find(draft->registry, key);
}

static bool is_orphan(const struct draft *draft, const Yh__Entity *entity)
{
	if (*entity->cluster && !exists(draft, KEY(CLUSTER, .cluster = entity->cluster)))
		return true;
	if (entity->kind == KIND(ASSOCIATION))
		return *entity->user && !association_parent(draft->registry, entity);
	return !exists(draft, KEY(USER, .user = entity->user)) ||
	       (*entity->account && !exists(draft, KEY(ACCOUNT, .account = entity->account)));
}

static void delete_orphans(struct draft *draft, Yh__Entity__Kind kind)
{
	AUTO_ENTITIES struct entities doomed = {0};

	REGISTRY_FOR_EACH(entity, draft->registry, kind)
		if (is_orphan(draft, entity))
			entities_add(&doomed, entity);
	delete_all(draft, &doomed);
}

/* Notes in `alive` each account and user that has an association, and each user's accounts. */
static void survey(const struct draft *draft, struct registry *alive)
{
	REGISTRY_FOR_EACH(each, draft->registry, KIND(ASSOCIATION)) {
		const Yh__Entity keys[] = {KEY(ACCOUNT, .account = each->account),
					   KEY(USER, .user = each->user, .name = each->account)};

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			message_free(registry_put(alive, message_copy(&keys[i])));
	}
}

/* A user whose default account is gone gets the first of those that are left. */
static void delete_unassociated(struct draft *draft)
{
	AUTO_REGISTRY struct registry alive = {0};
	AUTO_ENTITIES struct entities doomed = {0}, users = {0};

	survey(draft, &alive);
	REGISTRY_FOR_EACH(account, draft->registry, KIND(ACCOUNT))
		if (!registry_find(&alive, *account))
			entities_add(&doomed, account);
	REGISTRY_FOR_EACH(user, draft->registry, KIND(USER))
		entities_add(&users, user);
	for (size_t i = 0; i < users.count; i++) {
		const Yh__Entity *user = users.items[i], *first = registry_from(&alive, *user);
		char *usual = (char *)entity_text(user, "DefaultAccount");

		if (!first || strcmp(first->user, user->user) != 0)
			entities_add(&doomed, user);
		else if (!registry_find(&alive, KEY(USER, .user = user->user, .name = usual)))
			draft_set_text(draft, user, "DefaultAccount", first->name);
	}
	delete_all(draft, &doomed);
}

static void forget_name(struct draft *draft, Yh__Entity__Kind kind, const char *attribute,
			const char *name, const char *user)
{
	AUTO_ENTITIES struct entities holders = {0};

	REGISTRY_FOR_EACH(entity, draft->registry, kind)
		if (entity_text(entity, attribute) && (!user || strcmp(entity->user, user) == 0))
			entities_add(&holders, entity);
	for (size_t i = 0; i < holders.count; i++) {
		AUTO_FREE char *left = names_forget(entity_text(holders.items[i], attribute), name);

		draft_set_text(draft, holders.items[i], attribute, left);
	}
}

static int delete_one(struct draft *draft, const Yh__Entity *doomed, struct error *error)
{
	AUTO_MESSAGE Yh__Entity *entity = message_copy(doomed);
	bool is_root = strcmp(entity->account, ROOT) == 0 &&
		       (!*entity->user || strcmp(entity->user, ROOT) == 0);

	if (entity->kind == KIND(ASSOCIATION) && is_root)
		return FAIL(error, EPERM,
			    "The root account and its user go only with their cluster");
	if (entity->kind == KIND(QOS) && strcmp(entity->name, USUAL_QOS) == 0)
		return FAIL(error, EPERM, "The QOS " USUAL_QOS " cannot be deleted");
	draft_delete(draft, entity);
	if (entity->kind == KIND(WCKEY))
		forget_name(draft, KIND(USER), "DefaultWCKey", entity->name, entity->user);
	if (entity->kind == KIND(QOS)) {
		forget_name(draft, KIND(ASSOCIATION), "QOS", entity->name, NULL);
		forget_name(draft, KIND(ASSOCIATION), "DefaultQOS", entity->name, NULL);
		forget_name(draft, KIND(QOS), "Preempt", entity->name, NULL);
	}
	return 0;
}

static int check_no_account_is_cut_off(const struct draft *draft, struct error *error)
{
	REGISTRY_FOR_EACH(each, draft->registry, KIND(ASSOCIATION)) {
		const char *parent = entity_text(each, "Parent");

		if (parent && !association_parent(draft->registry, each))
			return FAIL(
				error, ENOTEMPTY,
				"The account %s is below %s on cluster %s: move or delete it first",
				each->account, parent, each->cluster);
	}
	return 0;
}

int draft_remove(struct draft *draft, Yh__Entity__Kind kind,
		 const struct choice_of_entities *choice, struct error *error)
{
	AUTO_ENTITIES struct entities own = {0}, associations = {0};
	AUTO_REGISTRY struct registry doomed = {0}; /* copies, since one's end may change another */
	int result = choice_find(choice, draft->registry, kind, &own, &associations, error);
	bool goes_by_association = kind != KIND(CLUSTER) && kinds_with(kind) & OF(ASSOCIATION);
	const struct entities *chosen = goes_by_association ? &associations : &own;

	if (result == 0 && !chosen->count)
		return FAIL(error, ENOENT, "Nothing deleted: nothing matches");
	for (size_t i = 0; i < chosen->count; i++)
		registry_put(&doomed, message_copy(chosen->items[i]));
	REGISTRY_FOR_EACH(entity, &doomed, goes_by_association ? KIND(ASSOCIATION) : kind)
		result = result ?: delete_one(draft, entity, error);
	if (result < 0)
		return result;
	delete_orphans(draft, KIND(ASSOCIATION));
	delete_unassociated(draft);
	delete_orphans(draft, KIND(COORDINATOR));
	delete_orphans(draft, KIND(WCKEY));
	return check_no_account_is_cut_off(draft, error);
}
