/* Sets attributes, with the rules on the tree's shape and on what a coordinator may do (§14.4). */
#include <string.h>

#include "ctl/acct/amend/verbs.h"
#include "ctl/acct/registry/names.h"
#include "wire/message.h"

int settings_check(struct settings settings, struct error *error)
{
	for (size_t i = 0; i < settings.count; i++)
		if (!attribute_find(settings.words[i]->key, settings.kinds))
			return attribute_refuse(settings.words[i]->key, settings.kinds, error);
	return 0;
}

bool settings_concern(struct settings settings, Yh__Entity__Kind kind)
{
	for (size_t i = 0; i < settings.count; i++)
		if (attribute_find(settings.words[i]->key, settings.kinds)->kinds & 1u << kind)
			return true;
	return false;
}

static int check_parent(const struct registry *registry, const Yh__Entity *association,
			struct error *error)
{
	const char *name = entity_text(association, "Parent");
	const Yh__Entity *parent = association_parent(registry, association);
	unsigned depth = 0;

	if (*association->user || strcmp(association->account, ROOT) == 0)
		return name ? FAIL(error, EINVAL, "Only an account below root has a Parent") : 0;
	if (!parent)
		return FAIL(error, ENOENT, "The parent account %s does not exist on cluster %s",
			    name ?: "''", association->cluster);
	if (association_is_within(registry, parent, association->account))
		return FAIL(error, ELOOP, "Account %s cannot be below %s, which is %s",
			    association->account, name,
			    strcmp(name, association->account) ? "below it" : "itself");
	for (; parent; parent = association_parent(registry, parent))
		depth++;
	if (depth > LIMIT_ACCOUNT_DEPTH)
		return FAIL(error, E2BIG, "Accounts may be %d deep", LIMIT_ACCOUNT_DEPTH);
	return 0;
}

/* What a coordinator sets may not be more than the parent has, since it would take its place. */
static int check_within_parent(const struct registry *registry, const Yh__Entity *old,
			       const Yh__Entity *changed, struct error *error)
{
	const Yh__Entity *parent = association_parent(registry, old);
	AUTO_STRINGS struct strings above = {0}, before = {0}, after = {0};

	for (size_t i = 0; i < changed->n_limits; i++) {
		const Yh__Limit *limit = changed->limits[i];

		if (limit->value != limit_get(old, limit->span, limit->resource) &&
		    limit->value >
			    association_limit(registry, parent, limit->span, limit->resource))
			return FAIL(error, EACCES,
				    DENIED ": a coordinator cannot set a limit above that of %s",
				    parent->account);
	}
	association_list_qos(registry, parent, &above);
	association_list_qos(registry, old, &before);
	association_list_qos(registry, changed, &after);
	for (size_t i = 0; i < after.count; i++)
		if (!names_have(&above, after.items[i]) && !names_have(&before, after.items[i]))
			return FAIL(error, EACCES,
				    DENIED ": a coordinator cannot give the QOS %s, which %s lacks",
				    after.items[i], parent->account);
	return 0;
}

static int check_rights(const struct draft *draft, const Yh__Entity *entity,
			const struct attribute *attribute, struct error *error)
{
	if (draft->author.rank == RANK_ADMINISTRATOR)
		return 0;
	if (!attribute->is_for_coordinators || entity->kind != KIND(ASSOCIATION))
		return FAIL(error, EACCES, DENIED ": only an administrator may set this %s",
			    attribute->name);
	const Yh__Entity *parent = association_parent(draft->registry, entity);
	AUTO_FREE char *name = entity_describe(entity);

	if (parent && viewer_coordinates(&draft->author, parent->cluster, parent->account))
		return 0;
	return FAIL(error, EACCES, DENIED ": %s coordinates no account above %s",
		    draft->author.user, name);
}

int settings_apply(struct draft *draft, const Yh__Entity *entity, struct settings settings,
		   struct error *error)
{
	AUTO_MESSAGE Yh__Entity *copy = message_copy(entity);
	int result = 0;

	for (size_t i = 0; i < settings.count && result == 0; i++) {
		const struct attribute *attribute =
			attribute_find(settings.words[i]->key, settings.kinds);

		if (attribute->kinds & 1u << entity->kind)
			result =
				check_rights(draft, entity, attribute, error)
					?: attribute_set(copy, attribute, settings.words[i], error);
	}
	if (result == 0 && entity->kind == KIND(ASSOCIATION))
		result = check_parent(draft->registry, copy, error);
	if (result == 0 && draft->author.rank != RANK_ADMINISTRATOR)
		result = check_within_parent(draft->registry, entity, copy, error);
	if (result == 0)
		draft_put(draft, TAKE(copy));
	return result;
}
